/* The inputs of one proof, cut into chunks that threads share and blocks that fit in cache. */
#ifndef VERIFY_PLAN_H
#define VERIFY_PLAN_H

#include "doubles.h"
#include "judge.h"
#include "records.h"

enum {
    BLOCK = 1024,
    F32_CHUNK_BITS = 20 /* a chunk of f32 inputs has one sign and one exponent */
};

typedef enum plan_kind {
    PLAN_F32,   /* every step-th f32 pattern */
    PLAN_HALF,  /* every 16-bit pattern */
    PLAN_LISTED /* from cases.h, or given in a file */
} plan_kind;

typedef struct plan {
    const sb_kernel *kernel;
    const oracle_function *function;
    const double_function *doubles; /* null unless the kernel is an f64 function */
    unsigned laws;
    plan_kind kind;
    uint32_t step;
    uint64_t constructed;
    uint64_t count;
    size_t chunks;
    const given_case *given; /* or null */
    /* 0, or a power of two from 4 up: one lane in so many then holds the neighbour. */
    size_t neighbour_period;
    uint64_t neighbour;
    /* The most elements in one call. For a kernel with a draft, it decides whether that runs. */
    size_t call_length;
} plan;

typedef union elements {
    uint16_t u16[BLOCK];
    uint32_t u32[BLOCK];
    float f32[BLOCK];
    uint64_t u64[BLOCK];
} elements;

typedef struct block {
    _Alignas(64) elements a;
    elements b;
    elements y;
    uint64_t first; /* the index of element 0 in the plan */
    size_t n;
} block;

/* `step` thins out all but the 16-bit inputs. */
plan plan_for(const sb_kernel *kernel, uint32_t step);
/* Only these cases, which must outlive the plan. */
plan plan_for_given(const sb_kernel *kernel, const given_case *cases, size_t count);

/* Whether a SIMD target runs a draft before this kernel. plan_for() then has it see every input. */
bool plan_has_draft(const plan *p);
/* The same inputs, in calls too short for a draft. */
plan plan_without_draft(const plan *p);

/* Null, or what the verifier lacks to prove this kernel. */
const char *plan_lacks(const plan *p);

bool plan_is_exhaustive(const plan *p);

/* The index of a chunk's first input; the count, for the chunk past the last. */
uint64_t plan_chunk_start(const plan *p, size_t chunk);

/* Fills a block with the inputs from `first`, short of `end`, and runs the kernel on them. */
void block_run(block *b, const plan *p, uint64_t first, uint64_t end);

operands block_operands(const block *b, const plan *p, size_t i);
uint64_t block_result(const block *b, const plan *p, size_t i);

/* A kernel's digest is the sum of these. Any one changed result changes it. */
uint64_t block_digest(const block *b, const plan *p);

#endif
