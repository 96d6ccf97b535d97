/* A whole checked call: layout, scratch memory and threads. */
#ifndef SBI_LINALG_PLAN_H
#define SBI_LINALG_PLAN_H

#include <stdbool.h>

#include "src/linalg/internal.h"

/* Products of one shape. Each stride, in elements, leads from a matrix to the next product's. */
typedef struct {
    size_t count;
    sbi_product first;
    ptrdiff_t a_stride;
    ptrdiff_t b_stride;
    ptrdiff_t c_stride;
    ptrdiff_t y_stride;
} sbi_product_batch;

/* Needs no guard. No size but k is 0, and no array is null. Returns false, with nothing written, if
 * there is no memory even for one thread. */
SBI_EXTERN bool sbi_multiply_batch(sbi_product_batch batch);

#endif
