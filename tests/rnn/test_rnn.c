#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "draws.h"
#include "problem.h"

/* `change` adjusts both problems first, unless it is null. */
static void assert_follows_model(shape s, void (*change)(problem *p))
{
    for (s.gates = GRU; s.gates <= LSTM; s.gates++) {
        problem *expected = problem_new(s);
        if (change != NULL)
            change(expected);
        problem_model(expected);
        for (size_t t = 0; use_target(t); t++) {
            problem *got = problem_new(s);
            if (change != NULL)
                change(got);
            problem_run(got);
            assert_same_outputs(got, expected, "against the model");
            problem_free(got);
        }
        problem_free(expected);
    }
}

Test(rnn, every_output_follows_the_model)
{
    /* gates, inputs, hidden, layers, directions, steps, batch */
    const shape shapes[] = {{0, 1, 1, 1, 1, 1, 1},   {0, 3, 5, 3, 2, 4, 7},
                            {0, 70, 17, 2, 1, 2, 3}, {0, 9, 64, 2, 1, 5, 2},
                            {0, 5, 67, 2, 2, 3, 2},  {0, 2, 3, 4, 1, 40, 5},
                            {0, 2, 2, 2, 2, 3, 130}, {0, 4, 6, 2, 2, 0, 3}};
    for (size_t k = 0; k < sizeof shapes / sizeof shapes[0]; k++)
        assert_follows_model(shapes[k], NULL);
}

static const shape small = {LSTM, 3, 5, 3, 2, 4, 7};

static void infer(problem *p)
{
    p->pass.training = false;
}

static void drop_all(problem *p)
{
    p->pass.dropout_rate = 1;
}

Test(rnn, inference_drops_nothing_and_rate_one_drops_all)
{
    assert_follows_model(small, infer);
    assert_follows_model(small, drop_all);
}

static void remove_biases(problem *p)
{
    sb_rnn_weights *weights = (sb_rnn_weights *)p->network.weights;
    weights[0].bias_ih = weights[1].bias_hh = weights[2].bias_ih = weights[2].bias_hh = NULL;
}

Test(rnn, a_missing_bias_counts_as_zeros)
{
    assert_follows_model(small, remove_biases);
}

static void reset_before(problem *p)
{
    p->network.gru_reset = SB_RESET_BEFORE;
    ((sb_rnn_weights *)p->network.weights)[1].bias_hh = NULL;
}

Test(rnn, a_gru_can_reset_before_its_product_and_an_lstm_ignores_that)
{
    assert_follows_model(small, reset_before);
    assert_follows_model((shape){0, 5, 67, 2, 1, 2, 3}, reset_before);
    assert_follows_model((shape){0, 5, 33, 1, 2, 4, 30}, reset_before);
}

/* In sequence 1, and in all the padding. */
static void poison(problem *p)
{
    shape s = p->shape;
    float *x = (float *)p->pass.x;
    for (size_t i = 0; i < s.steps * s.batch * s.inputs; i++) {
        size_t sequence = i / s.inputs % s.batch, step = i / s.inputs / s.batch;
        if (sequence == 1 || step >= p->lengths[sequence])
            x[i] = f32_from_bits((uint32_t)input_special(SB_F32, i));
    }
}

Test(rnn, nan_and_infinity_stay_in_their_own_sequence)
{
    assert_follows_model(small, poison);
}

/* Runs `count` steps of sequence i of `whole`, from `first`, as a batch of one. */
static void run_piece(const problem *whole, size_t i, size_t first, size_t count, problem *piece)
{
    shape s = whole->shape;
    uint64_t start = whole->pass.starts[i] + first;
    sb_rnn_pass saved = piece->pass;
    for (size_t t = 0; t < count; t++)
        memcpy((float *)saved.x + t * s.inputs,
               whole->pass.x + ((first + t) * s.batch + i) * s.inputs, s.inputs * sizeof(float));
    piece->pass.steps = count;
    piece->pass.lengths = NULL;
    piece->pass.ids = whole->pass.ids + i;
    piece->pass.starts = &start;
    piece->pass.h0 = saved.hn;
    piece->pass.c0 = saved.cn;
    problem_run(piece);
    piece->pass = saved;

    for (size_t t = 0; t < count; t++) {
        size_t row = (first + t) * s.batch + i;
        assert_same_bits(SB_F32, whole->width, saved.y + t * whole->width,
                         whole->pass.y + row * whole->width,
                         "sequence %zu, step %zu, in pieces of %zu", i, first + t, count);
        cr_assert_arr_eq(saved.masks + t * whole->mask_bytes,
                         whole->pass.masks + row * whole->mask_bytes, whole->mask_bytes);
    }
}

