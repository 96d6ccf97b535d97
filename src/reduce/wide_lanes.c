/* Lane unit: estimates of sums of f64. */
#define LANES_DEPTH 1
#include "kernels/reduce/wide.h"

#include "src/reduce/column_loops.h"
#include "src/reduce/row_loops.h"

static sbi_estimate wide_row(sb_type type, sbi_terms terms, size_t n, const void *x, const void *y)
{
    (void)type;
    return row_of_type(SB_F64, terms, n, x, y);
}

static bool wide_plain_sum(sbi_terms terms, size_t n, const void *x, const void *y, void *result)
{
    return plain_sum_of_type(SB_F64, terms, n, x, y, result);
}

static void wide_columns(sbi_terms terms, const sbi_lines *block, bool replace,
                         sbi_estimates *totals, size_t first)
{
    column_chains chains;
    columns_of_type(SB_F64, terms, block, &chains);
    finish_columns(terms, block, &chains, replace, totals, first);
}

SBI_DEFINE const sbi_sum_loops SBI_PER_VARIANT(sbi_wide_sums) = {wide_row, wide_plain_sum,
                                                                 wide_columns};
