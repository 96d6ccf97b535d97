/* alpha (x . y) + beta c, rounded once. With three factors a term, this sum needs a longer
 * accumulator than a dot's. */
#include "src/base/formats.h"
#include "src/reduce/plan.h"

/* So many more limbs at each end hold any double's multiples. */
enum { MARGIN = 36, UNIT = SBI_UNIT_LIMB + MARGIN, LIMBS = SBI_LIMBS + 2 * MARGIN };

static void digits_of(double x, sbi_digits *value)
{
    sbi_exact sum;
    sbi_exact_clear(&sum);
    sbi_exact_add(&sum, x);
    sbi_exact_read(&sum, value);
}

static void add_product(int64_t *limbs, double factor, const sbi_digits *b)
{
    sbi_digits a;
    digits_of(factor, &a);
    int64_t sign = a.negative == b->negative ? 1 : -1;
    for (int i = a.low; i < a.high; i++) {
        for (int j = b->low; j < b->high; j++) {
            uint64_t product = (uint64_t)a.digits[i] * b->digits[j];
            int at = i + j - 2 * SBI_UNIT_LIMB + UNIT;
            limbs[at] += sign * (int64_t)(uint32_t)product;
            limbs[at + 1] += sign * (int64_t)(product >> SBI_LIMB_BITS);
        }
    }
}

/* The digits of sign times the sum. False if that is negative. */
static bool carry(const int64_t *limbs, int64_t sign, uint32_t *digits)
{
    int64_t carried = 0;
    for (int i = 0; i < LIMBS; i++) {
        carried += sign * limbs[i];
        digits[i] = (uint32_t)carried;
        carried >>= SBI_LIMB_BITS;
    }
    return carried == 0;
}

/* What lies outside a dot's range is far outside a double's, so only its presence counts. */
static void shorten(const int64_t *limbs, sbi_exact *sum)
{
    uint32_t digits[LIMBS];
    sbi_digits value = {.high = SBI_LIMBS - 2, .negative = !carry(limbs, 1, digits)};
    if (value.negative)
        (void)carry(limbs, -1, digits);
    for (int i = 0; i < LIMBS; i++) {
        int at = i < MARGIN ? 0 : i - MARGIN < value.high ? i - MARGIN : value.high - 1;
        value.digits[at] |= digits[i];
    }
    sbi_exact_clear(sum);
    sbi_exact_add_digits(sum, &value);
}

/* A finite number of the same sign, or the infinity or NaN. */
static double stand_in(const sbi_digits *value)
{
    static const double specials[] = {0, INFINITY, -INFINITY, NAN};
    return value->low == value->high ? specials[value->infinities] : value->negative ? -1 : 1;
}

double sbi_scaled_dot(size_t variant, size_t n, sbi_view x, sbi_view y, double alpha, double beta,
                      double c)
{
    const sbi_call alone = sbi_call_of(NULL, variant);
    const sbi_goal goal = sbi_goal_of(SB_DOT, (int)x.type, n, 0);
    sbi_exact sum;
    sbi_exact_clear(&sum);
    if (n > 0)
        sbi_add_line(&alone, &(sbi_lines){n, 1, x, y}, SBI_PRODUCTS, &sum, NULL);
    if (alpha == 1 && beta == 0)
        return sbi_exact_result(&goal, &sum, NULL);

    sbi_digits value;
    sbi_exact_read(&sum, &value);
    double special = alpha * stand_in(&value) + (isfinite(beta) && isfinite(c) ? 0 : beta * c);
    if (!isfinite(special))
        return isnan(special) ? sbi_f64_of_bits(SBI_NAN_F64) : special;
    int64_t limbs[LIMBS] = {0};
    add_product(limbs, alpha, &value);
    digits_of(c, &value);
    add_product(limbs, beta, &value);
    shorten(limbs, &sum);
    return sbi_exact_result(&goal, &sum, NULL);
}
