/* The inputs of a sweep, and their results alone. */
#include "harness.h"

#include "common/call.h"
#include "common/inputs.h"

/* The ordinary inputs stay together, so that whole vectors of them take a kernel's main path. The
 * total is prime, so that windows fall out of step with any vector width. */
enum { ORDINARY_INPUTS = 1400, SEEDED_INPUTS = 2053 };

static size_t column_bytes(const harness *h, const pool *p, int array)
{
    return (p->count + h->options.max_length) * h->size[array];
}

static bool pool_open(const harness *h, pool *p, size_t count)
{
    p->count = count;
    for (int array = A; array < ARRAYS; array++) {
        p->column[array] = sbi_shared_open(column_bytes(h, p, array));
    }
    return p->column[A] != NULL && p->column[B] != NULL && p->column[Y] != NULL;
}

bool sbi_sweep_pools_open(harness *h)
{
    size_t count = h->options.value_count == 0 ? SEEDED_INPUTS : h->options.value_count;
    return pool_open(h, &h->plain, count) && pool_open(h, &h->hostile, (2 * count) + 1031) &&
           pool_open(h, &h->broadcast, 0) && pool_open(h, &h->mapped, 0) &&
           pool_open(h, &h->simpler, 0);
}

void sbi_sweep_pools_close(harness *h)
{
    const pool *pools[] = {&h->plain, &h->hostile, &h->broadcast, &h->mapped, &h->simpler, NULL};
    for (const pool **p = pools; *p != NULL; p++) {
        for (int array = A; array < ARRAYS; array++) {
            sbi_shared_close((*p)->column[array], column_bytes(h, *p, array));
        }
    }
}

static void put(const harness *h, pool *p, size_t i, uint64_t a, uint64_t b, uint64_t y)
{
    element_store(h->size[A], p->column[A], i, a);
    element_store(h->size[B], p->column[B], i, b);
    element_store(h->size[Y], p->column[Y], i, y);
}

static void put_input(harness *h, pool *p, size_t i, uint64_t a, uint64_t b)
{
    put(h, p, i, a, b, sbi_sweep_alone(h, a, b));
}

static void put_copy(const harness *h, pool *p, size_t i, const pool *from, size_t j)
{
    put(h, p, i, pool_at(h, from, A, j), pool_at(h, from, B, j), pool_at(h, from, Y, j));
}

static void repeat(const harness *h, pool *p)
{
    for (size_t i = 0; i < h->options.max_length; i++) {
        put_copy(h, p, p->count + i, p, i);
    }
}

static uint64_t alone_in_context(void *context, uint64_t a, uint64_t b)
{
    return sbi_sweep_alone(context, a, b);
}

static void fill_seeded(harness *h)
{
    sb_type type = h->subject.input_type;
    domain usual = find_domain(type, h->subject.output_type, alone_in_context, h);
    for (size_t i = 0; i < SEEDED_INPUTS; i++) {
        uint64_t a;
        uint64_t b;
        if (i < ORDINARY_INPUTS) {
            a = input_uniform(&h->rng, type, usual.low, usual.high);
            b = input_uniform(&h->rng, type, -10, 10);
        } else {
            a = i < ORDINARY_INPUTS + INPUT_SPECIALS ? input_special(type, i)
                                                     : input_any(&h->rng, type);
            b = input_any(&h->rng, type);
        }
        put_input(h, &h->plain, i, a, b);
    }
}

static void fill_given(harness *h)
{
    const void *second = h->subject.arity == 2 ? h->options.second_values : h->options.values;
    for (size_t i = 0; i < h->plain.count; i++) {
        put_input(h, &h->plain, i, element_load(h->size[A], h->options.values, i),
                  element_load(h->size[B], second, i));
    }
}

static uint64_t hostile_input(harness *h)
{
    sb_type type = h->subject.input_type;
    return rng_below(&h->rng, 4) == 0 ? input_pattern(&h->rng, type)
                                      : input_special(type, rng_next(&h->rng));
}

/* The plain inputs in order, mixed with hostile ones in stretches where those are rare, common, or
 * nearly everywhere. */
static void fill_hostile(harness *h)
{
    static const uint64_t hostile_in_16[] = {1, 8, 15, 4};
    size_t next = 0;
    for (size_t i = 0; i < h->hostile.count; i++) {
        if (rng_below(&h->rng, 16) < hostile_in_16[i / 64 % 4]) {
            uint64_t a = hostile_input(h);
            put_input(h, &h->hostile, i, a, hostile_input(h));
        } else {
            put_copy(h, &h->hostile, i, &h->plain, next++ % h->plain.count);
        }
    }
}

void sbi_sweep_pools_fill(harness *h)
{
    if (h->options.value_count == 0) {
        fill_seeded(h);
    } else {
        fill_given(h);
    }
    repeat(h, &h->plain);
    if ((h->options.skip & SB_SWEEP_NEIGHBOURS) == 0) {
        fill_hostile(h);
        repeat(h, &h->hostile);
    }
}

/* Gives one input of the trial a stride of 0. The extra elements serve the longer rows of a map. */
void sbi_sweep_pool_broadcast(harness *h, trial *t, int array)
{
    for (size_t i = 0; i < t->n + MAP_ROWS && i < h->options.max_length; i++) {
        if (h->subject.arity == 1) {
            put_copy(h, &h->broadcast, i, t->pool, t->start);
        } else {
            put_input(h, &h->broadcast, i, pool_at(h, t->pool, A, t->start + (array == A ? 0 : i)),
                      pool_at(h, t->pool, B, t->start + (array == B ? 0 : i)));
        }
    }
    t->pool = &h->broadcast;
    t->start = 0;
    t->stride[array] = 0;
}
