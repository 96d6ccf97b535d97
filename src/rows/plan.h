/* A checked call of a row recipe. */
#ifndef SBI_ROWS_PLAN_H
#define SBI_ROWS_PLAN_H

#include "samebits/rows.h"
#include "src/frame/view.h"
#include "src/frame/work.h"

typedef enum {
    SBI_SOFTMAX,
    SBI_LOG_SOFTMAX,
    SBI_LOGSUMEXP,
    SBI_LAYER_NORM,
    SBI_RMS_NORM
} sbi_row_recipe;

typedef struct {
    sbi_row_recipe recipe;
    size_t rows, n;
    sbi_view x, y;
    const sb_norm_options *options; /* of the two norms */
} sbi_rows;

/* Of a row of y. */
static inline size_t sbi_output_length(const sbi_rows *r)
{
    return r->recipe == SBI_LOGSUMEXP ? 1 : r->n;
}

/* There is at least one row, which may be empty. `options` is today's struct, or null. */
SBI_EXTERN sb_status sbi_run_rows(sbi_call *call, const sbi_rows *r,
                                  const sb_norm_options *options);

#endif
