#include "plan.h"

#include "tools/common/hash.h"

#include <pthread.h>

enum {
    CHUNK = 4 * BLOCK,
    CONSTRUCTED = 250000,
    SEEDED_PAIRS = 100000000,
    SEEDED_CONVERSIONS = 10000000,
    SEEDED_F64 = 250000 /* a sample only: the f64 functions have a proof of their own */
};

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

plan plan_for(const sb_kernel *kernel, uint32_t step)
{
    plan p = {.kernel = kernel,
              .function = oracle_find(kernel->function),
              .shape = shape_of(kernel->function),
              .step = step};
    if (kernel->arity == 1 && kernel->input_type == SB_F32) {
        p.kind = PLAN_F32;
        p.count = divide_up(UINT64_C(1) << 32, step);
        p.chunks = (size_t)1 << (32 - F32_CHUNK_BITS);
        return p;
    }
    if (kernel->arity == 1 && kernel->input_type != SB_F64) {
        p.kind = PLAN_HALF;
        p.step = 1;
        p.count = 1 << 16;
    } else {
        uint64_t seeded = kernel->output_type == SB_F64 ? SEEDED_F64 : SEEDED_CONVERSIONS;
        p.kind = PLAN_LISTED;
        p.constructed = divide_up(CONSTRUCTED, step < 16 ? step : 16);
        p.count = case_special_count(kernel) + p.constructed +
                  divide_up(kernel->arity == 2 ? SEEDED_PAIRS : seeded, step);
    }
    p.chunks = divide_up(p.count, CHUNK);
    return p;
}

bool plan_is_exhaustive(const plan *p)
{
    return p->kind != PLAN_LISTED && p->step == 1;
}

uint64_t plan_chunk_start(const plan *p, size_t chunk)
{
    if (p->kind == PLAN_F32)
        return divide_up((uint64_t)chunk << F32_CHUNK_BITS, p->step);
    return chunk < p->chunks ? (uint64_t)chunk * CHUNK : p->count;
}

void block_run(block *b, const plan *p, uint64_t first, uint64_t end)
{
    const sb_kernel *kernel = p->kernel;
    size_t n = end - first < BLOCK ? end - first : BLOCK;
    b->first = first;
    b->n = n;
    if (p->kind == PLAN_F32) {
        uint32_t step = p->step;
        uint32_t bits = (uint32_t)first * step;
        for (size_t i = 0; i < n; i++, bits += step)
            b->a.u32[i] = bits;
    } else {
        size_t size = sb_type_size(kernel->input_type);
        for (size_t i = 0; i < n; i++) {
            operands in = p->kind == PLAN_HALF ? (operands){first + i, 0}
                                               : case_at(kernel, p->constructed, first + i);
            element_store(size, &b->a, i, in.a);
            element_store(size, &b->b, i, in.b);
        }
    }
    if (kernel->arity == 2)
        sb_apply2(kernel, n, &b->a, 1, &b->b, 1, &b->y, 1);
    else
        sb_apply(kernel, n, &b->a, 1, &b->y, 1);
}

operands block_operands(const block *b, const plan *p, size_t i)
{
    size_t size = sb_type_size(p->kernel->input_type);
    return (operands){element_load(size, &b->a, i),
                      p->kernel->arity == 2 ? element_load(size, &b->b, i) : 0};
}

uint64_t block_result(const block *b, const plan *p, size_t i)
{
    return element_load(sb_type_size(p->kernel->output_type), &b->y, i);
}

static uint32_t keys[BLOCK];

static void make_keys(void)
{
    rng r = {HASH_START};
    for (size_t i = 0; i < BLOCK; i++)
        keys[i] = (uint32_t)rng_next(&r) | 1;
}

/* A sum of results times odd keys, which vectorises, mixed with the block's place. */
uint64_t block_digest(const block *b, const plan *p)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_keys);
    uint64_t sum = 0;
    if (p->kernel->output_type == SB_F64) {
        for (size_t i = 0; i < b->n; i++)
            sum += (b->y.u64[i] ^ b->y.u64[i] >> 32) * keys[i];
    } else if (p->kernel->output_type == SB_F32) {
        for (size_t i = 0; i < b->n; i++)
            sum += (uint64_t)b->y.u32[i] * keys[i];
    } else {
        for (size_t i = 0; i < b->n; i++)
            sum += (uint64_t)b->y.u16[i] * keys[i];
    }
    return rng_mix(hash_word(b->first, sum));
}