static void assert_same_alone(shape s, size_t piece_length)
{
    problem *whole = problem_new(s);
    problem_run(whole);
    shape one = s;
    one.batch = 1;
    problem *piece = problem_new(one);
    for (size_t i = 0; i < s.batch; i++) {
        for (size_t slab = 0; slab < s.layers * s.directions; slab++) {
            size_t state = (slab * s.batch + i) * s.hidden;
            memcpy(piece->pass.hn + slab * s.hidden, whole->pass.h0 + state,
                   s.hidden * sizeof(float));
            memcpy(piece->pass.cn + slab * s.hidden, whole->pass.c0 + state,
                   s.hidden * sizeof(float));
        }
        for (size_t first = 0; first < whole->lengths[i]; first += piece_length) {
            size_t left = whole->lengths[i] - first;
            run_piece(whole, i, first, left < piece_length ? left : piece_length, piece);
        }
        for (size_t slab = 0; slab < s.layers * s.directions; slab++)
            assert_same_bits(SB_F32, s.hidden, piece->pass.hn + slab * s.hidden,
                             whole->pass.hn + (slab * s.batch + i) * s.hidden, "hn of sequence %zu",
                             i);
    }
    problem_free(piece);
    problem_free(whole);
}

Test(rnn, a_sequence_is_the_same_alone_as_in_a_batch)
{
    for (size_t t = 0; use_target(t); t++) {
        assert_same_alone((shape){LSTM, 11, 37, 3, 2, 9, 19}, 9);
        assert_same_alone((shape){GRU, 11, 37, 3, 2, 9, 19}, 9);
    }
}

Test(rnn, a_sequence_is_the_same_in_pieces_with_carried_state)
{
    for (size_t t = 0; use_target(t); t++) {
        for (size_t length = 1; length <= 4; length++) {
            assert_same_alone((shape){LSTM, 11, 37, 3, 1, 9, 4}, length);
            assert_same_alone((shape){GRU, 11, 37, 3, 1, 9, 4}, length);
        }
    }
}

Test(rnn, batch_first_swaps_the_axes_of_x_and_y_alone)
{
    problem *plain = problem_new(small), *swapped = problem_new(small);
    size_t rows = small.steps * small.batch;
    for (size_t row = 0; row < rows; row++)
        memcpy((float *)swapped->pass.x + row * small.inputs,
               plain->pass.x + (row % small.steps * small.batch + row / small.steps) * small.inputs,
               small.inputs * sizeof(float));
    swapped->pass.batch_first = true;
    problem_run(plain);
    problem_run(swapped);
    for (size_t row = 0; row < rows; row++)
        assert_same_bits(SB_F32, plain->width, swapped->pass.y + row * plain->width,
                         plain->pass.y +
                             (row % small.steps * small.batch + row / small.steps) * plain->width,
                         "row %zu", row);
    swapped->pass.y = plain->pass.y;
    assert_same_outputs(swapped, plain, "batch first");
    problem_free(plain);
    problem_free(swapped);
}

Test(rnn, null_inputs_mean_zeros_and_null_outputs_are_skipped)
{
    problem *full = problem_new(small), *sparse = problem_new(small);
    memset((float *)full->pass.h0, 0, full->states * sizeof(float));
    memset((float *)full->pass.c0, 0, full->states * sizeof(float));
    memset((uint64_t *)full->pass.starts, 0, small.batch * sizeof(uint64_t));
    problem_run(full);

    sb_rnn_pass *pass = &sparse->pass;
    pass->h0 = pass->c0 = pass->y = pass->cn = NULL;
    pass->starts = NULL;
    pass->masks = NULL;
    problem_run(sparse);
    assert_same_bits(SB_F32, full->states, pass->hn, full->pass.hn, "hn");
    assert_same_bits(SB_F64, 2 * small.batch, pass->dropped, full->pass.dropped, "dropped");

    *pass = (sb_rnn_pass){.struct_size = sizeof *pass, .steps = 5};
    problem_run(sparse);
    problem_free(full);
    problem_free(sparse);
}

