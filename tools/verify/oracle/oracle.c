#include "functions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORD_BITS = 64,
    MEASURE_BITS = 256,
    MAX_BITS = 1 << 16,
    FAR_EXPONENT = 1 << 20 /* numbers beyond 2^+-this are zero or infinite in every type */
};

void oracle_set(mpfr_ptr x, sb_type type, uint64_t bits)
{
    mpfr_set_d(x, element_to_double(type, bits), MPFR_RNDN);
}

/* The exponent of the last place of x, which is finite, in this format. */
static mpfr_exp_t last_place(element_format f, mpfr_srcptr x)
{
    bool subnormal = mpfr_zero_p(x) || mpfr_get_exp(x) - 1 < 1 - f.bias;
    return (subnormal ? 1 - f.bias : mpfr_get_exp(x) - 1) - f.fraction_bits;
}

static bool overflows(element_format f, mpfr_srcptr x)
{
    return mpfr_inf_p(x) || (mpfr_regular_p(x) && mpfr_get_exp(x) - 1 > f.bias);
}

uint64_t oracle_round(sb_type type, mpfr_srcptr x)
{
    element_format f = element_format_of(type);
    if (mpfr_nan_p(x))
        return f.nan;
    uint64_t sign = mpfr_signbit(x) ? f.sign : 0;
    if (overflows(f, x))
        return sign | f.infinity;

    mpfr_exp_t place = last_place(f, x);
    mpfr_t scaled;
    mpfr_init2(scaled, mpfr_get_prec(x));
    mpfr_abs(scaled, x, MPFR_RNDN);
    mpfr_mul_2si(scaled, scaled, -place, MPFR_RNDN);
    uint64_t units = mpfr_get_uj(scaled, MPFR_RNDN);
    mpfr_clear(scaled);
    /* The hidden bit, and a carry out of the significand, each add one to the exponent field. */
    uint64_t binade = (uint64_t)(place + f.fraction_bits + f.bias - 1);
    return sign | ((binade << f.fraction_bits) + units);
}

static int truncated(const oracle_function *f, mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b)
{
    return f->unary ? f->unary(y, a, MPFR_RNDZ) : f->binary(y, a, b, MPFR_RNDZ);
}

static void enclose(const oracle_function *f, mpfr_ptr low, mpfr_ptr high, mpfr_prec_t precision,
                    mpfr_srcptr a, mpfr_srcptr b)
{
    if (precision > MAX_BITS) {
        (void)fprintf(stderr, "oracle: %s(%a) is still open at %d bits\n", f->name,
                      mpfr_get_d(a, MPFR_RNDN), MAX_BITS);
        abort();
    }
    mpfr_set_prec(low, precision);
    mpfr_set_prec(high, precision);
    f->bound(low, a, b, MPFR_RNDD);
    f->bound(high, a, b, MPFR_RNDU);
}

/* Ziv's loop: rounding is monotonic, so bounds that round alike decide the result. */
static uint64_t round_enclosed(const oracle_function *f, sb_type type, mpfr_srcptr a, mpfr_srcptr b)
{
    mpfr_t low;
    mpfr_t high;
    mpfr_inits2(WORD_BITS, low, high, (mpfr_ptr)0);
    mpfr_prec_t precision = element_format_of(type).fraction_bits + 25;
    uint64_t result;
    do {
        enclose(f, low, high, precision, a, b);
        result = oracle_round(type, low);
        precision *= 2;
    } while (result != oracle_round(type, high));
    mpfr_clears(low, high, (mpfr_ptr)0);
    return result;
}

uint64_t oracle_result(const oracle_function *f, sb_type input, sb_type output, uint64_t a,
                       uint64_t b)
{
    MPFR_DECL_INIT(first, 53);
    MPFR_DECL_INIT(second, 53);
    oracle_set(first, input, a);
    oracle_set(second, input, b);
    if (f->bound)
        return round_enclosed(f, output, first, second);

    /* Rounding to odd with two spare bits or more, and then to nearest, rounds once. */
    mpfr_t y;
    mpfr_init2(y, element_format_of(output).fraction_bits + 3);
    bool inexact = truncated(f, y, first, second) != 0;
    if (inexact && mpfr_regular_p(y) && mpfr_min_prec(y) < mpfr_get_prec(y))
        (mpfr_signbit(y) ? mpfr_nextbelow : mpfr_nextabove)(y);
    uint64_t result = oracle_round(output, y);
    mpfr_clear(y);
    return result;
}

