/* Lengths past the range of an int. Needs 8 GiB. */
#include "support.h"

Test(huge, exp_of_more_than_2_to_the_31_ones_is_e_everywhere)
{
    size_t n = ((size_t)1 << 31) + 5;
    guarded memory = guarded_new(n * sizeof(float));
    float *x = guarded_at(memory, GUARDED_END, n * sizeof(float));
    for (size_t i = 0; i < n; i++)
        x[i] = 1;
    sb_exp_f32(n, x, x);
    for (size_t i = 0; i < n; i++)
        if (element_load(sizeof *x, x, i) != 0x402df854)
            assert_bits(SB_F32, f32_bits(x[i]), 0x402df854, "exp_f32(1) at %zu of %zu", i, n);
    guarded_free(memory);
}
