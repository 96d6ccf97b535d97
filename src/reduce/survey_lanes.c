/* Lane unit: surveys of rows and columns. */
#define LANES_DEPTH 1
#include "kernels/reduce/survey.h"

#include "src/base/lanes/across.h"
#include "src/base/lanes/spans.h"
#include "src/reduce/loops.h"

enum { ROWS_AT_ONCE = 8 };

SBI_INLINE void survey_span(sb_type type, sbi_terms terms, const void *x, const void *y, span s,
                            vf64 *hi, vf64 *error)
{
    vf64 first = load_as_f64(type, x, s);
    bool paired = terms == SBI_PRODUCTS || terms == SBI_DIFFERENCES;
    survey_term(terms, first, paired ? load_as_f64(type, y, s) : first, hi, error);
}

SBI_INLINE sbi_estimate row_of(sb_type type, sbi_terms terms, size_t n, const void *x,
                               const void *y)
{
    vf64 hi = splat(0.0);
    vf64 error = hi;
    FOR_EACH_SPAN(s, n, { survey_span(type, terms, x, y, s, &hi, &error); });
    sbi_estimate survey = {lane_total(hi), 0.0, lane_total(error)};
    return survey;
}

static sbi_estimate survey_row(sb_type type, sbi_terms terms, size_t n, const void *x,
                               const void *y)
{
    if (type == SB_F32)
        return row_of(SB_F32, SBI_DIFFERENCES, n, x, y);
    if (type != SB_F64)
        return row_of(type, SBI_DIFFERENCES, n, x, y);
    if (terms == SBI_VALUES)
        return row_of(SB_F64, SBI_VALUES, n, x, y);
    if (terms == SBI_DIFFERENCES)
        return row_of(SB_F64, SBI_DIFFERENCES, n, x, y);
    return row_of(SB_F64, SBI_PRODUCTS, n, x, terms == SBI_SQUARES ? x : y);
}

SBI_INLINE void columns_of(sb_type type, sbi_terms terms, const sbi_lines block, double *his,
                           double *errors)
{
    for (size_t first = 0; first < block.n; first += ROWS_AT_ONCE) {
        size_t end = sbi_least(first + ROWS_AT_ONCE, block.n);
        FOR_EACH_SPAN(s, block.width, {
            vf64 hi = load(his + s.at);
            vf64 error = load(errors + s.at);
            for (size_t i = first; i < end; i++)
                survey_span(type, terms, sbi_at(block.x, 0, i), sbi_at(block.y, 0, i), s, &hi,
                            &error);
            store(his + s.at, hi);
            store(errors + s.at, error);
        });
    }
}

static void survey_columns(sbi_terms terms, const sbi_lines *lines, bool replace,
                           sbi_estimates *totals, size_t first)
{
    double *hi = totals->hi + first;
    double *error = totals->error + first;
    for (size_t j = 0; replace && j < lines->width; j += LANES) {
        store(hi + j, splat(0.0));
        store(totals->lo + first + j, splat(0.0));
        store(error + j, splat(0.0));
    }
    sbi_lines block = *lines;
    if (terms == SBI_SQUARES)
        block.y = block.x;
    if (block.x.type == SB_F32)
        columns_of(SB_F32, SBI_DIFFERENCES, block, hi, error);
    else if (block.x.type != SB_F64)
        columns_of(block.x.type, SBI_DIFFERENCES, block, hi, error);
    else if (terms == SBI_VALUES)
        columns_of(SB_F64, SBI_VALUES, block, hi, error);
    else if (terms == SBI_DIFFERENCES)
        columns_of(SB_F64, SBI_DIFFERENCES, block, hi, error);
    else
        columns_of(SB_F64, SBI_PRODUCTS, block, hi, error);
}

SBI_DEFINE const sbi_sum_loops SBI_PER_VARIANT(sbi_surveys) = {survey_row, NULL, survey_columns};
