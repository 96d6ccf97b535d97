/* Drafts of erf and erfc, by the methods of kernels/f32/erf.h.
 *
 * Pairs of floats would need too many terms here, so these stay in f64 lanes. They gain by fits
 * that are shorter, since an open lane costs little, and by a cheaper test. */
#ifndef SBI_KERNELS_F32_DRAFTS_ERF_H
#define SBI_KERNELS_F32_DRAFTS_ERF_H

#include "kernels/f32/exponential.h"
#include "kernels/f32_drafts/pairs.h"

/* erf(x) / x as a ratio in x^2 */
static const double ERF_DRAFT_TOP[] = {
    0x1.af105880466b4p24, 0x1.d049a265d9a98p22, 0x1.c4749e9c16073p20, 0x1.dd829ca658b09p17,
    0x1.3f36a5c7fc6e3p14, 0x1.4d28098729d12p10, 0x1.7607fd0d77bc8p4};
static const double ERF_DRAFT_BOTTOM[] = {
    0x1.7e05385620ca7p24, 0x1.cc69903f1e916p23, 0x1.fcc191a22de92p21, 0x1.5289d849d399p19,
    0x1.27e5e6955c268p16, 0x1.542e80c448af3p12, 0x1.d15a53d1aed4dp7,  0x1p0};

/* erfc(t) exp(t^2) */
static const double ERFC_DRAFT_TOP[] = {0x1.c399fd78e95d5p5, 0x1.43b37a1f2a485p6,
                                        0x1.c3854a52df5ccp5, 0x1.6b0078efddec9p4,
                                        0x1.4ed12f0e2c853p2, 0x1.20dd5c225c631p-1};
static const double ERFC_DRAFT_BOTTOM[] = {0x1.c399fd7984118p5,
                                           0x1.213eb6dc61218p7,
                                           0x1.465b9a089763cp7,
                                           0x1.a2a1498b7a5b9p6,
                                           0x1.45b65fe789385p5,
                                           0x1.28b8d306a2495p3,
                                           0x1p0};

/* The test of round_normal, lane by lane. Of the 29 bits that narrowing drops, a boundary has only
 * the first; at the top of a word, that is the least signed number. */
SBI_INLINE vf32 round_double(vf64 y, double error, m32 *decided)
{
    const uint32_t margin = (uint32_t)(error * 0x1p53);
    vu32 past_boundary = shift_left(add(low_words(bits_of(y)), margin), 3);
    *decided = lt_signed(UINT32_C(0x80000000) + 16 * margin, past_boundary);
    return narrow(y);
}

SBI_INLINE vf32 erf_draft(vf32 x, m32 *decided)
{
    vf64 t = widen(clamp_f32(x, -3.9375F, 3.9375F));
    vf64 t2 = mul(t, t);
    vf64 y =
        divide(mul(t, POLYNOMIAL_F64(t2, ERF_DRAFT_TOP)), POLYNOMIAL_F64(t2, ERF_DRAFT_BOTTOM));
    vf32 rounded = round_double(y, 0x1.1p-33, decided);
    *decided = both(*decided, ge(absolute(x), FLT_MIN));
    return rounded;
}

/* erfc(-t) = 2 - erfc(t). A subnormal result is rounded with the least normal float added, whose
 * bits are then taken off: the floats up to twice that are spaced as the subnormals are. */
SBI_INLINE vf32 erfc_draft(vf32 x, m32 *decided)
{
    const float normal_to = 0x1.2639bep3F, zero_from = 10.125F;
    vf64 power, bottom;
    vf64 t = widen(lesser(zero_from, absolute(x)));
    vf64 scaled = divide(POLYNOMIAL_F64(t, ERFC_DRAFT_TOP), POLYNOMIAL_F64(t, ERFC_DRAFT_BOTTOM));
    vf64 top = exp2_as_ratio(mul(t, t), -LOG2_E, &power, &bottom);
    vf64 tail = mul(mul(scaled, power), divide(top, bottom));
    vf32 lift = keep(gt(x, normal_to), FLT_MIN);
    vf64 base = widen(bit_or(keep(lt(x, 0.0F), -2.0F), lift));
    vf32 y = round_double(add(base, tail), 0x1.8p-34, decided);
    *decided = both(*decided, eq(x, x));
    return float_of_bits(sub(bits_of(absolute(y)), bits_of(lift)));
}

#endif
