/* LSTM and GRU, for sweep, bench and fingerprint. */
#include "command/family.h"

typedef struct {
    sb_status (*call)(const sb_rnn *network, const sb_rnn_pass *pass);
    size_t gates;
    sb_gru_reset reset;
} cell;

/* Batch first, so that a sequence, or a piece of one, is contiguous. */
typedef struct {
    const cell *cell;
    sb_rnn network;
    sb_rnn_pass pass;
    size_t width;
} problem;

/* Small enough to keep the gates from saturating. */
static float *small_values(probe *p, size_t n)
{
    float *values = probe_alloc(p, n, sizeof *values);
    for (size_t i = 0; i < n; i++)
        values[i] = (float)((int)probe_below(p, 1 << 24) - (1 << 23)) * 0x1p-25F;
    return values;
}

static problem make(probe *p, const array_kernel *kernel, sb_rnn network, size_t steps,
                    size_t batch)
{
    const cell *c = kernel->data;
    size_t directions = network.bidirectional ? 2 : 1;
    size_t width = directions * network.hidden_size, rows = c->gates * network.hidden_size;
    sb_rnn_weights *weights = probe_alloc(p, network.layers * directions, sizeof *weights);
    for (size_t i = 0; i < network.layers * directions; i++) {
        weights[i].weight_ih =
            small_values(p, rows * (i < directions ? network.input_size : width));
        weights[i].weight_hh = small_values(p, rows * network.hidden_size);
        weights[i].bias_ih = small_values(p, rows);
        weights[i].bias_hh = small_values(p, rows);
    }
    network.struct_size = sizeof network;
    network.weights = weights;
    network.gru_reset = c->reset;

    uint64_t *ids = probe_alloc(p, batch, sizeof *ids);
    for (size_t i = 0; i < batch; i++)
        ids[i] = 1000 - i;
    const sb_rnn_pass pass = {.struct_size = sizeof pass,
                              .steps = steps,
                              .batch = batch,
                              .batch_first = true,
                              .x = small_values(p, batch * steps * network.input_size),
                              .y = probe_alloc(p, batch * steps * width, sizeof(float)),
                              .training = true,
                              .dropout_rate = 0.25,
                              .stream = sb_stream_from_seed(2026, "dropout"),
                              .ids = ids};
    return (problem){c, network, pass, width};
}

static void run_with_lengths(probe *p, problem *whole)
{
    size_t *lengths = probe_alloc(p, whole->pass.batch, sizeof *lengths);
    for (size_t i = 0; i < whole->pass.batch; i++)
        lengths[i] = 1 + probe_below(p, whole->pass.steps);
    lengths[whole->pass.batch / 2] = whole->pass.steps;
    whole->pass.lengths = lengths;
    probe_ok(p, whole->cell->call(&whole->network, &whole->pass));
}

/* Runs sequence i alone, without its padding, in pieces of at most `longest` steps. */
static void check_alone(probe *p, const char *check, const problem *whole, size_t i, size_t longest)
{
    size_t length = whole->pass.lengths[i], first_row = i * whole->pass.steps;
    size_t states = whole->network.layers * whole->width;
    float *y = probe_alloc(p, length * whole->width, sizeof *y);
    uint64_t start = 0;
    sb_rnn_pass piece = whole->pass;
    piece.batch = 1;
    piece.lengths = NULL;
    piece.ids += i;
    piece.starts = &start;
    piece.h0 = piece.hn = probe_alloc(p, states, sizeof(float));
    piece.c0 = piece.cn = probe_alloc(p, states, sizeof(float));
    for (; start < length; start += piece.steps) {
        piece.steps = length - start < longest ? length - start : longest;
        piece.x = whole->pass.x + (first_row + start) * whole->network.input_size;
        piece.y = y + start * whole->width;
        probe_ok(p, whole->cell->call(&whole->network, &piece));
    }
    probe_compare(p, check, SB_F32, length * whole->width, whole->pass.y + first_row * whole->width,
                  y, "%zu units, sequence %zu of %zu, %zu steps at a time",
                  whole->network.hidden_size, i, whole->pass.batch, longest);
}

static void sweep(probe *p, const array_kernel *kernel)
{
    enum { STEPS = 5, BATCH = 7 };
    for (size_t hidden = 1; hidden < 50; hidden = 2 * hidden + 1) {
        for (int both = 0; both < 2; both++) {
            const sb_rnn network = {
                .input_size = 6, .hidden_size = hidden, .layers = 2, .bidirectional = both};
            problem whole = make(p, kernel, network, STEPS, BATCH);
            run_with_lengths(p, &whole);
            for (size_t i = 0; i < BATCH; i++)
                check_alone(p, both ? "batch" : "split", &whole, i, both ? STEPS : 1 + i % 3);
        }
    }
}

static void record(probe *p, const array_kernel *kernel)
{
    enum { STEPS = 10, BATCH = 17 };
    const sb_rnn network = {
        .input_size = 19, .hidden_size = 41, .layers = 2, .bidirectional = true};
    problem whole = make(p, kernel, network, STEPS, BATCH);
    run_with_lengths(p, &whole);
    probe_record(p, SB_F32, whole.width * STEPS * BATCH, whole.pass.y);
}

static void run_timed(void *context)
{
    const problem *whole = context;
    (void)whole->cell->call(&whole->network, &whole->pass);
}

