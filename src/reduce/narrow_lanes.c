/* Lane unit: estimates of sums of f32, f16 and bf16. */
#define LANES_DEPTH 2
#include "kernels/reduce/narrow.h"

#include "src/reduce/column_loops.h"
#include "src/reduce/row_loops.h"

static sbi_estimate narrow_row(sb_type type, sbi_terms terms, size_t n, const void *x,
                               const void *y)
{
    if (type == SB_F32)
        return row_of_type(SB_F32, terms, n, x, y);
    if (type == SB_F16)
        return row_of_type(SB_F16, terms, n, x, y);
    return row_of_type(SB_BF16, terms, n, x, y);
}

static bool narrow_plain_sum(sbi_terms terms, size_t n, const void *x, const void *y, void *result)
{
    return plain_sum_of_type(SB_F32, terms, n, x, y, result);
}

static void narrow_columns(sbi_terms terms, const sbi_lines *block, bool replace,
                           sbi_estimates *totals, size_t first)
{
    column_chains chains;
    if (block->x.type == SB_F32)
        columns_of_type(SB_F32, terms, block, &chains);
    else if (block->x.type == SB_F16)
        columns_of_type(SB_F16, terms, block, &chains);
    else
        columns_of_type(SB_BF16, terms, block, &chains);
    finish_columns(terms, block, &chains, replace, totals, first);
}

SBI_DEFINE const sbi_sum_loops SBI_PER_VARIANT(sbi_narrow_sums) = {narrow_row, narrow_plain_sum,
                                                                   narrow_columns};
