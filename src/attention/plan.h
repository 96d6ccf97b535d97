/* A checked call of attention. */
#ifndef SBI_ATTENTION_PLAN_H
#define SBI_ATTENTION_PLAN_H

#include "samebits/attention.h"
#include "src/frame/view.h"
#include "src/frame/work.h"

/* In each view a plane is a head and a row is a token. In a backward pass, y is its gradient. */
typedef struct {
    const sb_attention_options *options;
    float scale, softcap;
    sbi_view q, k, v, mask, bias, y;
} sbi_attention;

typedef struct {
    sbi_view q, k, v, bias;
} sbi_attention_gradients;

/* y is not empty. */
SBI_EXTERN sb_status sbi_run_attention(sbi_call *call, const sbi_attention *a);

/* Some gradient is not empty. */
SBI_EXTERN sb_status sbi_run_attention_backward(sbi_call *call, const sbi_attention *a,
                                                const sbi_attention_gradients *d);

#endif
