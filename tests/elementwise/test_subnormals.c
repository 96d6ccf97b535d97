/* Intel's CPUs take some 150 cycles over an operation that meets a subnormal or underflows. Masked
 * and saturated inputs are common, so they must do neither. The CPU's flags tell, once the guard
 * that restores them is out of the way: the linker sends the library's calls of sbi_run here. */
#include "src/elementwise/plan.h"
#include "src/frame/work.h"
#include "support.h"
#include "tools/common/element.h"
#include "tools/common/functions.h"

#include <fenv.h>

enum { LENGTH = 1100, KEYS = 70, FEATURES = 8 };

static const sb_type TYPES[] = {SB_F16, SB_BF16, SB_F32, SB_F64};

/* A type's largest number stands in for those that it cannot hold. */
static const double SIZES[] = {200, 1e3, 1e4, 1e9, 1e30, 1e300, INFINITY};

#ifdef __x86_64__
enum { DENORMAL_OPERAND = 0x02, UNDERFLOW = 0x10, ALL_FLAGS = 0x3f };

static bool met_subnormal(void)
{
    unsigned state = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(state & ~(unsigned)ALL_FLAGS);
    return (state & (DENORMAL_OPERAND | UNDERFLOW)) != 0;
}
#else
static bool met_subnormal(void)
{
    bool met = fetestexcept(FE_UNDERFLOW) != 0;
    (void)feclearexcept(FE_ALL_EXCEPT);
    return met;
}
#endif

typedef struct {
    sbi_body *body;
    void *arguments;
} watched_body;

typedef sb_status runner(const char *function, sbi_body *body, void *arguments);
runner real_run __asm__("__real_sbi_run");
runner watched_run __asm__("__wrap_sbi_run");

static int runs, runs_that_met_one;

static sb_status watch(sbi_call *call, void *context)
{
    const watched_body *watched = context;
    (void)met_subnormal();
    sb_status status = watched->body(call, watched->arguments);
    runs_that_met_one += met_subnormal();
    runs++;
    return status;
}

sb_status watched_run(const char *function, sbi_body *body, void *arguments)
{
    return real_run(function, watch, &(watched_body){body, arguments});
}

static uint64_t extreme(sb_type type, double value)
{
    element_format format = element_format_of(type);
    uint64_t bits = element_from_double(type, value);
    return bits - (isfinite(value) && (bits & ~format.sign) == format.infinity);
}

/* Ordinary numbers, with the value at the end of every period. */
static void fill(sb_type type, size_t n, void *x, double value, size_t period)
{
    for (size_t i = 0; i < n; i++)
        element_store(sb_type_size(type), x, i,
                      extreme(type, (i + 1) % period == 0 ? value : 0.25 + (double)(i % 7) / 16));
}

static bool loop_meets_subnormal(const sb_kernel *kernel, double value, size_t period)
{
    static double a[LENGTH], b[LENGTH], y[LENGTH];
    fill(kernel->input_type, LENGTH, a, value, period);
    fill(kernel->input_type, LENGTH, b, 0, 2);
    sbi_loop *loop = ((const sbi_kernel *)kernel)->loops[sbi_variant()];
    (void)met_subnormal();
    loop(LENGTH, a, kernel->arity == 2 ? b : NULL, y);
    return met_subnormal();
}

static bool saturates(const sb_kernel *kernel)
{
    static const char *const functions[] = {
        "exp",      "exp2", "exp10", "expm1",     "tanh", "erf",        "erfc",     "sigmoid",
        "softplus", "silu", "gelu",  "gelu_tanh", "mish", "logsigmoid", "logaddexp"};
    for (size_t i = 0; i < SBI_COUNT(functions); i++)
        if (strcmp(kernel->function, functions[i]) == 0)
            return true;
    return false;
}

static void check_saturated(const sb_kernel *kernel)
{
    static const size_t periods[] = {1, 3, 500};
    /* In f64, the first sizes are short of saturation. */
    for (size_t i = kernel->input_type == SB_F64 ? 2 : 0; i < SBI_COUNT(SIZES); i++)
        for (size_t p = 0; p < SBI_COUNT(periods); p++)
            for (int sign = -1; sign <= 1; sign += 2)
                cr_expect_not(loop_meets_subnormal(kernel, sign * SIZES[i], periods[p]),
                              "%s on %s, with %g once in %zu", kernel->name, sb_target(),
                              sign * SIZES[i], periods[p]);
}

Test(subnormals, the_flags_show_a_result_that_is_subnormal)
{
    for (size_t t = 0; use_target(t); t++)
        cr_expect(loop_meets_subnormal(sb_find_kernel("exp_f32"), -100, 500), "%s", sb_target());
    float x[] = {0, -100}, y[2];
    cr_assert_eq(sb_softmax_f32(1, 2, x, 2, y, 2), SB_OK);
    cr_expect_eq(runs_that_met_one, 1);
}

Test(subnormals, saturated_inputs_meet_none)
{
    for (size_t t = 0; use_target(t); t++)
        for (size_t k = 0; k < sb_kernel_count(); k++)
            if (saturates(sb_kernel_at(k)))
                check_saturated(sb_kernel_at(k));
}

static void expect_clean_run(sb_status status, const char *function, sb_type type, double mask)
{
    cr_expect(status == SB_OK && runs == 1, "%s: %s", function, sb_last_error());
    cr_expect_eq(runs_that_met_one, 0, "%s in %s on %s, with a mask of %g", function,
                 sb_type_name(type), sb_target(), mask);
    runs = runs_that_met_one = 0;
}

static void check_softmax(sb_type type, double mask)
{
    static double x[KEYS], y[KEYS];
    fill(type, KEYS, x, mask, 3);
    expect_clean_run(sb_softmax(type, 1, KEYS, x, 0, 1, y, 0, 1), "softmax", type, mask);
    expect_clean_run(sb_log_softmax(type, 1, KEYS, x, 0, 1, y, 0, 1), "log_softmax", type, mask);
    expect_clean_run(sb_logsumexp(type, 1, KEYS, x, 0, 1, y, 1), "logsumexp", type, mask);
}

static void check_attention(sb_type type, double mask)
{
    static float x[KEYS * FEATURES], y[KEYS * FEATURES], bias[KEYS];
    fill(type, SBI_COUNT(x), x, 1, 5);
    fill(type, KEYS, bias, mask, 3);
    const sb_attention_options options = {.struct_size = sizeof options,
                                          .batch = 1,
                                          .heads = 1,
                                          .kv_heads = 1,
                                          .queries = KEYS,
                                          .keys = KEYS,
                                          .head_size = FEATURES,
                                          .value_size = FEATURES,
                                          .causal = SB_CAUSAL_START,
                                          .bias = bias,
                                          .bias_strides = {.key = 1},
                                          .bias_type = type};
    expect_clean_run(sb_attention(type, &options, 1, x, NULL, x, NULL, x, NULL, y, NULL),
                     "attention", type, mask);
}

Test(subnormals, masked_scores_meet_none)
{
    cr_assert_eq(sb_set_threads(1), SB_OK);
    for (size_t t = 0; use_target(t); t++) {
        for (size_t k = 0; k < SBI_COUNT(TYPES); k++) {
            for (size_t i = TYPES[k] == SB_F64; i < SBI_COUNT(SIZES); i++) {
                check_softmax(TYPES[k], -SIZES[i]);
                if (TYPES[k] != SB_F64)
                    check_attention(TYPES[k], -SIZES[i]);
            }
        }
    }
}
