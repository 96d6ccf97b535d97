#include "cases.h"

#include "doubles.h"
#include "tools/common/inputs.h"

#include <math.h>

enum { EXTRA_SPECIALS = 16, SPECIALS = INPUT_SPECIALS + EXTRA_SPECIALS };

static int precision_of(sb_type type)
{
    return element_format_of(type).fraction_bits + 1;
}

/* The least subnormal is 2^this. */
static int least_exponent(sb_type type)
{
    return 2 - element_format_of(type).bias - precision_of(type);
}

static int between(rng *r, int low, int high)
{
    return low + (int)rng_below(r, (uint64_t)high - (uint64_t)low + 1);
}

static double fraction(rng *r)
{
    return (double)(int64_t)(rng_next(r) >> 11) * 0x1p-53;
}

static double any_sign(rng *r, double value)
{
    return rng_next(r) & 1 ? -value : value;
}

static operands pair(sb_type type, double a, double b)
{
    return (operands){element_from_double(type, a), element_from_double(type, b)};
}

static operands any_order(rng *r, operands in)
{
    return rng_next(r) & 1 ? in : (operands){in.b, in.a};
}

static uint64_t any_reach(rng *r, int least_bits, int most_bits)
{
    return UINT64_C(1) << between(r, least_bits, most_bits);
}

/* A pattern at most `reach` away. */
static uint64_t nearby(rng *r, sb_type type, uint64_t bits, uint64_t reach)
{
    uint64_t sign = element_format_of(type).sign;
    return (bits - reach + rng_below(r, 2 * reach + 1)) & (sign | (sign - 1));
}

/* A power of two that puts an integer of `bits` bits anywhere in range; often among subnormals. */
static int any_scale(rng *r, sb_type type, int bits)
{
    int least = least_exponent(type);
    if (rng_below(r, 4) == 0)
        return between(r, least - bits, least + 1);
    return between(r, least, element_format_of(type).bias + 1 - bits);
}

static uint64_t special_value(sb_type type, uint64_t index)
{
    if (index < INPUT_SPECIALS)
        return input_special(type, index);
    double all_even = ldexp(1, precision_of(type));
    const double extras[EXTRA_SPECIALS / 2] = {
        0.25, 1.0 / 3, 2.5, 4, 9, all_even / 2 - 0.5, all_even - 1, all_even,
    };
    double value = extras[(index - INPUT_SPECIALS) / 2];
    return element_from_double(type, index % 2 ? -value : value);
}

uint64_t case_special_count(const sb_kernel *kernel)
{
    return kernel->arity == 2 ? SPECIALS * SPECIALS : SPECIALS;
}

operands case_special(const sb_kernel *kernel, uint64_t index)
{
    return (operands){special_value(kernel->input_type, index % SPECIALS),
                      special_value(kernel->input_type, index / SPECIALS)};
}

/* (m^root)^(n / root) = m^n, scaled. With m odd and m^n one bit too long, that is a midpoint. */
static operands exact_power(rng *r, sb_type type)
{
    int precision = precision_of(type);
    if (rng_below(r, 8) == 0) { /* powers of two, down to the tie below the least subnormal */
        int exponent = between(r, 1, 16) * (rng_next(r) & 1 ? 1 : -1);
        int result = any_scale(r, type, 1);
        return pair(type, any_sign(r, ldexp(1, exponent)), (double)result / exponent);
    }
    int root = 1 << between(r, 0, 2);
    int n = rng_next(r) & 1 ? between(r, 1, 3) : between(r, 2, precision * 2 / 3);
    double bits = fmin((precision + 1.0) / n, (double)precision / root);
    double m = (double)((uint64_t)exp2(bits - fraction(r) / n) | 1);
    int scale = any_scale(r, type, (int)(bits * n)) / n;
    double x = ldexp(pow(m, root), scale * root);
    return pair(type, root == 1 ? any_sign(r, x) : x, (double)n / root);
}

/* Pythagorean triples whose hypotenuse is exact or a midpoint, and near-ties from a short leg. */
static operands exact_hypotenuse(rng *r, sb_type type)
{
    int precision = precision_of(type);
    double a;
    double b;
    if (rng_below(r, 4) == 0) { /* a^2 + b^2 is close to (a + k + 1/2)^2 */
        a = floor(ldexp(1 + fraction(r), precision - 1));
        double excess = between(r, 0, 3) + 0.5;
        b = sqrt(excess * (2 * a + excess));
    } else { /* a multiple of (u^2 - v^2, 2uv, u^2 + v^2); thrice one can tie in either direction */
        int multiple = rng_next(r) & 1 ? 3 : 1;
        double radius = exp2((precision + 1 - 2 * fraction(r)) / 2) / sqrt(multiple);
        double angle = fraction(r) * atan(1);
        double u = floor(radius * cos(angle));
        double v = floor(radius * sin(angle));
        a = multiple * (u * u - v * v);
        b = multiple * 2 * u * v;
    }
    int scale = any_scale(r, type, precision + 1);
    return any_order(r, pair(type, any_sign(r, ldexp(a, scale)), any_sign(r, ldexp(b, scale))));
}

/* atan2(y, x) lies just inside y / x, which can be a tie among the subnormals; and small ratios. */
static operands tiny_angle(rng *r, sb_type type)
{
    int precision = precision_of(type);
    double odd = (double)(rng_next(r) >> (64 - between(r, 1, precision)) | 1);
    int scale = between(r, 1, element_format_of(type).bias - 4);
    double factor = rng_next(r) & 1 ? 1 : between(r, 1, 7);
    int ratio = rng_next(r) & 1 ? least_exponent(type) - 1 : -between(r, precision, 3 * precision);
    return pair(type, any_sign(r, ldexp(odd * factor, ratio + scale)),
                ldexp(rng_below(r, 8) == 0 ? -factor : factor, scale));
}

