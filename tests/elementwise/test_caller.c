/* What a caller may do, and what happens when it errs. */
#include "kernels/functions.h"
#include "sample.h"

typedef struct sample_call {
    const sample *sample;
    sample_array y;
} sample_call;

/* A short call, a long one and a reversed one, since each may have its own way past the guard. */
static void call_three_ways(void *context)
{
    enum { SHORT = 3, LONG = 150 };
    sample_call *call = context;
    const sample *s = call->sample;
    size_t in = s->input_size;
    size_t out = s->output_size;
    size_t last = SAMPLE_SIZE - 1;
    call_contiguous(s->kernel, SHORT, &s->a, &s->b, &call->y);
    call_contiguous(s->kernel, LONG, s->a.bytes + SHORT * in, s->b.bytes + SHORT * in,
                    call->y.bytes + SHORT * out);
    call_strided(s->kernel, SAMPLE_SIZE - SHORT - LONG, s->a.bytes + last * in, -1,
                 s->b.bytes + last * in, -1, call->y.bytes + last * out, -1);
}

Test(caller, any_floating_point_mode_changes_nothing_and_is_kept_with_flags_and_errno)
{
    sample s;
    sample_call call = {.sample = &s};
    for (size_t k = 0; sample_at(k, &s); k++)
        assert_same_in_every_mode(s.kernel->name, call_three_ways, &call, s.kernel->output_type,
                                  SAMPLE_SIZE, &call.y, &s.expected);
}

typedef struct scalar_call {
    const sample *sample;
    void (*run)(const sample *s, void *y);
    sample_array y;
} scalar_call;

#define PASSED_1(T) ((const T *)s->a.bytes)[i]
#define PASSED_2(T) PASSED_1(T), ((const T *)s->b.bytes)[i]
#define ONE_BY_ONE(name, T, arity)                                                                 \
    static void name##_one_by_one(const sample *s, void *y)                                        \
    {                                                                                              \
        for (size_t i = 0; i < SAMPLE_SIZE; i++)                                                   \
            ((T *)y)[i] = sb_##name(PASSED_##arity(T));                                            \
    }
#define BOTH_TYPES(name, arity, ...)                                                               \
    ONE_BY_ONE(name, double, arity) ONE_BY_ONE(name##f, float, arity)
SBI_FUNCTIONS(BOTH_TYPES)

/* Keeps the sine or the cosine, by the sample's function. */
static void sincos_one_by_one(const sample *s, void *y)
{
    bool cosine = strcmp(s->kernel->function, "cos") == 0;
    for (size_t i = 0; i < SAMPLE_SIZE; i++) {
        double wide[2];
        float narrow[2];
        if (s->kernel->input_type == SB_F64) {
            sb_sincos(PASSED_1(double), &wide[0], &wide[1]);
            ((double *)y)[i] = wide[cosine];
        } else {
            sb_sincosf(PASSED_1(float), &narrow[0], &narrow[1]);
            ((float *)y)[i] = narrow[cosine];
        }
    }
}

static void call_one_by_one(void *context)
{
    scalar_call *call = context;
    call->run(call->sample, &call->y);
}

Test(caller, scalar_calls_have_the_array_functions_bits_and_keep_the_callers_state)
{
#define ROWS(name, ...) {#name "_f64", name##_one_by_one}, {#name "_f32", name##f_one_by_one},
    static const struct {
        const char *kernel;
        void (*run)(const sample *s, void *y);
    } rows[] = {{"sin_f64", sincos_one_by_one},
                {"cos_f64", sincos_one_by_one},
                {"sin_f32", sincos_one_by_one},
                {"cos_f32", sincos_one_by_one},
                SBI_FUNCTIONS(ROWS)};
    size_t done = 0;
    sample s;
    for (size_t k = 0; sample_at(k, &s); k++) {
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
            if (strcmp(rows[i].kernel, s.kernel->name) != 0)
                continue;
            scalar_call call = {.sample = &s, .run = rows[i].run};
            assert_same_in_every_mode(s.kernel->name, call_one_by_one, &call, s.kernel->output_type,
                                      SAMPLE_SIZE, &call.y, &s.expected);
            done++;
        }
    }
    cr_assert_eq(done, sizeof rows / sizeof *rows);
}

