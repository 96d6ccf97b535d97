/* Every kernel, on every target, gives the oracle's bits however its arrays are laid out. */
#include "sample.h"

enum { MAX_SHORT = 140, MAX_LENGTH = 4200, MAX_STRIDE = 3 };

static guarded a_memory;
static guarded b_memory;
static guarded y_memory;

static void map_memory(void)
{
    size_t bytes = sizeof(uint64_t) * MAX_LENGTH * MAX_STRIDE;
    a_memory = guarded_new(bytes);
    b_memory = guarded_new(bytes);
    y_memory = guarded_new(bytes);
}

TestSuite(layout, .init = map_memory);

/* Every short length, then those around the powers of two where buffers end. */
static size_t next_length(size_t n)
{
    if (n < MAX_SHORT || n % 2 == 0 || (n & (n + 1)) == 0)
        return n == MAX_SHORT ? 255 : n + 1;
    return 2 * n - 3;
}

static void assert_marker(const sample *s, const unsigned char *from, size_t bytes, size_t n)
{
    for (size_t i = 0; i < bytes; i++)
        if (from[i] != MARKER)
            cr_assert_fail("%s on %s wrote outside its %zu elements", s->kernel->name, sb_target(),
                           n);
}

static void check_against_guards(const sample *s, size_t n, guarded_side side)
{
    enum { BORDER = 64 };
    size_t bytes = n * s->output_size;
    void *a = guarded_at(a_memory, side, n * s->input_size);
    void *b = guarded_at(b_memory, side, n * s->input_size);
    unsigned char *y = guarded_at(y_memory, side, bytes);
    unsigned char *border = side == GUARDED_START ? y + bytes : y - BORDER;
    memset(y, MARKER, bytes);
    memset(border, MARKER, BORDER);
    copy_inputs(s, 7 * n, n, a, b);
    call_contiguous(s->kernel, n, a, b, y);
    assert_results(s, 7 * n, n, y, "beside a guard page");
    assert_marker(s, border, BORDER, n);
}

Test(layout, every_length_is_right_and_stays_between_guard_pages)
{
    sample s;
    for (size_t k = 0; sample_at(k, &s); k++)
        for (size_t t = 0; use_target(t); t++)
            for (size_t n = 1; n < MAX_LENGTH; n = next_length(n))
                for (guarded_side side = 0; side < GUARDED_SIDES; side++)
                    check_against_guards(&s, n, side);
}

Test(layout, the_output_may_be_either_input)
{
    sample s;
    void *inputs[] = {a_memory.begin, b_memory.begin};
    for (size_t k = 0; sample_at(k, &s); k++) {
        for (size_t t = 0; s.input_size == s.output_size && use_target(t); t++) {
            for (size_t n = 1; n < MAX_LENGTH; n = next_length(n)) {
                void *y = inputs[s.kernel->arity == 2 && n % 2];
                copy_inputs(&s, 5 * n, n, inputs[0], inputs[1]);
                call_contiguous(s.kernel, n, inputs[0], inputs[1], y);
                assert_results(&s, 5 * n, n, y, "in place");
            }
        }
    }
}

/* Element 0 of a strided array whose outermost element touches a guard page. */
static unsigned char *strided_at(guarded memory, guarded_side side, size_t size, size_t n,
                                 ptrdiff_t stride)
{
    size_t span = (n - 1) * (size_t)labs(stride) * size;
    unsigned char *lowest = guarded_at(memory, side, span + size);
    memset(lowest, MARKER, span + size);
    return stride < 0 ? lowest + span : lowest;
}

static unsigned char *element_at(unsigned char *array, size_t size, ptrdiff_t stride, size_t i)
{
    return array + (ptrdiff_t)(i * size) * stride;
}

