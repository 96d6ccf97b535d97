/* What a caller may do, and what happens when it errs. */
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
