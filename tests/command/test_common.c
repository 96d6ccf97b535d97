#include "command/twins.h"
#include "common/call.h"
#include "common/hash.h"
#include "support.h"

#include <math.h>

Test(common, narrows_as_mpfr_does)
{
    rng r = {1};
    mpfr_t exact;
    mpfr_init2(exact, 53);
    for (int i = 0; i < 60000; i++) {
        sb_type type = (sb_type)(i % 3);
        uint64_t bits = input_scaled(&r, SB_F64, type == SB_F16 ? 30 : 160);
        bits &= UINT64_MAX << rng_below(&r, 53); /* for ties */
        mpfr_set_d(exact, f64_from_bits(bits), MPFR_RNDN);
        assert_bits(type, element_convert(SB_F64, bits, type), oracle_round(type, exact), "%a",
                    f64_from_bits(bits));
    }
    mpfr_clear(exact);
}

/* The first outputs of Vigna's splitmix64.c from a state of 0. */
Test(common, generator_is_splitmix64)
{
    rng r = {0};
    cr_expect_eq(rng_next(&r), 0xe220a8397b1dcdaf);
    cr_expect_eq(rng_next(&r), 0x6e789e6aa1b965f4);
}

Test(common, hash_sees_every_bit_and_the_order)
{
    uint32_t words[2] = {1, 2};
    uint64_t hash = hash_array(HASH_START, 4, 2, words);
    cr_expect_neq(hash, hash_array(HASH_START, 4, 2, (uint32_t[]){2, 1}));
    for (unsigned bit = 0; bit < 64; bit++) {
        words[bit / 32] ^= 1U << (bit % 32);
        cr_expect_neq(hash, hash_array(HASH_START, 4, 2, words));
        words[bit / 32] ^= 1U << (bit % 32);
    }
}

/* A twin is only timed, so this looks for a wrong formula, not for wrong bits. */
Test(common, each_libm_twin_computes_its_kernels_function)
{
    for (size_t i = 0; i < sb_kernel_count(); i++) {
        const sb_kernel *k = sb_kernel_at(i);
        twin_loop *twin = find_twin(k->function, SB_F32);
        if (twin != NULL && k->input_type == SB_F32) {
            float a = strcmp(k->function, "acosh") == 0 ? 1.75F : 0.75F;
            float b = 2.5F;
            float theirs;
            twin(1, &a, &b, &theirs);
            float ours = f32_from_bits((uint32_t)call_alone(k, f32_bits(a), f32_bits(b)));
            cr_expect_leq(fabsf(theirs / ours - 1), 1e-6F, "%s: %a, %a", k->name, theirs, ours);
        }
    }
    cr_expect_not_null(find_twin("exp", SB_F64));
    cr_expect_null(find_twin("convert", SB_F32));
}
