/* Lane unit: exact sums.
 *
 * A batch of terms is written out as doubles. Each pass then slices some 40 leading bits off all of
 * them, on a grid where the slices add up exactly, and gives the long accumulator that one total.
 * Most data are gone after a pass or two. Terms that span too many go to it one by one. */
#define LANES_DEPTH 2
#include "kernels/reduce/parts.h"
#include "kernels/reduce/survey.h"

#include "src/base/lanes/across.h"
#include "src/base/lanes/spans.h"
#include "src/reduce/loops.h"

enum { BATCH = SBI_EXACT_BATCH, BITS_PER_PASS = 42 };

/* Below this, the error of a product may not be a double. */
static const double LEAST_SPLIT_PRODUCT = 0x1p-960;
static const double LARGEST_TOTAL = 0x1p1020;

/* The most passes that are quicker than adding terms one by one. */
SBI_INLINE int passes_worth_making(void)
{
    return 2 + (int)LANES * 3 / 4;
}

SBI_INLINE int exponent_of(double x)
{
    return (int)(sbi_bits_of_f64(x) >> (DBL_MANT_DIG - 1));
}

SBI_INLINE void widen_typed(sb_type type, size_t n, const char *x, double *values)
{
    FOR_EACH_SPAN(s, n, { store(values + s.at, load_as_f64(type, x, s)); });
}

static void widen_row(sb_type type, size_t n, const void *x, double *values)
{
    if (type == SB_F64)
        widen_typed(SB_F64, n, (const char *)x, values);
    else if (type == SB_F32)
        widen_typed(SB_F32, n, (const char *)x, values);
    else
        widen_typed(type, n, (const char *)x, values);
}

/* Adds n terms, which are padded with zeros to whole vectors, and overwrites them. Returns false,
 * having done nothing, if that would take too many passes or they are not finite. */
static bool add_by_slices(sbi_exact *sum, size_t n, double *terms)
{
    vf64 magnitudes = splat(0.0);
    vf64 least = splat((double)INFINITY);
    for (size_t i = 0; i < n; i += LANES) {
        magnitudes = add(magnitudes, absolute(load(terms + i)));
        least = least_nonzero_f64(load(terms + i), least);
    }
    double magnitude = lane_total(magnitudes);
    int span = exponent_of(magnitude) - exponent_of(least_lane(least)) + DBL_MANT_DIG;
    if (!(magnitude < LARGEST_TOTAL) || span > BITS_PER_PASS * passes_worth_making())
        return false;
    while (magnitude > 0) {
        vf64 pivot = pivot_for(magnitude);
        vf64 slices = splat(0.0);
        magnitudes = splat(0.0);
        for (size_t i = 0; i < n; i += LANES) {
            vf64 slice = on_grid(load(terms + i), pivot);
            vf64 rest = sub(load(terms + i), slice);
            store(terms + i, rest);
            slices = add_aside(slice, slices);
            magnitudes = add_aside(absolute(rest), magnitudes);
        }
        magnitude = lane_total(magnitudes);
        sbi_exact_add(sum, lane_total(slices));
    }
    return true;
}

/* Returns whether all are finite. */
static bool take_all_apart(size_t n, const double *x, sbi_parts *parts)
{
    vf64 zero_if_finite = splat(0.0);
    for (size_t i = 0; i < n; i += LANES) {
        vu64 exponent;
        store(parts->m + i, take_apart(load(x + i), &exponent));
        store(parts->exponent + i, exponent);
        zero_if_finite = loose_mul_add(load(x + i), splat(0.0), zero_if_finite);
    }
    return !any(is_nan(zero_if_finite));
}

/* Adds the terms x, or x y, one by one. */
static void add_singly(sbi_exact *sum, size_t n, const double *x, const double *y)
{
    sbi_parts a;
    sbi_parts b;
    if (!take_all_apart(n, x, &a) || (y != NULL && !take_all_apart(n, y, &b))) {
        /* The finite terms no longer matter. */
        vf64 specials = splat(0.0);
        for (size_t i = 0; i < n; i += LANES)
            specials =
                add(specials, special_product(load(x + i), y != NULL ? load(y + i) : splat(1.0)));
        sbi_exact_add(sum, lane_total(specials));
    } else if (y != NULL) {
        sbi_exact_add_products(sum, n, &a, &b);
    } else {
        sbi_exact_add_values(sum, n, &a);
    }
}

static void add_terms(sbi_exact *sum, size_t n, double *terms)
{
    if (!add_by_slices(sum, n, terms))
        add_singly(sum, n, terms, NULL);
}

/* Writes the rounded products of doubles, and returns whether the error of each is a double. */
static bool multiply_wide(size_t n, const double *x, const double *y, double *products)
{
    for (size_t i = 0; i < n; i += LANES) {
        vf64 product = mul(load(x + i), load(y + i));
        m64 zero = either(eq(load(x + i), 0.0), eq(load(y + i), 0.0));
        if (!all(either(zero, ge(absolute(product), LEAST_SPLIT_PRODUCT))))
            return false;
        store(products + i, product);
    }
    return true;
}

/* Overwrites x. */
static void add_products(sbi_exact *sum, sb_type type, size_t n, double *x, const double *y)
{
    double products[BATCH] SBI_ALIGNED;
    if (type != SB_F64) {
        for (size_t i = 0; i < n; i += LANES)
            store(x + i, mul(load(x + i), load(y + i)));
        add_terms(sum, n, x);
    } else if (multiply_wide(n, x, y, products) && add_by_slices(sum, n, products)) {
        for (size_t i = 0; i < n; i += LANES)
            store(x + i, mul_sub(load(x + i), load(y + i), mul(load(x + i), load(y + i))));
        add_terms(sum, n, x);
    } else {
        add_singly(sum, n, x, y);
    }
}

static void add_row(sbi_exact *sum, sb_type type, sbi_terms terms, size_t n, const void *x,
                    const void *y)
{
    double first[BATCH] SBI_ALIGNED;
    double second[BATCH] SBI_ALIGNED;
    size_t size = (size_t)sbi_element_size(type);
    for (size_t i = 0; i < n && sum->infinities != SBI_NOT_A_NUMBER; i += BATCH) {
        size_t count = sbi_least(BATCH, n - i);
        widen_row(type, count, (const char *)x + i * size, first);
        if (terms == SBI_PRODUCTS)
            widen_row(type, count, (const char *)y + i * size, second);
        if (terms == SBI_VALUES)
            add_terms(sum, count, first);
        else
            add_products(sum, type, count, first, terms == SBI_PRODUCTS ? second : first);
    }
}

SBI_DEFINE const sbi_exact_loops SBI_PER_VARIANT(sbi_exact_rows) = {add_row, widen_row};
