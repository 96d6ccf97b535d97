/* Included before every file of the build for Bochs 2.7, to undo two of its faults. On hardware
 * this changes no number. */
#ifndef BOCHS_FAULTS_H
#define BOCHS_FAULTS_H
#if defined(__AVX512BW__) && defined(__AVX512VL__)

#include <immintrin.h>

/* Its conversion from f32 to f16 rounds ties away from zero. A tie has 12 clear low bits and an
 * even result. If such an input gave an odd result, the float just nearer to zero gives the right
 * one: its neighbour for a tie, and else the same. */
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

/* Its f64 fused multiply-add gives 0 where the terms cancel to just 2^-63 of themselves. Taken in
 * two halves of b, such a sum is still exact, and neither step cancels that far. */
__attribute__((noinline, unused)) static __m512d fused_in_halves(__m512d a, __m512d b, __m512d c,
                                                                 __m512d sum, __mmask8 suspect)
{
    __m512d high = _mm512_and_pd(b, _mm512_castsi512_pd(_mm512_set1_epi64(-(1 << 27))));
    __m512d again = _mm512_fmadd_pd(a, _mm512_sub_pd(b, high), _mm512_fmadd_pd(a, high, c));
    suspect &= _mm512_cmp_pd_mask(_mm512_abs_pd(again), _mm512_set1_pd(0x1p-1000), _CMP_GT_OQ);
    return _mm512_mask_mov_pd(sum, suspect, again);
}

__attribute__((always_inline)) static inline __m512d fused(__m512d a, __m512d b, __m512d c)
{
    __m512d sum = _mm512_fmadd_pd(a, b, c);
    __mmask8 zero = _mm512_cmp_pd_mask(sum, _mm512_setzero_pd(), _CMP_EQ_OQ);
    return __builtin_expect(zero != 0, 0) ? fused_in_halves(a, b, c, sum, zero) : sum;
}

#define _mm512_fmadd_pd(a, b, c) fused(a, b, c)
#define _mm512_fmsub_pd(a, b, c) fused(a, b, -(c))
#define _mm512_fnmadd_pd(a, b, c) fused(-(a), b, c)

#elif defined(SBI_VARIANT) && !defined(__cplusplus)

/* The same fault in the C lanes, which short calls and the lane test use. */
#include <math.h>

static inline double fused(double a, double b, double c)
{
    union {
        double value;
        unsigned long long bits;
    } high = {b};
    high.bits &= ~0ULL << 27;
    double sum = fma(a, b, c), again = fma(a, b - high.value, fma(a, high.value, c));
    return sum == 0 && fabs(again) > 0x1p-1000 ? again : sum;
}

#define fma(a, b, c) fused(a, b, c)

#endif
#endif
