/* An array's digest is that of its elements in row-major order, whatever its layout. */
#include "common/rng.h"
#include "trace/watch.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { AXES = 3 };

static void check_layout(size_t size, const int64_t shape[AXES], const int64_t steps[AXES], rng *r)
{
    int64_t strides[AXES], low = 0, high = 0;
    for (size_t i = 0; i < AXES; i++) {
        strides[i] = steps[i] * (int64_t)size;
        *(steps[i] < 0 ? &low : &high) += (shape[i] - 1) * strides[i];
    }
    size_t bytes = (size_t)(high - low) + size, count = (size_t)(shape[0] * shape[1] * shape[2]);
    char *memory = malloc(bytes), *dense = malloc(count * size), *to = dense;
    for (size_t i = 0; i < bytes; i++)
        memory[i] = (char)rng_next(r);
    for (int64_t i = 0; i < shape[0]; i++)
        for (int64_t j = 0; j < shape[1]; j++)
            for (int64_t k = 0; k < shape[2]; k++, to += size)
                memcpy(to, memory - low + i * strides[0] + j * strides[1] + k * strides[2], size);
    cr_assert_eq(samebits_trace_digest(memory - low, size, AXES, shape, strides),
                 trace_hash(dense, count * size), "%zu bytes, %ld x %ld x %ld by %ld, %ld, %ld",
                 size, shape[0], shape[1], shape[2], steps[0], steps[1], steps[2]);
    free(memory);
    free(dense);
}

Test(digest, follows_the_elements_and_not_the_layout)
{
    static const size_t SIZES[] = {1, 2, 4, 8, 10, 16};
    rng r = {1};
    for (int trial = 0; trial < 1500; trial++) {
        int64_t shape[AXES], steps[AXES], step = 1;
        size_t first = rng_below(&r, AXES), turn = 1 + rng_below(&r, 2);
        for (size_t i = 0, axis = first; i < AXES; i++, axis = (axis + turn) % AXES) {
            shape[axis] = 1 + (int64_t)rng_below(&r, axis == 0 ? 3 : 90);
            int64_t factor = (const int64_t[]){1, 1, 1, 1, 2, -1, 0}[rng_below(&r, 7)];
            steps[axis] = step * factor;
            step *= shape[axis] * (factor == 2 ? 2 : 1);
        }
        check_layout(SIZES[trial % 6], shape, steps, &r);
    }
    check_layout(8, (const int64_t[]){1, 2, 1100000}, (const int64_t[]){0, 1, 2}, &r);
}

Test(digest, an_empty_array_is_not_read)
{
    const int64_t shape[] = {3, 0}, strides[] = {8, 4};
    cr_assert_eq(samebits_trace_digest(NULL, 4, 2, shape, strides), trace_hash("", 0));
}
