#include "src/reduce/exact.h"

#define LANES_DEPTH 1
#include "kernels/reduce/parts.h"

enum {
    LEAST_EXPONENT = -1074, /* of a double's last bit */
    UNIT_BIT = SBI_UNIT_LIMB * SBI_LIMB_BITS,
    MOST_PENDING = 2040 /* an addition moves a limb by at most 2^52 */
};

static const int64_t DIGIT_MASK = (INT64_C(1) << SBI_LIMB_BITS) - 1;

/* Brings limbs [low, high) into use. */
static void cover(sbi_exact *sum, int low, int high)
{
    if (sum->low == sum->high)
        sum->low = sum->high = low;
    while (sum->low > low)
        sum->limbs[--sum->low] = 0;
    while (sum->high < high)
        sum->limbs[sum->high++] = 0;
}

/* Afterwards every limb is a digit, except that the last keeps the sign. */
static void propagate_carries(sbi_exact *sum)
{
    int64_t carry = 0;
    for (int i = sum->low; i < sum->high; i++) {
        carry += sum->limbs[i];
        sum->limbs[i] = carry & DIGIT_MASK;
        carry >>= SBI_LIMB_BITS;
    }
    if (carry == -1)
        sum->limbs[sum->high - 1] -= DIGIT_MASK + 1;
    else if (carry != 0)
        sum->limbs[sum->high++] = carry;
    sum->pending = 1;
}

/* Makes room for some additions, to limbs [low, high). */
static void reserve(sbi_exact *sum, size_t additions, int low, int high)
{
    if (sum->pending + (int)additions > MOST_PENDING)
        propagate_carries(sum);
    sum->pending += (int)additions;
    cover(sum, low, high);
}

static int limb_of(int exponent)
{
    return (exponent + UNIT_BIT) / SBI_LIMB_BITS;
}

/* Two stores merged into one would stall the next load that overlaps half of it. */
SBI_INLINE void add_to_limb(int64_t *limb, int64_t amount)
{
    *limb += amount;
    __asm__("" : : : "memory");
}

/* Adds m * 2^exponent, for |m| < 2^53, to two limbs. */
SBI_INLINE void deposit(sbi_exact *sum, int64_t m, int exponent)
{
    size_t bit = (unsigned)(exponent + UNIT_BIT);
    int64_t *limbs = sum->limbs + bit / SBI_LIMB_BITS;
    add_to_limb(limbs, (uint32_t)((uint32_t)m << bit % SBI_LIMB_BITS));
    add_to_limb(limbs + 1, m >> (SBI_LIMB_BITS - bit % SBI_LIMB_BITS));
}

void sbi_exact_add(sbi_exact *sum, double x)
{
    if (!isfinite(x)) {
        sum->infinities |= sbi_infinities_of(x);
    } else if (x != 0) {
        uint64_t exponent;
        int64_t m = (int64_t)take_apart(x, &exponent);
        reserve(sum, 1, limb_of((int)exponent), limb_of((int)exponent) + 2);
        deposit(sum, m, (int)exponent);
    }
}

void sbi_exact_add_values(sbi_exact *sum, size_t n, const sbi_parts *x)
{
    reserve(sum, n, limb_of(LEAST_EXPONENT), limb_of(DBL_MAX_EXP) + 1);
    for (size_t i = 0; i < n; i++)
        deposit(sum, (int64_t)x->m[i], (int)x->exponent[i]);
}

void sbi_exact_add_products(sbi_exact *sum, size_t n, const sbi_parts *x, const sbi_parts *y)
{
    reserve(sum, n, limb_of(2 * LEAST_EXPONENT), limb_of(2 * DBL_MAX_EXP) + 1);
    for (size_t i = 0; i < n; i++) {
        /* The product has 106 bits: an unsigned low word, and a signed high one. */
        size_t bit = x->exponent[i] + y->exponent[i] + UNIT_BIT;
        int64_t *limbs = sum->limbs + bit / SBI_LIMB_BITS;
        unsigned shift = bit % SBI_LIMB_BITS;
        __int128 product = (__int128)(int64_t)x->m[i] * (int64_t)y->m[i];
        uint64_t low = (uint64_t)product;
        int64_t high = (int64_t)(product >> 64);
        uint64_t middle = low >> (SBI_LIMB_BITS - shift);
        add_to_limb(limbs, (uint32_t)(low << shift));
        add_to_limb(limbs + 1, (uint32_t)middle);
        add_to_limb(limbs + 2,
                    (int64_t)(middle >> SBI_LIMB_BITS) + (uint32_t)((uint64_t)high << shift));
        add_to_limb(limbs + 3, high >> (SBI_LIMB_BITS - shift));
    }
}

/* Writes the digits of sign * sum, and returns false if that is negative. */
static bool read_signed(const sbi_exact *sum, int64_t sign, sbi_digits *value)
{
    int64_t carry = 0;
    for (int i = sum->low; i < sum->high; i++) {
        carry += sign * sum->limbs[i];
        value->digits[i] = (uint32_t)carry;
        carry >>= SBI_LIMB_BITS;
    }
    value->digits[sum->high] = (uint32_t)carry;
    return carry >= 0;
}

void sbi_exact_read(const sbi_exact *sum, sbi_digits *value)
{
    value->infinities = sum->infinities;
    value->negative = sum->infinities == 0 && !read_signed(sum, 1, value);
    if (value->negative)
        read_signed(sum, -1, value);
    int low = sum->low;
    int high = sum->infinities == 0 ? sum->high + 1 : low;
    while (low < high && value->digits[high - 1] == 0)
        high--;
    while (low < high && value->digits[low] == 0)
        low++;
    value->low = low < high ? low : 0;
    value->high = low < high ? high : 0;
}

void sbi_exact_add_digits(sbi_exact *sum, const sbi_digits *value)
{
    sum->infinities |= value->infinities;
    if (value->low == value->high)
        return;
    reserve(sum, 1, value->low, value->high);
    for (int i = value->low; i < value->high; i++)
        sum->limbs[i] += value->negative ? -(int64_t)value->digits[i] : value->digits[i];
}

void sbi_exact_merge(sbi_exact *sum, const sbi_exact *other)
{
    sbi_digits value;
    sbi_exact_read(other, &value);
    sbi_exact_add_digits(sum, &value);
}

void sbi_exact_add_multiple(sbi_exact *sum, const sbi_digits *a, const sbi_digits *b, bool subtract)
{
    if (a->low == a->high || b->low == b->high)
        return;
    /* Each limb takes fewer than 2^9 digits, which is less than one addition. */
    reserve(sum, 1, a->low + b->low - SBI_UNIT_LIMB, a->high + b->high - SBI_UNIT_LIMB);
    int64_t sign = (a->negative != b->negative) != subtract ? -1 : 1;
    for (int i = a->low; i < a->high; i++) {
        for (int j = b->low; j < b->high; j++) {
            uint64_t product = (uint64_t)a->digits[i] * b->digits[j];
            int64_t *limbs = sum->limbs + (i + j - SBI_UNIT_LIMB);
            limbs[0] += sign * (uint32_t)product;
            limbs[1] += sign * (int64_t)(product >> SBI_LIMB_BITS);
        }
    }
}
