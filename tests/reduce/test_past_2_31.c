/* A sum, an index and an element-wise map past 2^31 elements. The array is f16, so it takes 4 GiB.
 */
#include <samebits.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static const size_t N = ((size_t)1 << 31) + 37;

/* 1 and 2, and their exponentials. */
enum { ONE = 0x3c00, TWO = 0x4000, E = 0x4170, E_SQUARED = 0x4764, SKIPPED = 77 };

static bool agrees(const char *what, uint64_t got, uint64_t expected)
{
    printf("%s on %s: %" PRIu64 ", expected %" PRIu64 "\n", what, sb_target(), got, expected);
    return got == expected;
}

static bool reduces(sb_reduction operation, const uint16_t *x, void *result)
{
    sb_reduce_args args = {
        .struct_size = sizeof args,
        .operation = operation,
        .type = SB_F16,
        .result_type = SB_F64,
        .outer = 1,
        .n = N,
        .inner = 1,
        .x = x,
        .x_strides = {0, 1, 0},
        .result = result,
    };
    return sb_reduce(&args) == SB_OK;
}

int main(void)
{
    uint16_t *x = malloc(N * sizeof *x);
    if (x == NULL) {
        puts("skipped: 4 GiB of memory could not be had");
        return SKIPPED;
    }
    for (size_t i = 0; i < N; i++)
        x[i] = ONE;
    x[N - 1] = TWO;

    double sum;
    int64_t index;
    bool passed = reduces(SB_SUM, x, &sum) && agrees("sum", (uint64_t)sum, N + 1) &&
                  reduces(SB_ARGMAX, x, &index) && agrees("argmax", (uint64_t)index, N - 1);

    sb_exp_f16(N, x, x);
    size_t right = x[N - 1] == E_SQUARED;
    for (size_t i = 0; i < N - 1; i++)
        right += x[i] == E;
    free(x);
    return agrees("right results of exp", right, N) && passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
