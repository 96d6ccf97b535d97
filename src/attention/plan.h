/* Attention on checked arguments. */
#ifndef SBI_ATTENTION_PLAN_H
#define SBI_ATTENTION_PLAN_H

#include "samebits/attention.h"
#include "src/base/compiler.h"

typedef struct {
    const void *data;
    sb_token_strides strides;
} sbi_tokens;

/* y is not empty. An input that is empty has some address, and strides of 0. */
typedef struct {
    sb_type type;
    sb_attention_options options;
    float scale;
    sbi_tokens q, k, v, y;
} sbi_attention_call;

SBI_EXTERN sb_status sbi_run_attention(const char *caller, const sbi_attention_call *call);

#endif
