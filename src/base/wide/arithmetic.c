/* Conversions, and the operations that are exact or rounded to odd. */
#include "src/base/wide/internal.h"

#include <float.h>
#include <string.h>

static const uint64_t DOUBLE_INFINITY = UINT64_C(0x7ff0000000000000);
enum { STORED_BITS = DBL_MANT_DIG - 1, SPARE_BITS = LIMB_BITS - DBL_MANT_DIG };

static inline sbi_wide normalize(sbi_fraction f, uint64_t below, int exponent, bool negative)
{
    while (f.limb[TOP] == 0) {
        if ((f.limb[2] | f.limb[1] | f.limb[0] | below) == 0)
            return WIDE_ZERO;
        f = (sbi_fraction){{below, f.limb[0], f.limb[1], f.limb[2]}};
        below = 0;
        exponent -= LIMB_BITS;
    }
    int count = __builtin_clzll(f.limb[TOP]);
    int rest = LIMB_BITS - 1 - count;
#pragma GCC unroll 4
    for (int i = TOP; i > 0; i--)
        f.limb[i] = f.limb[i] << count | f.limb[i - 1] >> 1 >> rest;
    f.limb[0] = f.limb[0] << count | below >> 1 >> rest | (below << count != 0);
    return (sbi_wide){f, exponent - count, negative};
}

sbi_wide sbi_wide_normalize(sbi_fraction fraction, uint64_t below, int exponent, bool negative)
{
    return normalize(fraction, below, exponent, negative);
}

sbi_wide sbi_wide_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    int field = (int)((bits & DOUBLE_INFINITY) >> STORED_BITS);
    uint64_t significand = bits << (SPARE_BITS + 1) >> 1 | (uint64_t)(field != 0) << 63;
    int exponent = DBL_MIN_EXP + (field != 0 ? field - 1 : 0);
    return normalize((sbi_fraction){{0, 0, 0, significand}}, 0, exponent, bits >> 63);
}

