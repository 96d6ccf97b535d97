/* The drop-in's real functions against MPFR: results, flags and errno, in every caller's mode. */
#include "cases.h"
#include "inputs.h"
#include "support.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

typedef struct effect {
    uint64_t y;
    int flags;
    int error;
} effect;

/* What C's Annex F asks, with glibc's choices where it leaves errno or a payload open. */
static effect expected_of(const sb_kernel *kernel, operands in)
{
    sb_type type = kernel->input_type;
    element_format f = element_format_of(type);
    const oracle_function *function = oracle_find(kernel->function);
    uint64_t y = oracle_result(function, type, type, in.a, in.b);
    uint64_t quiet = f.nan & ~f.infinity;
    uint64_t last = kernel->arity == 2 ? in.b : in.a;
    bool signals[] = {element_is_nan(type, in.a) && !(in.a & quiet),
                      element_is_nan(type, last) && !(last & quiet)};
    if (signals[0] || signals[1])
        return (effect){(signals[0] ? in.a : last) | quiet, FE_INVALID, 0};
    if (y == f.nan && (element_is_nan(type, in.a) || element_is_nan(type, last)))
        return (effect){element_is_nan(type, in.a) ? in.a : last, 0, 0};
    if (y == f.nan)
        return (effect){y, FE_INVALID, EDOM};
    uint64_t size = y & ~f.sign;
    if (size >> f.fraction_bits != 0 && size != f.infinity)
        return (effect){y, 0, 0};

    MPFR_DECL_INIT(a, 53);
    MPFR_DECL_INIT(b, 53);
    MPFR_DECL_INIT(value, 64);
    oracle_set(a, type, in.a);
    oracle_set(b, type, in.b);
    mpfr_clear_flags();
    oracle_value(function, value, a, b);
    if (mpfr_divby0_p() && size != 0)
        return (effect){y, FE_DIVBYZERO, ERANGE};
    if (!mpfr_inexflag_p() && mpfr_cmp_d(value, element_to_double(type, y)) == 0)
        return (effect){y, 0, 0};
    return size == f.infinity ? (effect){y, FE_OVERFLOW, ERANGE}
                              : (effect){y, FE_UNDERFLOW, size == 0 ? ERANGE : 0};
}

typedef struct call {
    const libm_abi *abi;
    void *function;
    int arity;
    uint64_t a[8], b[8], y[8]; /* the widest vector */
    effect got;
} call;

static void make_call(void *context)
{
    call *c = context;
    errno = 0;
    c->abi->loop(c->function, c->arity, (size_t)c->abi->lanes, c->a, c->b, c->y);
    c->got.error = errno;
    c->got.flags = fetestexcept(FAULTS);
}

/* The input goes in one lane, and the others get a number that raises no flag. */
static void assert_call(const libm_function *f, call *c, operands in, effect expected, size_t turn)
{
    sb_type type = c->abi->type;
    size_t size = sb_type_size(type);
    size_t lane = turn % (size_t)c->abi->lanes;
    uint64_t harmless = element_from_double(type, strcmp(f->name, "acosh") == 0 ? 1.5 : 0.5);
    for (size_t i = 0; i < (size_t)c->abi->lanes; i++) {
        element_store(size, c->a, i, i == lane ? in.a : harmless);
        element_store(size, c->b, i, i == lane ? in.b : harmless);
    }
    size_t modes[] = {0, 1 + turn % (QUIET_MODES - 1)};
    for (size_t i = 0; i < 2; i++) {
        const char *changed = fp_mode_run(modes[i], make_call, c);
        c->got.y = element_load(size, c->y, lane);
        if (memcmp(&c->got, &expected, sizeof expected) != 0 ||
            (changed && strstr(changed, "control")))
            cr_assert_fail("%s(%a, %a), lane %zu, %s: 0x%" PRIx64
                           " with flags %d and errno %d, not "
                           "0x%" PRIx64 " with %d and %d",
                           libm_symbol(f, c->abi), element_to_double(type, in.a),
                           element_to_double(type, in.b), lane, fp_mode_name(modes[i]), c->got.y,
                           c->got.flags, c->got.error, expected.y, expected.flags, expected.error);
    }
}

