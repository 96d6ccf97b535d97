/* What the transforms refuse, beyond tests/frame/test_misuse.c. */
#include "support.h"

static _Thread_local size_t allocations_left = SIZE_MAX;

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes);

void *__wrap_malloc(size_t bytes)
{
    if (allocations_left == 0)
        return NULL;
    allocations_left--;
    return __real_malloc(bytes);
}

Test(fft_api, a_bad_plan_is_refused)
{
    sb_fft_plan *plan = NULL;
    assert_refused(sb_fft_plan_new(SB_F16, SB_FFT_REAL, 8, &plan), "takes f32 or f64");
    assert_refused(sb_fft_plan_new(SB_F32, (sb_fft_domain)2, 8, &plan), "not an sb_fft_domain");
    assert_refused(sb_fft_plan_new(SB_F32, SB_FFT_REAL, 0, &plan), "the length is 0");
    assert_refused(sb_fft_plan_new(SB_F32, SB_FFT_REAL, 8, NULL), "plan is null");
    cr_assert_null(plan);
    sb_fft_plan_free(NULL);
}

Test(fft_api, bad_arguments_are_refused_and_an_empty_batch_is_not)
{
    sb_fft_plan *plan = NULL;
    cr_assert_eq(sb_fft_plan_new(SB_F32, SB_FFT_REAL, 4, &plan), SB_OK);
    float x[6] = {0}, y[6] = {0};
    sb_fft_args args = sb_fft_args_for(x, y);
    assert_refused(sb_fft(NULL, &args), "sb_fft: plan is null");
    assert_refused(sb_ifft(plan, NULL), "sb_ifft: args is null");
    args.y_stride = PTRDIFF_MIN;
    assert_refused(sb_fft(plan, &args), "the size of y overflows");
    args = sb_fft_args_for(x, x);
    assert_refused(sb_fft(plan, &args), "the output y overlaps x");
    args.struct_size -= 8;
    assert_refused(sb_fft(plan, &args), "struct_size");
    args = sb_fft_args_for(NULL, NULL);
    args.batch = 0;
    cr_assert_eq(sb_fft(plan, &args), SB_OK);
    sb_fft_plan_free(plan);
}

Test(fft_api, any_allocation_may_fail)
{
    enum { N = 4099 };
    sb_fft_plan *plan = NULL;
    size_t allowed = 0;
    for (; plan == NULL; allowed++) {
        allocations_left = allowed;
        sb_status status = sb_fft_plan_new(SB_F32, SB_FFT_COMPLEX, N, &plan);
        allocations_left = SIZE_MAX;
        if (plan == NULL)
            assert_fails_with(status, SB_ERROR_MEMORY, "no memory for a plan");
    }
    cr_assert_gt(allowed, 1);

    static float x[2 * N] = {1};
    const sb_fft_args args = sb_fft_args_for(x, x);
    allocations_left = 0;
    sb_status status = sb_fft(plan, &args);
    allocations_left = SIZE_MAX;
    assert_fails_with(status, SB_ERROR_MEMORY, "scratch");
    cr_assert(x[0] == 1 && x[2] == 0);

    /* The first plan that was made is whole: an impulse has a flat spectrum. */
    cr_assert_eq(sb_fft(plan, &args), SB_OK);
    cr_assert_float_eq(x[2], 1, 1e-5);
    sb_fft_plan_free(plan);
}