static bool is_negligible(mpfr_srcptr x)
{
    return mpfr_zero_p(x) || (mpfr_regular_p(x) && mpfr_get_exp(x) < -FAR_EXPONENT);
}

static bool agree(mpfr_srcptr low, mpfr_srcptr high, mpfr_prec_t bits)
{
    if (mpfr_nan_p(low) || mpfr_equal_p(low, high) || (is_negligible(low) && is_negligible(high)))
        return true;
    MPFR_DECL_INIT(width, WORD_BITS);
    mpfr_sub(width, high, low, MPFR_RNDU);
    mpfr_mul_2si(width, width, bits, MPFR_RNDU);
    return mpfr_cmpabs(width, low) < 0;
}

void oracle_value(const oracle_function *f, mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b)
{
    if (!f->bound) {
        truncated(f, y, a, b);
        return;
    }
    mpfr_t low;
    mpfr_t high;
    mpfr_inits2(WORD_BITS, low, high, (mpfr_ptr)0);
    mpfr_prec_t precision = mpfr_get_prec(y) + 32;
    do {
        enclose(f, low, high, precision, a, b);
        precision *= 2;
    } while (!agree(low, high, mpfr_get_prec(y)));
    mpfr_set(y, mpfr_signbit(low) ? high : low, MPFR_RNDZ);
    mpfr_clears(low, high, (mpfr_ptr)0);
}

static void value_at_patterns(const oracle_function *f, mpfr_ptr y, sb_type type, uint64_t a,
                              uint64_t b)
{
    MPFR_DECL_INIT(first, 53);
    MPFR_DECL_INIT(second, 53);
    oracle_set(first, type, a);
    oracle_set(second, type, b);
    oracle_value(f, y, first, second);
}

double oracle_ulp_error(const oracle_function *f, sb_type type, uint64_t a, uint64_t b,
                        uint64_t result)
{
    element_format form = element_format_of(type);
    MPFR_DECL_INIT(truth, 96);
    MPFR_DECL_INIT(error, 96);
    value_at_patterns(f, truth, type, a, b);
    oracle_set(error, type, result);
    if (mpfr_unordered_p(truth, error))
        return mpfr_nan_p(truth) && mpfr_nan_p(error) ? 0 : INFINITY;
    if (overflows(form, truth) && oracle_round(type, truth) == result)
        return 0;
    if (mpfr_inf_p(truth))
        return INFINITY;
    if (mpfr_inf_p(error))
        mpfr_set_si_2exp(error, mpfr_sgn(error), form.bias + 1, MPFR_RNDN);
    mpfr_sub(error, error, truth, MPFR_RNDN);
    mpfr_exp_t place =
        overflows(form, truth) ? form.bias - form.fraction_bits : last_place(form, truth);
    mpfr_mul_2si(error, error, -place, MPFR_RNDN);
    return fabs(mpfr_get_d(error, MPFR_RNDN));
}

double oracle_hardness(const oracle_function *f, sb_type type, uint64_t a, uint64_t b)
{
    element_format form = element_format_of(type);
    MPFR_DECL_INIT(y, MEASURE_BITS);
    value_at_patterns(f, y, type, a, b);
    if (!mpfr_regular_p(y) || overflows(form, y))
        return 0;
    mpfr_abs(y, y, MPFR_RNDN);
    mpfr_mul_2si(y, y, -last_place(form, y), MPFR_RNDN);
    mpfr_frac(y, y, MPFR_RNDN);
    mpfr_sub_d(y, y, 0.5, MPFR_RNDN);
    return mpfr_zero_p(y) ? 0 : -log2(fabs(mpfr_get_d(y, MPFR_RNDN)));
}
