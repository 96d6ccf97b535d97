/* 256-bit floating point, for the last stage of correctly rounded kernels.
 *
 * Values are finite; callers handle infinities, NaN, the sign of zero and each function's domain.
 * Nothing here allocates or touches errno. Error bounds are relative, and tests/wide measures each
 * against MPFR. */
#ifndef SBI_BASE_WIDE_WIDE_H
#define SBI_BASE_WIDE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

enum { SBI_WIDE_LIMBS = 4 };

/* A number in [0, 1): a 256-bit integer over 2^256, least significant limb first. */
typedef struct {
    uint64_t limb[SBI_WIDE_LIMBS];
} sbi_fraction;

/* +-fraction * 2^exponent, where the fraction is at least 1/2, or all fields are zero. */
typedef struct {
    sbi_fraction fraction;
    int exponent;
    bool negative;
} sbi_wide;

static inline bool sbi_wide_is_zero(sbi_wide a)
{
    return a.fraction.limb[SBI_WIDE_LIMBS - 1] == 0;
}

/* Exact. Both zeros give the one zero, which converts back to +0. */
sbi_wide sbi_wide_of(double x);
/* Rounds to nearest even, with gradual underflow, and overflow to infinity. */
double sbi_wide_to_double(sbi_wide a);
/* Rounds to odd, so that rounding the result to 51 bits or fewer is like rounding `a` once. The
 * size of a non-zero result saturates at DBL_MIN and DBL_MAX. */
double sbi_wide_to_odd(sbi_wide a);

/* Exact. */
sbi_wide sbi_wide_neg(sbi_wide a);
sbi_wide sbi_wide_abs(sbi_wide a);
sbi_wide sbi_wide_scale(sbi_wide a, int power_of_two);

/* Rounded to odd: exact when the result fits, and otherwise within 2^-255. A tiny term therefore
 * still breaks a tie. */
sbi_wide sbi_wide_add(sbi_wide a, sbi_wide b);
sbi_wide sbi_wide_sub(sbi_wide a, sbi_wide b);
sbi_wide sbi_wide_mul(sbi_wide a, sbi_wide b);

/* Within 2^-248, and exact when the result has at most 64 bits. */
sbi_wide sbi_wide_div(sbi_wide a, sbi_wide b); /* b != 0 */
sbi_wide sbi_wide_sqrt(sbi_wide a);            /* a >= 0 */
sbi_wide sbi_wide_cbrt(sbi_wide a);
/* Within 2^-200. */
sbi_wide sbi_wide_rsqrt(sbi_wide a); /* a > 0 */

/* Within 2^-210. */
sbi_wide sbi_wide_exp(sbi_wide x);   /* |x| <= 2^22 */
sbi_wide sbi_wide_expm1(sbi_wide x); /* |x| <= 2^22 */
sbi_wide sbi_wide_log(sbi_wide x);   /* x > 0 */
sbi_wide sbi_wide_log1p(sbi_wide x); /* x > -1 */
sbi_wide sbi_wide_atan(sbi_wide x);
sbi_wide sbi_wide_erf(sbi_wide x);
/* Within 2^-208, for |x| <= 2^21. */
sbi_wide sbi_wide_sigmoid(sbi_wide x);
sbi_wide sbi_wide_tanh(sbi_wide x);

/* Within 2^-180, for a double x with |x| <= 2^128. */
sbi_wide sbi_wide_sin(sbi_wide x);
sbi_wide sbi_wide_cos(sbi_wide x);
/* Within 2^-160, for |x| <= 2^11. */
sbi_wide sbi_wide_erfc(sbi_wide x);

/* Formulas over those. Each is within 2^-150 for a double inside its domain, not below 2^-54 in
 * size, whose result neither overflows a double nor vanishes. */
sbi_wide sbi_wide_exp2(sbi_wide x);
sbi_wide sbi_wide_exp10(sbi_wide x);
sbi_wide sbi_wide_log2(sbi_wide x);
sbi_wide sbi_wide_log10(sbi_wide x);
sbi_wide sbi_wide_tan(sbi_wide x); /* |x| <= 2^128 */
sbi_wide sbi_wide_asin(sbi_wide x);
sbi_wide sbi_wide_acos(sbi_wide x);
sbi_wide sbi_wide_sinh(sbi_wide x);
sbi_wide sbi_wide_cosh(sbi_wide x);
sbi_wide sbi_wide_asinh(sbi_wide x);
sbi_wide sbi_wide_acosh(sbi_wide x);
sbi_wide sbi_wide_atanh(sbi_wide x);
sbi_wide sbi_wide_logit(sbi_wide x);
sbi_wide sbi_wide_silu(sbi_wide x); /* these four: x <= 2^8 */
sbi_wide sbi_wide_gelu(sbi_wide x);
sbi_wide sbi_wide_gelu_tanh(sbi_wide x);
sbi_wide sbi_wide_mish(sbi_wide x);
sbi_wide sbi_wide_pow(sbi_wide x, sbi_wide y);   /* x > 0 */
sbi_wide sbi_wide_atan2(sbi_wide y, sbi_wide x); /* x != 0 */
/* Within 2^-208 of what it adds to `most`, which may cancel that; 0 <= most - least <= 2^22. */
sbi_wide sbi_wide_logaddexp(sbi_wide most, sbi_wide least);

/* Within 2^-255. */
sbi_wide sbi_wide_pi(void);
sbi_wide sbi_wide_ln2(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