Test(caller, a_length_of_zero_needs_no_arrays)
{
    for (size_t t = 0; use_target(t); t++) {
        for (size_t k = 0; k < sb_kernel_count(); k++) {
            const sb_kernel *kernel = sb_kernel_at(k);
            call_contiguous(kernel, 0, NULL, NULL, NULL);
            for (ptrdiff_t stride = -1; stride <= 1; stride++)
                if (call_strided(kernel, 0, NULL, stride, NULL, stride, NULL, stride) != SB_OK)
                    cr_assert_fail("%s: %s", kernel->name, sb_last_error());
        }
    }
}

static const float X[2] = {1, 4};
static float y[2] = {-1, -1};

static void assert_refused_unwritten(sb_status status, const char *cause)
{
    assert_refused(status, cause);
    cr_assert(y[0] == -1 && y[1] == -1, "the output changed: %s", sb_last_error());
}

Test(caller, misuse_of_sb_apply_is_named_and_writes_nothing)
{
    const sb_kernel *root = sb_find_kernel("sqrt_f32");
    cr_assert_str_empty(sb_last_error());
    assert_refused_unwritten(sb_apply(NULL, 2, X, 1, y, 1), "kernel");
    assert_refused_unwritten(sb_apply(root, 2, NULL, 1, y, 1), "null");
    assert_refused_unwritten(sb_apply(root, 2, X, 1, y, 0), "stride");
    assert_refused_unwritten(sb_apply(root, 2, X, 1, NULL, 1), "null");
    assert_refused_unwritten(sb_apply2(root, 2, X, 1, X, 1, y, 1), "sqrt_f32");

    cr_assert_eq(sb_apply(root, 1, X + 1, 0, y, 0), SB_OK, "one element has no use for a stride");
    cr_assert(y[0] == 2 && y[1] == -1);
}

Test(caller, misuse_of_sb_apply2_is_named_and_writes_nothing)
{
    const sb_kernel *power = sb_find_kernel("pow_f32");
    cr_assert_not_null(power);
    assert_refused_unwritten(sb_apply2(NULL, 2, X, 1, X, 1, y, 1), "kernel");
    assert_refused_unwritten(sb_apply2(power, 2, NULL, 1, X, 1, y, 1), "null");
    assert_refused_unwritten(sb_apply2(power, 2, X, 1, X, 1, y, 0), "stride");
    assert_refused_unwritten(sb_apply2(power, 2, X, 1, NULL, 1, y, 1), "null");
    assert_refused_unwritten(sb_apply(power, 2, X, 1, y, 1), "pow_f32");
    assert_refused_unwritten(sb_apply2(power, 2, X, 1, X, 1, NULL, 1), "null");
}

Test(caller, each_kernel_is_found_by_a_name_that_spells_out_what_it_is)
{
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        const char *output = sb_type_name(kernel->output_type);
        bool fast = kernel->result_class == SB_FAST;
        char name[64];
        if (strcmp(kernel->function, "convert") == 0)
            (void)snprintf(name, sizeof name, "%s_to_%s", sb_type_name(kernel->input_type), output);
        else
            (void)snprintf(name, sizeof name, "%s%s_%s", kernel->function, fast ? "_fast" : "",
                           output);
        cr_assert_str_eq(kernel->name, name);
        cr_assert_eq(sb_find_kernel(name), kernel, "%s", name);
        cr_assert(fast ? kernel->max_ulp <= 3.5 : kernel->max_ulp == 0.5, "%s", name);
    }
    cr_assert_null(sb_kernel_at(sb_kernel_count()));
    cr_assert_null(sb_find_kernel("exp"));
    cr_assert_null(sb_find_kernel(""));
    cr_assert_null(sb_find_kernel(NULL));
}