static void bench(probe *p, const array_kernel *kernel)
{
    const size_t hidden = 256, batch = 16, steps = 10;
    const sb_rnn network = {.input_size = hidden, .hidden_size = hidden, .layers = 1};
    problem whole = make(p, kernel, network, steps, batch);
    size_t weights = 2 * whole.cell->gates * hidden * hidden;
    timed_case timed = {steps * batch * weights,
                        (weights + 2 * steps * batch * hidden) * sizeof(float), run_timed, NULL,
                        &whole};
    probe_time_product(p, &timed, "%zux%zux%zu", steps, batch, hidden);
}

/* A single step, forwards and then backwards. */
enum { FROM_X, FROM_H, DY, H, C, DH, DC, KEPT, D_FROM_X, D_FROM_H, STEP_ARRAYS };

typedef struct {
    sb_type type;
    bool lstm;
    size_t batch, units;
    size_t widths[STEP_ARRAYS];
    char *x[STEP_ARRAYS];
    sb_status status;
} step;

static step new_step(probe *p, const array_kernel *kernel, input_kind kind, size_t batch, size_t n)
{
    size_t gates = ((const cell *)kernel->data)->gates, all = gates * n;
    size_t kept = (gates == 4 ? SB_LSTM_KEPT : SB_GRU_KEPT) * n;
    step s = {kernel->type, gates == 4, batch, n,
              .widths = {all, all, n, n, n, n, n, kept, all, all}};
    for (size_t a = 0; a < STEP_ARRAYS; a++)
        s.x[a] = a < KEPT ? probe_inputs(p, s.type, kind, batch * s.widths[a])
                          : probe_alloc(p, batch * s.widths[a], sb_type_size(s.type));
    return s;
}

static void run_step(void *context)
{
    step *s = context;
    char **x = s->x;
    const sb_rnn_step_args a = {sizeof a,  s->type, s->batch, s->units, x[FROM_X],
                                x[FROM_H], x[H],    x[C],     x[KEPT]};
    const sb_rnn_step_backward_args b = {sizeof b, s->type, s->batch, s->units,    x[KEPT],
                                         x[DY],    x[DH],   x[DC],    x[D_FROM_X], x[D_FROM_H]};
    s->status = (s->lstm ? sb_lstm_step : sb_gru_step)(&a);
    if (s->status == SB_OK)
        s->status = (s->lstm ? sb_lstm_step_backward : sb_gru_step_backward)(&b);
}

/* Copies one unit of one sequence, from each run of an array. */
static char *unit_of(probe *p, const step *s, size_t a, size_t row, size_t unit)
{
    size_t size = sb_type_size(s->type), runs = s->widths[a] / s->units;
    char *copy = probe_alloc(p, runs, size);
    for (size_t run = 0; run < runs; run++)
        memcpy(copy + run * size, s->x[a] + ((row * runs + run) * s->units + unit) * size, size);
    return copy;
}

static void sweep_step(probe *p, const array_kernel *kernel)
{
    enum { BATCH = 3 };
    for (size_t n = 1; n <= 70; n++) {
        step whole = new_step(p, kernel, n % 4 ? INPUT_ORDINARY : INPUT_ANY, BATCH, n), one = whole;
        size_t unit = probe_below(p, n);
        one.batch = one.units = 1;
        for (size_t a = 0; a < STEP_ARRAYS; a++)
            one.x[a] = unit_of(p, &whole, a, n % BATCH, unit);
        run_step(&whole);
        run_step(&one);
        probe_ok(p, whole.status);
        for (size_t a = H; a < STEP_ARRAYS; a++)
            probe_compare(p, "batch", one.type, whole.widths[a] / n,
                          unit_of(p, &whole, a, n % BATCH, unit), one.x[a],
                          "array %zu, unit %zu of %zu alone", a, unit, n);
    }
}

static void record_step(probe *p, const array_kernel *kernel)
{
    for (int wild = 0; wild < 2; wild++) {
        step s = new_step(p, kernel, wild ? INPUT_ANY : INPUT_UNIT, wild ? 3 : 83, 101);
        run_step(&s);
        probe_ok(p, s.status);
        for (size_t a = H; a < STEP_ARRAYS; a++)
            probe_record(p, s.type, s.batch * s.widths[a], s.x[a]);
    }
}

static void bench_step(probe *p, const array_kernel *kernel)
{
    step s = new_step(p, kernel, INPUT_UNIT, 16, 256);
    timed_case timed = {s.batch * s.units, 0, run_step, NULL, &s};
    for (size_t a = 0; a < STEP_ARRAYS; a++)
        timed.bytes += s.batch * s.widths[a] * sb_type_size(s.type);
    probe_time(p, &timed, "%zux%zu", s.batch, s.units);
}

static const cell lstm = {sb_lstm_f32, 4, SB_RESET_AFTER}, gru = {sb_gru_f32, 3, SB_RESET_AFTER};
static const cell early_gru = {sb_gru_f32, 3, SB_RESET_BEFORE};

const array_kernel rnn_family[] = {
    {"lstm_f32", SB_RECIPE, SB_F32, sweep, record, bench, &lstm},
    {"gru_f32", SB_RECIPE, SB_F32, sweep, record, bench, &gru},
    {"gru_reset_before_f32", SB_RECIPE, SB_F32, sweep, record, bench, &early_gru},
    {"lstm_step_f32", SB_RECIPE, SB_F32, sweep_step, record_step, bench_step, &lstm},
    {"lstm_step_f64", SB_RECIPE, SB_F64, sweep_step, record_step, bench_step, &lstm},
    {"gru_step_f32", SB_RECIPE, SB_F32, sweep_step, record_step, bench_step, &gru},
    {"gru_step_f64", SB_RECIPE, SB_F64, sweep_step, record_step, bench_step, &gru},
    {0},
};
