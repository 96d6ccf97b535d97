#include "problem.h"

#include <stdlib.h>

static void *take(problem *p, size_t count, size_t size)
{
    cr_assert_lt(p->array_count, sizeof p->arrays / sizeof p->arrays[0]);
    guarded memory = p->arrays[p->array_count++] = guarded_new(count * size + 1);
    return memset(guarded_at(memory, GUARDED_END, count * size), 0xa5, count * size);
}

static float *drawn(problem *p, rng *r, size_t count)
{
    float *values = take(p, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(rng_next(r) >> 40) * 0x1p-24F - 0.5F;
    return values;
}

static sb_rnn draw_network(problem *p, rng *r)
{
    shape s = p->shape;
    size_t rows = s.gates * s.hidden;
    sb_rnn_weights *weights = take(p, s.layers * s.directions, sizeof *weights);
    for (size_t i = 0; i < s.layers * s.directions; i++) {
        weights[i].weight_ih = drawn(p, r, rows * (i < s.directions ? s.inputs : p->width));
        weights[i].weight_hh = drawn(p, r, rows * s.hidden);
        weights[i].bias_ih = drawn(p, r, rows);
        weights[i].bias_hh = drawn(p, r, rows);
    }
    return (sb_rnn){sizeof(sb_rnn),    s.inputs, s.hidden,      s.layers,
                    s.directions == 2, weights,  SB_RESET_AFTER};
}

problem *problem_new(shape s)
{
    problem *p = calloc(1, sizeof *p);
    rng r = {2026};
    p->shape = s;
    p->width = s.directions * s.hidden;
    p->mask_bytes = (p->width + 7) / 8;
    p->outputs = s.steps * s.batch * p->width;
    p->states = s.layers * s.batch * p->width;
    p->network = draw_network(p, &r);

    sb_rnn_pass *pass = &p->pass;
    *pass = (sb_rnn_pass){.struct_size = sizeof *pass,
                          .steps = s.steps,
                          .batch = s.batch,
                          .training = true,
                          .dropout_rate = 0.25,
                          .stream = {{1, 2, 3}}};
    pass->x = drawn(p, &r, s.steps * s.batch * s.inputs);
    pass->h0 = drawn(p, &r, p->states);
    pass->c0 = drawn(p, &r, p->states);
    pass->y = take(p, p->outputs, sizeof(float));
    pass->hn = take(p, p->states, sizeof(float));
    pass->cn = take(p, p->states, sizeof(float));
    pass->masks = take(p, (s.layers - 1) * s.steps * s.batch, p->mask_bytes);
    pass->dropped = take(p, (s.layers - 1) * s.batch, sizeof(uint64_t));

    uint64_t *ids = take(p, s.batch, sizeof *ids), *starts = take(p, s.batch, sizeof *starts);
    pass->lengths = p->lengths = take(p, s.batch, sizeof *p->lengths);
    for (size_t i = 0; i < s.batch; i++) {
        p->lengths[i] = s.steps - i % (s.steps + 1);
        ids[i] = rng_next(&r);
        starts[i] = rng_next(&r) >> 24;
    }
    pass->ids = ids;
    pass->starts = starts;
    return p;
}

void problem_free(problem *p)
{
    for (size_t i = 0; i < p->array_count; i++)
        guarded_free(p->arrays[i]);
    free(p);
}

sb_status problem_call(const problem *p)
{
    return (p->shape.gates == LSTM ? sb_lstm_f32 : sb_gru_f32)(&p->network, &p->pass);
}

void problem_run(const problem *p)
{
    if (problem_call(p) != SB_OK)
        cr_assert_fail("%s", sb_last_error());
}

void assert_same_outputs(const problem *got, const problem *expected, const char *what)
{
    shape s = got->shape;
    const sb_rnn_pass *a = &got->pass, *b = &expected->pass;
    const char *cell = s.gates == LSTM ? "LSTM" : "GRU";
    size_t counts = (s.layers - 1) * s.batch;
    assert_same_bits(SB_F32, got->outputs, a->y, b->y, "%s of %zu, %s: y", cell, s.hidden, what);
    assert_same_bits(SB_F32, got->states, a->hn, b->hn, "%s of %zu, %s: hn", cell, s.hidden, what);
    assert_same_bits(SB_F32, got->states, a->cn, b->cn, "%s of %zu, %s: cn", cell, s.hidden, what);
    assert_same_bits(SB_F64, counts, a->dropped, b->dropped, "%s, %s: dropped", cell, what);
    cr_assert(memcmp(a->masks, b->masks, counts * s.steps * got->mask_bytes) == 0,
              "%s, %s: masks on %s", cell, what, sb_target());
}