/* exp(a) + exp(b) is as close to 1 as the type allows, so that nearly every bit cancels. */
static operands cancelling_sum(rng *r, sb_type type)
{
    int depth = rng_next(r) & 1 ? 4 : -least_exponent(type);
    uint64_t b = element_from_double(type, -log(2) * (1 + depth * fraction(r)));
    uint64_t a = element_from_double(type, log1p(-exp(element_to_double(type, b))));
    return any_order(r, (operands){nearby(r, type, a, 1), b});
}

/* (1 + m u)^3 = 1 + 3 m u + 3 m^2 u^2 + ..., with u = 2^-53. For an odd m that is the cube of a
 * midpoint, and nearly a double if 3 m^2 u is nearly odd too. */
static operands near_cube(rng *r)
{
    double odd = 2 * between(r, 0, 500) + 1;
    double m = (double)((uint64_t)sqrt(odd * 0x1p53 / 3) | 1);
    double x = ldexp(1 + (3 * m + odd) * 0x1p-53, 3 * between(r, -340, 340));
    return pair(SB_F64, any_sign(r, x), 0);
}

/* The midpoint after some output value, or a value that differs from it in one lower bit. */
static operands narrowing_tie(rng *r, sb_type from, sb_type to)
{
    element_format output = element_format_of(to);
    uint64_t below = rng_below(r, output.infinity);
    if (rng_below(r, 16) == 0)
        below = rng_next(r) & 1 ? rng_below(r, 4) : output.infinity - 1;
    double low = element_to_double(to, below);
    double gap = below + 1 < output.infinity ? element_to_double(to, below + 1) - low
                                             : low - element_to_double(to, below - 1);
    uint64_t tie = element_from_double(from, any_sign(r, low + gap / 2));
    uint64_t bit = UINT64_C(1) << between(r, 0, precision_of(from) - precision_of(to) - 2);
    return (operands){tie + (uint64_t)between(r, -1, 1) * bit, 0};
}

static bool is(const sb_kernel *kernel, const char *function)
{
    return strcmp(kernel->function, function) == 0;
}

/* Null unless this is an f64 function of one argument. */
static const double_function *unary_double(const sb_kernel *kernel)
{
    bool is_one = kernel->arity == 1 && kernel->input_type == SB_F64;
    return is_one ? double_function_find(kernel->function) : NULL;
}

operands case_constructed(const sb_kernel *kernel, uint64_t index)
{
    rng r = {rng_mix(~index)};
    sb_type type = kernel->input_type;
    if (is(kernel, "pow"))
        return exact_power(&r, type);
    if (is(kernel, "hypot"))
        return exact_hypotenuse(&r, type);
    if (is(kernel, "atan2"))
        return tiny_angle(&r, type);
    if (is(kernel, "logaddexp"))
        return cancelling_sum(&r, type);
    if (sb_type_size(kernel->output_type) < sb_type_size(type))
        return narrowing_tie(&r, type, kernel->output_type);
    if (index < BESIDE_EDGES && unary_double(kernel))
        return (operands){double_beside_edge(unary_double(kernel), index), 0};
    if (is(kernel, "cbrt") && type == SB_F64)
        return near_cube(&r);
    return case_seeded(kernel, ~index);
}

/* A base of any size or close to 1, and a power that puts the result anywhere in range. */
static operands power_in_range(rng *r, sb_type type)
{
    uint64_t base = input_pattern(r, type) & ~element_format_of(type).sign;
    if (rng_next(r) & 1)
        base = nearby(r, type, element_from_double(type, 1), any_reach(r, 1, precision_of(type)));
    double result = any_sign(r, fraction(r) * (2 - least_exponent(type)));
    double power = result / log2(element_to_double(type, base));
    return (operands){base, element_from_double(type, power)};
}

operands case_seeded(const sb_kernel *kernel, uint64_t index)
{
    rng r = {rng_mix(index)};
    sb_type type = kernel->input_type;
    operands in = {0, 0};
    if (kernel->arity == 1) {
        const double_function *f = unary_double(kernel);
        in.a = f ? element_from_double(type, double_seeded(f, &r)) : input_any(&r, type);
        return in;
    }
    bool power = is(kernel, "pow");
    switch (index % 4) {
    case 0:
        in.a = input_pattern(&r, type);
        in.b = power && index % 8 ? element_from_double(type, between(&r, -12, 12))
                                  : input_pattern(&r, type);
        return in;
    case 1:
        in.a = input_uniform(&r, type, power ? 0 : -10, 10);
        in.b = input_uniform(&r, type, -10, 10);
        return in;
    case 2:
        in.a = input_scaled(&r, type, 12);
        in.b = input_scaled(&r, type, power ? 4 : 12);
        return power ? (operands){in.a & ~element_format_of(type).sign, in.b} : in;
    default:
        if (power)
            return power_in_range(&r, type);
        in.a = input_pattern(&r, type);
        in.b = nearby(&r, type, in.a, any_reach(&r, 0, precision_of(type) + 3));
        return in;
    }
}

operands case_at(const sb_kernel *kernel, uint64_t constructed, uint64_t index)
{
    uint64_t specials = case_special_count(kernel);
    if (index < specials)
        return case_special(kernel, index);
    index -= specials;
    return index < constructed ? case_constructed(kernel, index)
                               : case_seeded(kernel, index - constructed);
}
