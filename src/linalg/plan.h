/* A checked batch of products. */
#ifndef SBI_LINALG_PLAN_H
#define SBI_LINALG_PLAN_H

#include "src/frame/work.h"
#include "src/linalg/internal.h"

/* No size but k is 0. The product is changed into whichever equal one is quickest. */
SBI_EXTERN sb_status sbi_multiply_batch(sbi_call *call, size_t batch, sbi_product *product);

#endif
