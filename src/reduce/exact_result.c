/* From exact sums to a correctly rounded result.
 *
 * A floor survives integer division and square roots: floor(floor(a) / b) = floor(a / b), and so
 * on. The leading bits of a sum, with a note of whether any were lost, therefore round like the
 * whole. 256 of them leave 139 after both divisions of a variance, and a root needs 110. */
#include <math.h>

#include "src/base/formats.h"
#include "src/reduce/exact.h"

typedef unsigned __int128 uint128;

enum { WORDS = 4 };

/* A positive number: the words, least first, times 2^exponent; a little more if inexact. */
typedef struct {
    uint64_t words[WORDS];
    int exponent;
    bool inexact;
} leading;

static uint64_t digit_at(const sbi_digits *value, int i)
{
    return i >= value->low ? value->digits[i] : 0;
}

/* Shifts up until the top bit is set. An inexact number's last bits are then unknown, but they lie
 * below all that is read. */
static void shift_to_top(leading *x)
{
    while (x->words[WORDS - 1] == 0) {
        memmove(x->words + 1, x->words, (WORDS - 1) * sizeof *x->words);
        x->words[0] = 0;
        x->exponent -= 64;
    }
    int shift = __builtin_clzll(x->words[WORDS - 1]);
    for (int i = WORDS - 1; i >= 0; i--)
        x->words[i] = x->words[i] << shift | (i > 0 ? x->words[i - 1] >> 1 >> (63 - shift) : 0);
    x->exponent -= shift;
}

static leading leading_of(const sbi_digits *value)
{
    int first = value->high - 2 * WORDS;
    leading x = {.exponent = (first - SBI_UNIT_LIMB) * SBI_LIMB_BITS};
    for (int i = 0; i < WORDS; i++)
        x.words[i] = digit_at(value, first + 2 * i + 1) << 32 | digit_at(value, first + 2 * i);

    /* One more digit fills the gap that the top digit's leading zeros leave. */
    int gap = __builtin_clz(value->digits[value->high - 1]);
    uint64_t next = digit_at(value, first - 1) << gap;
    shift_to_top(&x);
    x.words[0] |= next >> 32;
    x.inexact = (uint32_t)next != 0 || value->low < first - 1;
    return x;
}

static void divide_by(leading *x, uint64_t divisor)
{
    uint64_t remainder = 0;
    for (int i = WORDS - 1; i >= 0; i--) {
        uint128 dividend = (uint128)remainder << 64 | x->words[i];
        x->words[i] = (uint64_t)(dividend / divisor);
        remainder = (uint64_t)dividend - x->words[i] * divisor;
    }
    x->inexact |= remainder != 0;
}

static void divide_by_double(leading *x, double divisor)
{
    int exponent;
    divide_by(x, (uint64_t)(frexp(divisor, &exponent) * 0x1p53));
    x->exponent -= exponent - DBL_MANT_DIG;
}

/* Leaves 61 or 62 bits of the root. */
static void take_root(leading *x)
{
    shift_to_top(x);
    int dropped = 6 + (x->exponent & 1);
    uint128 top = (uint128)x->words[3] << 64 | x->words[2];
    uint128 square = top >> dropped;
    bool inexact = x->inexact || square << dropped != top || (x->words[1] | x->words[0]) != 0;

    /* A Newton step from 52 good bits lands on the floor of the root, or one above. */
    uint64_t root = (uint64_t)sqrt((double)square);
    root = (root + (uint64_t)(square / root)) / 2;
    root -= (uint128)root * root > square;
    *x = (leading){.words = {root},
                   .exponent = (x->exponent + 128 + dropped) / 2,
                   .inexact = inexact || (uint128)root * root != square};
}

static double power_of_two(int exponent)
{
    return sbi_f64_of_bits((uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1));
}

static double round_leading(leading x, const sbi_format *format)
{
    shift_to_top(&x);
    int top = x.exponent + 64 * WORDS - 1;
    int last =
        (top > format->least_exponent ? top : format->least_exponent) + 1 - format->precision;
    int kept = top - last + 1;
    if (top >= DBL_MAX_EXP)
        return (double)INFINITY;
    if (kept < 0)
        return 0;

    bool sticky = x.inexact || (x.words[2] | x.words[1] | x.words[0]) != 0;
    uint128 scaled = (uint128)(x.words[3] | sticky) << kept;
    uint64_t odd = (uint64_t)(scaled >> 64) & 1;
    uint64_t rounded = (uint64_t)((scaled + INT64_MAX + odd) >> 64);
    return (double)rounded * power_of_two(last / 2) * power_of_two(last - last / 2);
}

/* count * squares - sum^2, which is count^2 times the population variance. */
static void read_scatter(uint64_t count, const sbi_exact *sum, const sbi_exact *squares,
                         sbi_digits *value)
{
    sbi_digits other;
    sbi_exact_read(sum, value);
    sbi_exact_read(squares, &other);
    sbi_exact scatter;
    sbi_exact_clear(&scatter);
    if ((value->infinities | other.infinities) != 0)
        scatter.infinities = SBI_NOT_A_NUMBER;
    sbi_exact_add_multiple(&scatter, value, value, true);

    value->low = SBI_UNIT_LIMB;
    value->high = SBI_UNIT_LIMB + 2;
    value->negative = false;
    value->digits[SBI_UNIT_LIMB] = (uint32_t)count;
    value->digits[SBI_UNIT_LIMB + 1] = (uint32_t)(count >> SBI_LIMB_BITS);
    sbi_exact_add_multiple(&scatter, value, &other, false);
    sbi_exact_read(&scatter, value);
}

double sbi_exact_result(const sbi_goal *goal, const sbi_exact *sum, const sbi_exact *squares)
{
    const double nan = sbi_f64_of_bits(SBI_NAN_F64);
    bool divided = goal->divided || goal->variance;
    double divisor = goal->variance ? sbi_variance_divisor(goal) : 1;
    sbi_digits value;
    if (goal->variance)
        read_scatter(goal->count, sum, squares, &value);
    else
        sbi_exact_read(sum, &value);

    if (value.infinities == SBI_NOT_A_NUMBER || isnan(divisor) || (divided && goal->count == 0))
        return nan;
    /* No data give these, but a made-up saved form can. */
    if (value.negative && (goal->variance || goal->rooted))
        return nan;
    if (value.infinities != 0)
        return value.infinities == SBI_PLUS_INFINITY ? (double)INFINITY : -(double)INFINITY;
    if (value.low == value.high)
        return divisor == 0 ? nan : 0;
    if (divisor == 0)
        return (double)INFINITY;

    leading x = leading_of(&value);
    if (divided)
        divide_by(&x, goal->count);
    if (goal->variance)
        divide_by_double(&x, divisor);
    if (goal->rooted)
        take_root(&x);
    double magnitude = round_leading(x, goal->format);
    return value.negative ? -magnitude : magnitude;
}
