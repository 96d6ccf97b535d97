/* A checked call of attention. */
#ifndef SBI_ATTENTION_PLAN_H
#define SBI_ATTENTION_PLAN_H

#include "samebits/attention.h"
#include "src/frame/view.h"
#include "src/frame/work.h"

/* In each view a plane is a head and a row is a token. y is not empty. */
typedef struct {
    const sb_attention_options *options;
    float scale;
    sbi_view q, k, v, mask, bias, y;
} sbi_attention;

SBI_EXTERN sb_status sbi_run_attention(sbi_call *call, const sbi_attention *a);

#endif
