/* The steps of a checked reduction. All run inside the guard. Threads take whole tiles, which are
 * neighbouring lines, or else pieces of the length of one tile. */
#ifndef SBI_REDUCE_PLAN_H
#define SBI_REDUCE_PLAN_H

#include <string.h>

#include "src/frame/work.h"
#include "src/reduce/internal.h"
#include "src/reduce/loops.h"

SBI_VARIANT_TABLE(const sbi_sum_loops, sbi_narrow_sums);
SBI_VARIANT_TABLE(const sbi_sum_loops, sbi_wide_sums);
SBI_VARIANT_TABLE(const sbi_sum_loops, sbi_surveys);
SBI_VARIANT_TABLE(const sbi_short_loops, sbi_short_sums);
SBI_VARIANT_TABLE(const sbi_decision_loops, sbi_decisions);
SBI_VARIANT_TABLE(const sbi_exact_loops, sbi_exact_rows);
SBI_VARIANT_TABLE(const sbi_scan_loops, sbi_scans);
SBI_VARIANT_TABLE(const sbi_extreme_loops, sbi_extremes);

/* In elements. */
enum { SBI_REDUCE_GRAIN = 1 << 16 };

static inline const sbi_sum_loops *sbi_sum_loops_for(size_t variant, sb_type type)
{
    return (type == SB_F64 ? sbi_wide_sums : sbi_narrow_sums)[variant];
}

/* Whether sbi_sum_loops.plain_sum serves this goal. */
static inline bool sbi_is_plain_sum(const sbi_goal *goal, sb_type type)
{
    return !goal->variance && !goal->divided && !goal->rooted && goal->count <= SBI_ROW_BLOCK &&
           goal->format == &SBI_FORMATS[type];
}

/* Whether sbi_short_loops serve these lines. */
static inline bool sbi_is_short_sum(const sbi_goal *goal, const sbi_lines *lines,
                                    const sbi_view *results)
{
    return goal->terms == SBI_VALUES && !goal->variance && lines->x.type == SB_F32 &&
           results->type == SB_F32 && lines->n > 0 && sbi_are_short_columns(lines);
}

/* Changes lines that are not empty into those that their survey reads, and returns its terms. */
SBI_INLINE sbi_terms sbi_prepare_survey(const sbi_goal *goal, sbi_lines *lines)
{
    if (!goal->variance)
        return goal->terms;
    size_t next = lines->n > 1;
    lines->y = sbi_from(lines->x, 0, next);
    lines->n -= next;
    return SBI_DIFFERENCES;
}

/* Runs tasks that each take a piece of the length of all these lines, or the whole. */
SBI_INLINE void sbi_share_length(const sbi_call *call, const sbi_lines *lines, sbi_task *task,
                                 void *context)
{
    sbi_share(call, lines->n,
              sbi_piece_size(call, lines->n * lines->width, lines->n, SBI_COLUMN_BLOCK), task,
              context);
}

/* Stores values along the first row of `to`, rounded to its type. */
SBI_INLINE void sbi_store_results(size_t variant, size_t n, const double *values, sbi_view to)
{
    if (n == 1 && to.type == SB_F32) /* too short to repay a vector loop */
        memcpy(to.data, &(float){(float)*values}, sizeof(float));
    else if (n == 1 && to.type == SB_F64)
        memcpy(to.data, values, sizeof(double));
    else
        sbi_stage(variant, 1, n, to, sbi_view_of(values, SB_F64, 0, 1));
}

/* Indices are stored like doubles. */
static inline sb_type sbi_result_type(const sb_reduce_args *args)
{
    return args->operation == SB_ARGMIN || args->operation == SB_ARGMAX ? SB_F64
                                                                        : args->result_type;
}

/* Each takes at most SBI_TILE lines, whose results are the rows of `results`. Short sums with
 * adjacent results may be more. */
SBI_EXTERN void sbi_sum_tile(const sbi_call *call, const sbi_goal *goal, const sbi_lines *lines,
                             const sbi_view *results);
SBI_EXTERN void sbi_extreme_tile(const sbi_call *call, sb_reduction operation,
                                 const sbi_lines *lines, const sbi_view *results);
SBI_EXTERN void sbi_scan_tile(size_t variant, const sbi_lines *lines, const sbi_view *results);

/* sbi_reduce_row(), without its try at sbi_sum_loops.plain_sum. */
SBI_EXTERN double sbi_estimate_row(size_t variant, const sbi_goal *goal, sb_type type,
                                   const void *x, const void *y);

/* The result for one line, by the long accumulator alone. */
SBI_EXTERN double sbi_line_result(const sbi_call *call, const sbi_goal *goal,
                                  const sbi_lines *line);

/* Adds the terms of one line to `sum`, and its squares to `squares` unless that is null. */
SBI_EXTERN void sbi_add_line(const sbi_call *call, const sbi_lines *line, sbi_terms terms,
                             sbi_exact *sum, sbi_exact *squares);

#endif
