/* The single steps against the recipes of docs/rnn.md, a unit at a time. */
#include <math.h>

#include "problem.h"

enum { FROM_X, FROM_H, DY, H, C, KEPT, DH, DC, D_FROM_X, D_FROM_H, ARRAYS };

/* Each array ends at a page that faults. */
typedef struct {
    sb_type type;
    size_t gates, batch, units;
    bool has_dy;
    size_t runs[ARRAYS];
    guarded memory[ARRAYS];
    void *data[ARRAYS];
} step;

static step step_new(sb_type type, size_t gates, size_t batch, size_t units, input_kind kind)
{
    size_t kept = gates == LSTM ? SB_LSTM_KEPT : SB_GRU_KEPT;
    step s = {type,  gates,     batch,
              units, units % 2, .runs = {gates, gates, 1, 1, 1, kept, 1, 1, gates, gates}};
    rng r = {units};
    for (int a = 0; a < ARRAYS; a++) {
        size_t n = batch * s.runs[a] * units;
        s.memory[a] = guarded_new(n * sb_type_size(type) + 1);
        s.data[a] = guarded_at(s.memory[a], GUARDED_END, n * sb_type_size(type));
        input_fill(&r, type, kind, n, s.data[a]);
    }
    return s;
}

static void step_free(const step *s)
{
    for (int a = 0; a < ARRAYS; a++)
        guarded_free(s->memory[a]);
}

/* Forwards, and then backwards. */
static void step_run(const step *s)
{
    void *const *x = s->data;
    const sb_rnn_step_args a = {sizeof a,  s->type, s->batch, s->units, x[FROM_X],
                                x[FROM_H], x[H],    x[C],     x[KEPT]};
    const sb_rnn_step_backward_args b = {
        sizeof b, s->type, s->batch,    s->units,   x[KEPT], s->has_dy ? x[DY] : NULL,
        x[DH],    x[DC],   x[D_FROM_X], x[D_FROM_H]};
    cr_assert_eq((s->gates == LSTM ? sb_lstm_step : sb_gru_step)(&a), SB_OK, "%s", sb_last_error());
    cr_assert_eq((s->gates == LSTM ? sb_lstm_step_backward : sb_gru_step_backward)(&b), SB_OK);
}

/* The unit that the model is at. An f32 operation in doubles rounds right when rounded again. */
static const step *now;
static size_t row, unit;

static double rounded(double x)
{
    volatile float narrow = (float)x; /* gcc 12 drops the rounding where it vectorizes */
    return now->type == SB_F32 ? narrow : x;
}

static double times(double a, double b)
{
    return rounded(a * b);
}

static double plus(double a, double b)
{
    return rounded(a + b);
}

static double of(const char *function, double x)
{
    sb_type t = now->type;
    return element_to_double(
        t, oracle_result(oracle_find(function), t, t, element_from_double(t, x), 0));
}

static size_t place(int array, size_t run)
{
    return (row * now->runs[array] + run) * now->units + unit;
}

static double get(int array, size_t run)
{
    return element_to_double(
        now->type, element_load(sb_type_size(now->type), now->data[array], place(array, run)));
}

static void set(int array, size_t runs, const double *values)
{
    for (size_t run = 0; run < runs; run++)
        element_store(sb_type_size(now->type), now->data[array], place(array, run),
                      element_from_double(now->type, isnan(values[run]) ? NAN : values[run]));
}

static double gate(const char *function, size_t run)
{
    return of(function, plus(get(FROM_X, run), get(FROM_H, run)));
}

static void model_lstm(double dh)
{
    double i = gate("sigmoid", 0), f = gate("sigmoid", 1), g = gate("tanh", 2),
           o = gate("sigmoid", 3);
    double former = get(C, 0), c = plus(times(f, former), times(i, g)), t = of("tanh", c);
    set(KEPT, 6, (double[]){i, f, g, o, former, t});
    set(C, 1, &c);
    set(H, 1, (double[]){times(o, t)});

    double u = times(dh, o), w = plus(get(DC, 0), times(u, plus(1, -times(t, t))));
    set(D_FROM_X, 4,
        (double[]){times(times(times(w, i), g), plus(1, -i)),
                   times(times(times(w, f), former), plus(1, -f)),
                   times(times(w, i), plus(1, -times(g, g))), times(times(u, t), plus(1, -o))});
    set(DC, 1, (double[]){times(w, f)});
    set(DH, 1, (double[]){0});
}

static void model_gru(double dh)
{
    double r = gate("sigmoid", 0), z = gate("sigmoid", 1), b = get(FROM_H, 2), h = get(H, 0);
    double n = of("tanh", plus(get(FROM_X, 2), times(r, b)));
    set(KEPT, 5, (double[]){r, z, n, b, h});
    set(H, 1, (double[]){plus(n, times(z, plus(h, -n)))});

    double u = times(dh, plus(1, -z)), dn = times(u, plus(1, -times(n, n)));
    double dr = times(times(times(dn, r), b), plus(1, -r)), dz = times(times(u, z), plus(h, -n));
    set(D_FROM_X, 3, (double[]){dr, dz, dn});
    set(D_FROM_H, 3, (double[]){dr, dz, times(dn, r)});
    set(DH, 1, (double[]){times(dh, z)});
}

static void step_model(const step *s)
{
    now = s;
    for (row = 0; row < s->batch; row++)
        for (unit = 0; unit < s->units; unit++)
            (s->gates == LSTM ? model_lstm : model_gru)(s->has_dy ? plus(get(DH, 0), get(DY, 0))
                                                                  : get(DH, 0));
    now = NULL;
}

static void assert_follows_model(sb_type type, size_t gates, size_t batch, size_t units,
                                 input_kind kind)
{
    step expected = step_new(type, gates, batch, units, kind);
    step_model(&expected);
    for (size_t t = 0; use_target(t); t++) {
        step got = step_new(type, gates, batch, units, kind);
        step_run(&got);
        for (int a = 0; a < ARRAYS; a++)
            assert_same_bits(type, batch * got.runs[a] * units, got.data[a], expected.data[a],
                             "array %d of %zu gates and %zu units", a, gates, units);
        step_free(&got);
    }
    step_free(&expected);
}

Test(steps, every_array_follows_the_model)
{
    static const size_t units[] = {0, 1, 7, 16, 33, 70};
    for (sb_type type = SB_F32; type <= SB_F64; type++) {
        for (size_t gates = GRU; gates <= LSTM; gates++) {
            for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
                assert_follows_model(type, gates, 3, units[i], INPUT_UNIT);
                assert_follows_model(type, gates, 3, units[i], INPUT_ANY);
            }
        }
    }
}

Test(steps, threads_change_nothing)
{
    cr_assert_eq(sb_set_threads(3), SB_OK);
    assert_follows_model(SB_F32, GRU, 131, 251, INPUT_UNIT);
}

Test(steps, half_types_and_missing_arrays_are_refused)
{
    float x[4][SB_LSTM_KEPT] = {{0}};
    sb_rnn_step_args a = {sizeof a, SB_BF16, 1, 1, x[0], x[0], x[1], NULL, x[2]};
    assert_refused(sb_gru_step(&a), "sb_gru_step: the type must be f32 or f64");
    a.type = SB_F32;
    assert_refused(sb_lstm_step(&a), "c is null");
    const sb_rnn_step_backward_args b = {sizeof b, SB_F32, 1,    1,    x[0],
                                         NULL,     x[1],   x[2], x[3], NULL};
    assert_refused(sb_gru_step_backward(&b), "d_from_h is null");
    assert_refused(sb_lstm_step_backward(NULL), "args is null");
}
