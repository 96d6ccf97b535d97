/* The library's calls to the allocator come here first, by the linker's --wrap. */
#include "draws.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);

static _Thread_local bool forbidden;
static _Thread_local size_t attempts;

static bool allowed(void)
{
    attempts += forbidden;
    return !forbidden;
}

void *__wrap_malloc(size_t size)
{
    return allowed() ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allowed() ? __real_calloc(count, size) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return allowed() ? __real_aligned_alloc(alignment, size) : NULL;
}

Test(allocation, fills_allocate_nothing)
{
    enum { LENGTH = 70000 };
    static int64_t y[LENGTH];
    cr_assert_eq(sb_set_threads(1), SB_OK);
    forbidden = true;
    sb_stream stream = sb_stream_from_seed(1, "allocation");
    size_t failures = sb_random_permutation(LENGTH, stream, 0, y) != SB_OK;
    failures += sb_random_shuffle(2, sizeof y / 2, stream, 0, y) != SB_OK;
    for (size_t k = 0; draw_at(k) != NULL; k++)
        failures += draw_fill(draw_at(k), LENGTH, stream, 1, y) != SB_OK;
    forbidden = false;
    cr_assert_eq(failures, 0);
    cr_assert_eq(attempts, 0);
}

Test(allocation, a_recurrent_pass_without_memory_says_so_and_writes_nothing)
{
    enum { INPUTS = 1 << 14 }; /* more scratch than the stack gives */
    static const float ones[3 * INPUTS] = {1, 1, 1};
    float y = 42;
    const sb_rnn_weights weights = {.weight_ih = ones, .weight_hh = ones};
    const sb_rnn gru = {sizeof gru, INPUTS, 1, 1, false, &weights, SB_RESET_AFTER};
    const sb_rnn_pass pass = {sizeof pass, .steps = 1, .batch = 1, .x = ones, .y = &y};
    forbidden = true;
    sb_status status = sb_gru_f32(&gru, &pass);
    forbidden = false;
    assert_fails_with(status, SB_ERROR_MEMORY, "sb_gru_f32: no memory");
    cr_assert_eq(attempts, 1);
    cr_assert_eq(y, 42);
}
