#include "plan.h"

#include "src/elementwise/plan.h"
#include "tools/common/hash.h"

#include <pthread.h>

enum {
    CHUNK = 4 * BLOCK,
    CONSTRUCTED = 250000,
    SEEDED = 100000000,
    SEEDED_CONVERSIONS = 10000000,
    SEEDED_SLOW = 1000000,
    WIDEST_VECTOR = 64
};

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static bool is_f64_function(const sb_kernel *kernel)
{
    return kernel->input_type == SB_F64 && kernel->output_type == SB_F64;
}

bool plan_has_draft(const plan *p)
{
    return facts_of(p->kernel->function)->has_draft && p->kernel->input_type != SB_F64 &&
           p->kernel->result_class != SB_FAST;
}

plan plan_without_draft(const plan *p)
{
    plan shorter = *p;
    if (plan_has_draft(p))
        shorter.call_length = SBI_LEAST_DRAFTED - WIDEST_VECTOR;
    return shorter;
}

plan plan_for(const sb_kernel *kernel, uint32_t step)
{
    plan p = {.kernel = kernel,
              .function = oracle_find(kernel->function),
              .doubles = is_f64_function(kernel) ? double_function_find(kernel->function) : NULL,
              .laws = facts_of(kernel->function)->laws,
              .step = step};
    p.call_length = plan_has_draft(&p) ? SBI_LEAST_DRAFTED : SIZE_MAX;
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
        uint64_t seeded = kernel->output_type != kernel->input_type ? SEEDED_CONVERSIONS
                          : (p.laws & SLOW)                         ? SEEDED_SLOW
                                                                    : SEEDED;
        p.kind = PLAN_LISTED;
        p.constructed = divide_up(CONSTRUCTED, (p.laws & SLOW) || step >= 16 ? 16 : step);
        p.count = case_special_count(kernel) + p.constructed + divide_up(seeded, step);
    }
    p.chunks = divide_up(p.count, CHUNK);
    return p;
}

plan plan_for_given(const sb_kernel *kernel, const given_case *cases, size_t count)
{
    plan p = plan_for(kernel, 1);
    p.kind = PLAN_LISTED;
    p.given = cases;
    p.count = count;
    p.chunks = divide_up(count, CHUNK);
    return p;
}

const char *plan_lacks(const plan *p)
{
    if (!p->function)
        return "tools/verify/oracle/functions.c lacks this function";
    if (is_f64_function(p->kernel) && !p->doubles)
        return "tools/verify/doubles.c lacks this function";
    return NULL;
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

static operands operands_at(const plan *p, uint64_t index)
{
    if (p->kind == PLAN_HALF)
        return (operands){index, 0};
    return p->given ? p->given[index].in : case_at(p->kernel, p->constructed, index);
}

static void apply_in_calls(const plan *p, size_t n, const void *x, void *y)
{
    size_t x_size = sb_type_size(p->kernel->input_type);
    size_t y_size = sb_type_size(p->kernel->output_type);
    for (size_t done = 0, count; done < n; done += count) {
        count = n - done < p->call_length ? n - done : p->call_length;
        sb_apply(p->kernel, count, (const char *)x + done * x_size, 1, (char *)y + done * y_size,
                 1);
    }
}

/* The neighbour takes the last lane of each period. The inputs that it displaces go behind the
 * block, where it takes those lanes too, up to a whole number of the widest vectors. Inlined with a
 * constant size. */
static inline void run_beside_neighbour(block *b, const plan *p, size_t size)
{
    _Alignas(64) uint32_t mixed[2 * BLOCK];
    size_t period = p->neighbour_period;
    memcpy(mixed, &b->a, b->n * size);
    size_t behind = divide_up(b->n, period) * period;
    size_t end = divide_up(behind + behind / (period - 1) + 1, WIDEST_VECTOR) * WIDEST_VECTOR;
    for (size_t i = b->n; i < end; i++)
        element_store(size, mixed, i, p->neighbour);
    for (size_t i = period - 1, to = behind; i < b->n; i += period) {
        element_store(size, mixed, i, p->neighbour);
        element_store(size, mixed, to, element_load(size, &b->a, i));
        to += ((to + 2) & (period - 1)) == 0 ? 2 : 1;
    }
    plan usual = plan_without_draft(p); /* a draft would take the other lanes away */
    apply_in_calls(&usual, end, mixed, mixed);
    memcpy(&b->y, mixed, b->n * size);
    for (size_t i = period - 1, from = behind; i < b->n; i += period) {
        element_store(size, &b->y, i, element_load(size, mixed, from));
        from += ((from + 2) & (period - 1)) == 0 ? 2 : 1;
    }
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
            operands in = operands_at(p, first + i);
            element_store(size, &b->a, i, in.a);
            element_store(size, &b->b, i, in.b);
        }
    }
    if (p->neighbour_period != 0 && p->kind == PLAN_F32)
        run_beside_neighbour(b, p, sizeof(float));
    else if (p->neighbour_period != 0)
        run_beside_neighbour(b, p, sizeof(uint16_t));
    else if (kernel->arity == 2)
        sb_apply2(kernel, n, &b->a, 1, &b->b, 1, &b->y, 1);
    else
        apply_in_calls(p, n, &b->a, &b->y);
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