static void assert_function(const libm_function *f, sb_type type)
{
    enum { CONSTRUCTED = 1500, SEEDED = 1000, SCATTERED = 4000 };
    call calls[LIBM_ABI_COUNT];
    size_t count = 0;
    for (const libm_abi *abi = LIBM_ABIS; abi < LIBM_ABIS + LIBM_ABI_COUNT; abi++) {
        if (abi->type != type || (abi->lanes > 1 && !f->in_libmvec))
            continue;
        calls[count] =
            (call){.abi = abi, .function = dropin_symbol(libm_symbol(f, abi)), .arity = f->arity};
        cr_assert_not_null(calls[count].function, "%s is missing", libm_symbol(f, abi));
        count += libm_abi_runs(abi);
    }
    const sb_kernel *kernel = libm_kernel(f, type);
    uint64_t listed = case_special_count(kernel) + CONSTRUCTED + SEEDED;
    rng r = {13};
    for (uint64_t i = 0; i < listed + SCATTERED; i++) {
        operands in = case_at(kernel, CONSTRUCTED, i);
        if (i >= listed) {
            in.a = dropin_input(&r, type);
            in.b = dropin_input(&r, type);
        }
        effect expected = expected_of(kernel, in);
        for (size_t c = 0; c < count; c++)
            assert_call(f, &calls[c], in, expected, i);
    }
}

Test(libm, doubles_have_the_results_flags_and_errno_that_c_asks_for)
{
    for (size_t i = 0; i < LIBM_FUNCTION_COUNT; i++)
        assert_function(&LIBM_FUNCTIONS[i], SB_F64);
}

Test(libm, floats_have_the_results_flags_and_errno_that_c_asks_for)
{
    for (size_t i = 0; i < LIBM_FUNCTION_COUNT; i++)
        assert_function(&LIBM_FUNCTIONS[i], SB_F32);
}

Test(libm, lgamma_gives_the_sign_of_gamma_and_only_lgamma_sets_signgam)
{
    rng r = {14};
    MPFR_DECL_INIT(value, 53);
    for (uint64_t i = 0; i < 3000; i++) {
        uint64_t bits = i < INPUT_SPECIALS ? input_special(SB_F32, i) : dropin_input(&r, SB_F32);
        volatile float x = f32_from_bits((uint32_t)bits);
        int expected;
        oracle_set(value, SB_F32, bits);
        mpfr_lgamma(value, &expected, value, MPFR_RNDN);
        expected = mpfr_number_p(value) || x == 0 ? expected : 1;
        int signs[4];
        signgam = 7;
        (void)lgamma_r(x, &signs[0]);
        (void)lgammaf_r(x, &signs[1]);
        cr_assert_eq(signgam, 7);
        (void)lgamma((double)x);
        signs[2] = signgam;
        signgam = 7;
        (void)lgammaf(x);
        signs[3] = signgam;
        for (size_t j = 0; j < 4; j++)
            if (signs[j] != expected)
                cr_assert_fail("form %zu gives the sign %d at %a", j, signs[j], x);
    }
}

Test(libm, the_finite_names_are_the_same_functions)
{
    size_t found = 0;
    for (size_t i = 0; i < 2 * (size_t)LIBM_FUNCTION_COUNT; i++) {
        const libm_function *f = &LIBM_FUNCTIONS[i / 2];
        char name[64];
        (void)snprintf(name, sizeof name, "__%s_finite", libm_symbol(f, &LIBM_ABIS[i % 2]));
        call c = {.abi = &LIBM_ABIS[i % 2], .function = dropin_symbol(name), .arity = f->arity};
        const sb_kernel *kernel = libm_kernel(f, c.abi->type);
        for (uint64_t j = 0; c.function && j < 200; j++)
            assert_call(f, &c, case_seeded(kernel, j), expected_of(kernel, case_seeded(kernel, j)),
                        j);
        found += c.function != NULL;
    }
    cr_assert_eq(found, 32);

    int sign = -1;
    double (*gamma_r)(double, int *) = dropin_symbol("__gamma_r_finite");
    double (*log_gamma_r)(double, int *) = dropin_symbol("__lgamma_r_finite");
    operands in = {f64_bits(-2.5), 0};
    assert_bits(SB_F64, f64_bits(gamma_r(-2.5, &sign)),
                expected_of(sb_find_kernel("tgamma_f64"), in).y, "tgamma");
    cr_assert_geq(sign, 0);
    assert_bits(SB_F64, f64_bits(log_gamma_r(-2.5, &sign)),
                expected_of(sb_find_kernel("lgamma_f64"), in).y, "lgamma");
    cr_assert_eq(sign, -1);
}
