/* The driver of the row recipes: it checks a call, shares its rows among threads, and stages those
 * that are not dense. */
#ifndef SBI_ROWS_PLAN_H
#define SBI_ROWS_PLAN_H

#include "src/rows/stage.h"

typedef struct sbi_row_call sbi_row_call;

struct sbi_row_call {
    const char *caller;
    size_t rows;
    size_t n;
    const void *x;
    sbi_row_layout x_layout;
    void *y;
    sbi_row_layout y_layout;

    bool reduces;     /* y has one element a row */
    bool needs_terms; /* scratch for n dense elements */
    void (*dense_row)(const sbi_row_call *call, size_t row, const void *x, void *y, void *terms);
    const void *context;
};

SBI_EXTERN sb_status sbi_check_row_call(const sbi_row_call *call);

/* For a call that passed the check. Visits empty rows too, with pointers that it must not follow.
 */
SBI_EXTERN sb_status sbi_run_row_call(const sbi_row_call *call);

#endif