/* The leading bit of the significand carries into the exponent field. */
static double pack(uint64_t significand, int exponent, bool negative)
{
    uint64_t bits = ((uint64_t)(exponent - DBL_MIN_EXP) << STORED_BITS) + significand;
    bits |= (uint64_t)negative << 63;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

double sbi_wide_to_double(sbi_wide a)
{
    if (sbi_wide_is_zero(a))
        return 0;
    if (a.exponent > DBL_MAX_EXP)
        return pack(DOUBLE_INFINITY, DBL_MIN_EXP, a.negative);
    int exponent = a.exponent < DBL_MIN_EXP ? DBL_MIN_EXP : a.exponent;
    int dropped = WIDE_BITS - DBL_MANT_DIG + exponent - a.exponent;
    uint64_t below = fraction_shift_right(&a.fraction, dropped);
    uint64_t kept = a.fraction.limb[0];
    bool up = (below | (kept & 1)) > UINT64_C(1) << 63;
    return pack(kept + up, exponent, a.negative);
}

double sbi_wide_to_odd(sbi_wide a)
{
    if (sbi_wide_is_zero(a))
        return 0;
    if (a.exponent > DBL_MAX_EXP)
        return a.negative ? -DBL_MAX : DBL_MAX;
    if (a.exponent < DBL_MIN_EXP)
        return a.negative ? -DBL_MIN : DBL_MIN;
    uint64_t below = fraction_shift_right(&a.fraction, WIDE_BITS - DBL_MANT_DIG);
    return pack(a.fraction.limb[0] | (below != 0), a.exponent, a.negative);
}

sbi_wide sbi_wide_neg(sbi_wide a)
{
    a.negative = !a.negative && !sbi_wide_is_zero(a);
    return a;
}

sbi_wide sbi_wide_abs(sbi_wide a)
{
    a.negative = false;
    return a;
}

sbi_wide sbi_wide_scale(sbi_wide a, int power_of_two)
{
    if (!sbi_wide_is_zero(a))
        a.exponent += power_of_two;
    return a;
}

/* |a| < |b|, neither being zero. */
static inline bool is_smaller(const sbi_wide *a, const sbi_wide *b)
{
    if (a->exponent != b->exponent)
        return a->exponent < b->exponent;
    int i = TOP;
    while (i > 0 && a->fraction.limb[i] == b->fraction.limb[i])
        i--;
    return a->fraction.limb[i] < b->fraction.limb[i];
}

sbi_wide sbi_wide_add(sbi_wide a, sbi_wide b)
{
    if (sbi_wide_is_zero(a))
        return b;
    if (sbi_wide_is_zero(b))
        return a;
    bool swap = is_smaller(&a, &b);
    const sbi_wide *large = swap ? &b : &a;
    const sbi_wide *small = swap ? &a : &b;
    sbi_fraction sum = large->fraction;
    sbi_fraction term = small->fraction;
    uint64_t below = fraction_shift_right(&term, large->exponent - small->exponent);
    if (a.negative != b.negative) {
        fraction_sub(&sum, &term, below != 0);
        return normalize(sum, -below, large->exponent, large->negative);
    }
    uint64_t carry = fraction_add(&sum, &term);
    if (carry) {
        below |= fraction_shift_right(&sum, 1);
        sum.limb[TOP] |= carry << 63;
    }
    sum.limb[0] |= below != 0;
    return (sbi_wide){sum, large->exponent + (int)carry, large->negative};
}

sbi_wide sbi_wide_sub(sbi_wide a, sbi_wide b)
{
    b.negative = !b.negative && !sbi_wide_is_zero(b);
    return sbi_wide_add(a, b);
}

sbi_wide sbi_wide_mul(sbi_wide a, sbi_wide b)
{
    uint64_t product[2 * LIMBS] = {0};
#pragma GCC unroll 4
    for (int i = 0; i < LIMBS; i++) {
        uint64_t carry = 0;
#pragma GCC unroll 4
        for (int j = 0; j < LIMBS; j++) {
            uint128 sum = (uint128)a.fraction.limb[i] * b.fraction.limb[j] + product[i + j] + carry;
            product[i + j] = (uint64_t)sum;
            carry = (uint64_t)(sum >> LIMB_BITS);
        }
        product[i + LIMBS] = carry;
    }
    sbi_fraction high = {{product[4], product[5], product[6], product[7]}};
    uint64_t below = product[3] | ((product[2] | product[1] | product[0]) != 0);
    return normalize(high, below, a.exponent + b.exponent, a.negative != b.negative);
}

sbi_wide sbi_wide_reduce(sbi_wide a, uint32_t *k)
{
    *k = 0;
    if (a.exponent < 0 || sbi_wide_is_zero(a))
        return a;
    if (a.exponent >= WIDE_BITS + 32)
        return WIDE_ZERO;
    /* Bring the binary point up to the top of the fraction; the integer part leaves above. */
    sbi_fraction f = a.fraction;
    uint64_t integer = 0;
    for (int left = a.exponent; left > 0; left -= 32) {
        int count = left < 32 ? left : 32;
        integer = integer << count | f.limb[TOP] >> (LIMB_BITS - count);
        for (int i = TOP; i > 0; i--)
            f.limb[i] = f.limb[i] << count | f.limb[i - 1] >> (LIMB_BITS - count);
        f.limb[0] <<= count;
    }
    bool up = f.limb[TOP] >> 63;
    if (up) {
        sbi_fraction complement = {{0}};
        fraction_sub(&complement, &f, 0);
        f = complement;
        integer++;
    }
    *k = (uint32_t)(a.negative ? -integer : integer);
    return normalize(f, 0, 0, a.negative != up);
}

sbi_wide sbi_wide_pi(void)
{
    return sbi_wide_pi_value;
}

sbi_wide sbi_wide_ln2(void)
{
    return sbi_wide_ln2_value;
}
