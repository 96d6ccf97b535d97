#include "sample.h"

#include <inttypes.h>

const oracle_function *oracle_of(const sb_kernel *kernel)
{
    const oracle_function *function = oracle_find(kernel->function);
    if (!function)
        cr_assert_fail("the oracle lacks %s", kernel->function);
    return function;
}

uint64_t expected_result(const sb_kernel *kernel, operands in)
{
    if (kernel->result_class != SB_FAST)
        return oracle_result(oracle_of(kernel), kernel->input_type, kernel->output_type, in.a,
                             in.b);
    uint64_t alone = call_alone(kernel, in.a, in.b);
    verdict found = judge(kernel, oracle_of(kernel), in, alone);
    if (found.fault) {
        char message[JUDGE_MESSAGE_BYTES];
        judge_describe(message, kernel, in, alone, found);
        cr_assert_fail("%s", message);
    }
    return alone;
}

size_t hardest_inputs(const sb_kernel *kernel, operands hardest[RECORDS_MAX_HARDEST])
{
    int count = records_read(DATA_FOLDER, RECORDS_HARDEST, kernel, hardest, RECORDS_MAX_HARDEST);
    if (count < 0)
        cr_assert_fail("cannot read %s", RECORDS_HARDEST);
    return (size_t)count;
}

static operands ordinary_operands(rng *r, sb_type type)
{
    operands in = {input_uniform(r, type, 0, 1), 0};
    in.b = input_uniform(r, type, -10, 10);
    return in;
}

/* The last third is ordinary, so that whole vectors also miss every rare path. */
bool sample_at(size_t index, sample *s)
{
    const sb_kernel *kernel = sb_kernel_at(index);
    if (!kernel)
        return false;
    s->kernel = kernel;
    s->input_size = sb_type_size(kernel->input_type);
    s->output_size = sb_type_size(kernel->output_type);
    operands hardest[RECORDS_MAX_HARDEST];
    size_t hard = hardest_inputs(kernel, hardest);
    rng r = {2026};
    for (size_t i = 0; i < SAMPLE_SIZE; i++) {
        operands in = ordinary_operands(&r, kernel->input_type);
        uint64_t kind = i < 2 * SAMPLE_SIZE / 3 ? rng_below(&r, 6) : UINT64_MAX;
        if (kind == 0)
            in = case_special(kernel, rng_below(&r, case_special_count(kernel)));
        else if (kind == 1)
            in = case_constructed(kernel, i);
        else if (kind == 2 && hard > 0)
            in = hardest[rng_below(&r, hard)];
        else if (kind <= 4)
            in = case_seeded(kernel, i);
        element_store(s->input_size, &s->a, i, in.a);
        element_store(s->input_size, &s->b, i, in.b);
        element_store(s->output_size, &s->expected, i, expected_result(kernel, in));
    }
    return true;
}

operands sample_operands(const sample *s, size_t i)
{
    return (operands){element_load(s->input_size, &s->a, i % SAMPLE_SIZE),
                      element_load(s->input_size, &s->b, i % SAMPLE_SIZE)};
}

void copy_inputs(const sample *s, size_t first, size_t n, void *a, void *b)
{
    for (size_t i = 0; i < n; i++) {
        operands in = sample_operands(s, first + i);
        element_store(s->input_size, a, i, in.a);
        if (b)
            element_store(s->input_size, b, i, in.b);
    }
}

void assert_results(const sample *s, size_t first, size_t n, const void *y, const char *layout)
{
    for (size_t i = 0; i < n; i++) {
        uint64_t got = element_load(s->output_size, y, i);
        uint64_t expected = element_load(s->output_size, &s->expected, (first + i) % SAMPLE_SIZE);
        if (got == expected)
            continue;
        char message[JUDGE_MESSAGE_BYTES];
        judge_describe(message, s->kernel, sample_operands(s, first + i), got,
                       (verdict){layout, expected, 0});
        cr_assert_fail("%s, position %zu of %zu", message, i, n);
    }
}

sb_status call_strided(const sb_kernel *kernel, size_t n, const void *a, ptrdiff_t a_stride,
                       const void *b, ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    return kernel->arity == 1 ? sb_apply(kernel, n, a, a_stride, y, y_stride)
                              : sb_apply2(kernel, n, a, a_stride, b, b_stride, y, y_stride);
}
