/* Included before every C++ file of the build for Bochs 2.7, whose conversion from f32 to f16
 * rounds ties away from zero where hardware rounds them to even. On hardware this changes no
 * number. */
#ifndef BOCHS_HALVES_H
#define BOCHS_HALVES_H
#if defined(__AVX512BW__) && defined(__AVX512VL__)

#include <immintrin.h>

/* A tie has 12 clear low bits and an even result. If such an input gave an odd result, the float
 * just nearer to zero gives the right one: its neighbour for a tie, and else the same. */
static inline __m256i narrow_ties_to_even(__m512 x)
{
    __m512i bits = _mm512_castps_si512(x);
    __m256i first = _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_NO_EXC);
    __mmask16 suspect = _mm512_testn_epi32_mask(bits, _mm512_set1_epi32(0xfff)) &
                        _mm256_test_epi16_mask(first, _mm256_set1_epi16(1));
    bits = _mm512_mask_sub_epi32(bits, suspect, bits, _mm512_set1_epi32(1));
    return _mm512_maskz_cvtps_ph(0xffff, _mm512_castsi512_ps(bits), _MM_FROUND_NO_EXC);
}

#undef _mm512_cvtps_ph
#define _mm512_cvtps_ph(x, nearest) narrow_ties_to_even(x)

#endif
#endif