static void call(void *context)
{
    (void)problem_call(context);
}

Test(rnn, the_callers_mode_changes_nothing)
{
    problem *got = problem_new(small), *expected = problem_new(small);
    poison(got);
    poison(expected);
    problem_model(expected);
    assert_same_in_every_mode("sb_lstm_f32", call, got, SB_F32, got->outputs, got->pass.y,
                              expected->pass.y);
    problem_free(got);
    problem_free(expected);
}

/* Restores the problem afterwards. */
static void assert_fails(problem *p, const problem *sound, const char *words)
{
    assert_refused(problem_call(p), words);
    *p = *sound;
}

Test(rnn, bad_arguments_are_refused_by_name_and_write_nothing)
{
    problem *sound = problem_new(small), *untouched = problem_new(small), p = *sound;
    const uint64_t late[7] = {0, UINT64_MAX / 10 - 2};
    const sb_rnn_weights missing[6] = {{sound->pass.x, NULL, NULL, NULL}};

    assert_refused(sb_gru_f32(NULL, &p.pass), "sb_gru_f32: network is null");
    assert_refused(sb_lstm_f32(&p.network, NULL), "sb_lstm_f32: pass is null");
    p.network.struct_size = 0;
    assert_fails(&p, sound, "network.struct_size");
    p.pass.struct_size = 0;
    assert_fails(&p, sound, "pass.struct_size");
    p.network.gru_reset = 2;
    assert_fails(&p, sound, "2 is not an sb_gru_reset");
    p.network.layers = 0;
    assert_fails(&p, sound, "at least 1");
    p.network.hidden_size = SIZE_MAX / 2;
    assert_fails(&p, sound, "overflow");
    p.pass.steps = SIZE_MAX;
    assert_fails(&p, sound, "overflow");
    p.network.weights = missing;
    assert_fails(&p, sound, "weight_hh of layer 0");
    p.pass.x = NULL;
    assert_fails(&p, sound, "x is null");
    p.pass.steps = 3;
    assert_fails(&p, sound, "sequence 0 has length 4");
    p.pass.dropout_rate = NAN;
    p.pass.training = false;
    assert_fails(&p, sound, "not in [0, 1]");
    p.pass.ids = NULL;
    assert_fails(&p, sound, "needs ids");
    p.pass.starts = late;
    assert_fails(&p, sound, "sequence 1 pass the stream's end");

    assert_same_outputs(sound, untouched, "after failures");
    problem_free(sound);
    problem_free(untouched);
}

static double next_number(FILE *file)
{
    char word[64];
    cr_assert_eq(fscanf(file, "%63s", word), 1);
    return strtod(word, NULL);
}

/* Rounding alone differs, and no value is much above 1. */
static void assert_near_file(FILE *file, size_t n, const float *got, const char *what)
{
    for (size_t i = 0; i < n; i++) {
        double expected = next_number(file);
        if (!(fabs(got[i] - expected) <= 0x1p-22))
            cr_assert_fail("%s[%zu] is %a, and PyTorch's is %a", what, i, got[i], expected);
    }
}

Test(rnn, values_agree_with_pytorchs_to_rounding_error)
{
    FILE *file = fopen(TORCH_CASES, "r");
    cr_assert_not_null(file);
    cr_assert_eq(fscanf(file, "#%*[^\n]"), 0);
    for (size_t k = 0; k < 4; k++) {
        size_t n[7];
        for (size_t i = 0; i < 7; i++)
            n[i] = (size_t)next_number(file);
        problem *p = problem_new((shape){n[0], n[1], n[2], n[3], n[4], n[5], n[6]});
        infer(p);
        problem_run(p);
        assert_near_file(file, p->outputs, p->pass.y, "y");
        assert_near_file(file, p->states, p->pass.hn, "hn");
        assert_near_file(file, n[0] == LSTM ? p->states : 0, p->pass.cn, "cn");
        problem_free(p);
    }
    fclose(file);
}