static void check_strides(const sample *s, rng *r, size_t n)
{
    static const ptrdiff_t strides[] = {1, -1, 2, -MAX_STRIDE};
    static uint64_t packed[MAX_LENGTH];
    guarded_side side = (guarded_side)rng_below(r, GUARDED_SIDES);
    ptrdiff_t a_stride = strides[rng_below(r, 4)];
    ptrdiff_t b_stride = strides[rng_below(r, 4)];
    bool in_place = s->input_size == s->output_size && rng_below(r, 3) == 0;
    ptrdiff_t y_stride = in_place ? a_stride : strides[rng_below(r, 4)];
    unsigned char *a = strided_at(a_memory, side, s->input_size, n, a_stride);
    unsigned char *b = strided_at(b_memory, side, s->input_size, n, b_stride);
    unsigned char *y = in_place ? a : strided_at(y_memory, side, s->output_size, n, y_stride);
    for (size_t i = 0; i < n; i++)
        copy_inputs(s, n + i, 1, element_at(a, s->input_size, a_stride, i),
                    element_at(b, s->input_size, b_stride, i));

    if (call_strided(s->kernel, n, a, a_stride, b, b_stride, y, y_stride) != SB_OK)
        cr_assert_fail("%s: %s", s->kernel->name, sb_last_error());
    for (size_t i = 0; i < n; i++) {
        unsigned char *at = element_at(y, s->output_size, y_stride, i);
        element_store(s->output_size, packed, i, element_load(s->output_size, at, 0));
        if (i != (y_stride > 0 ? n - 1 : 0))
            assert_marker(s, at + s->output_size, (size_t)(labs(y_stride) - 1) * s->output_size, n);
    }
    char layout[80];
    (void)snprintf(layout, sizeof layout, "strides %td, %td to %td%s", a_stride, b_stride, y_stride,
                   in_place ? ", in place" : "");
    assert_results(s, n, n, packed, layout);
}

Test(layout, any_strides_give_the_same_bits_and_leave_the_gaps_alone)
{
    sample s;
    rng r = {1};
    for (size_t k = 0; sample_at(k, &s); k++)
        for (size_t t = 0; use_target(t); t++)
            for (size_t n = 1; n < MAX_LENGTH; n = next_length(n))
                check_strides(&s, &r, n);
}

/* The repeated input is a lone element at the end of a page. */
static void check_broadcast(const sample *s, size_t pick, bool repeat_a, bool repeat_b)
{
    size_t n = pick % 2 ? SAMPLE_SIZE : 1 + pick % 19;
    void *a = guarded_at(a_memory, GUARDED_END, s->input_size);
    void *b = guarded_at(b_memory, GUARDED_END, s->input_size);
    copy_inputs(s, pick, 1, a, b);
    sample spelt_out = *s;
    for (size_t i = 0; i < n; i++) {
        if (repeat_a)
            memcpy(spelt_out.a.bytes + i * s->input_size, a, s->input_size);
        if (repeat_b)
            memcpy(spelt_out.b.bytes + i * s->input_size, b, s->input_size);
    }
    call_contiguous(s->kernel, n, &spelt_out.a, &spelt_out.b, &spelt_out.expected);
    memset(y_memory.begin, MARKER, n * s->output_size);
    call_strided(s->kernel, n, repeat_a ? a : &s->a, !repeat_a, repeat_b ? b : &s->b, !repeat_b,
                 y_memory.begin, 1);
    assert_results(&spelt_out, 0, n, y_memory.begin, "with a stride of 0");
}

Test(layout, a_stride_of_zero_is_the_same_as_a_repeated_value)
{
    sample s;
    for (size_t k = 0; sample_at(k, &s); k++) {
        for (size_t t = 0; use_target(t); t++) {
            for (size_t pick = 0; pick < SAMPLE_SIZE; pick += s.kernel->arity == 2 ? 3 : 37) {
                check_broadcast(&s, pick, true, true);
                if (s.kernel->arity == 2) {
                    check_broadcast(&s, pick, true, false);
                    check_broadcast(&s, pick, false, true);
                }
            }
        }
    }
}

Test(layout, random_chunks_at_random_offsets_give_the_same_bits)
{
    sample s;
    rng r = {2};
    for (size_t k = 0; sample_at(k, &s); k++) {
        for (size_t t = 0; use_target(t); t++) {
            for (int round = 0; round < 8; round++) {
                unsigned char *a = a_memory.begin + rng_below(&r, 32) * s.input_size;
                unsigned char *b = b_memory.begin + rng_below(&r, 32) * s.input_size;
                unsigned char *y = y_memory.begin + rng_below(&r, 32) * s.output_size;
                copy_inputs(&s, 0, SAMPLE_SIZE, a, b);
                memset(y, MARKER, SAMPLE_SIZE * s.output_size);
                for (size_t done = 0, n; done < SAMPLE_SIZE; done += n) {
                    n = rng_below(&r, 1 + SAMPLE_SIZE - done) / (1 + rng_below(&r, 4));
                    call_contiguous(s.kernel, n, a + done * s.input_size, b + done * s.input_size,
                                    y + done * s.output_size);
                }
                assert_results(&s, 0, SAMPLE_SIZE, y, "in chunks");
            }
        }
    }
}
