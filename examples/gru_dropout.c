/* One GRU with its dropout set at run time: at rate 1, in inference, and at rate 0.5.
 *
 * At rate 1 the last layer sees only zeros, and with no biases it stays at zero. The exit status is
 * 0 if that pass alone gives all zeros.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <samebits.h>

enum { LAYERS = 5, UNITS = 3, STEPS = 128, BATCH = 100 };
enum { WEIGHTS = 3 * UNITS * UNITS, VALUES = STEPS * BATCH * UNITS };

static float x[VALUES], y[VALUES];

static void check(sb_status status)
{
    if (status != SB_OK) {
        fprintf(stderr, "gru_dropout: %s\n", sb_last_error());
        exit(2);
    }
}

static bool gives_only_zeros(const sb_rnn *gru, bool training, double rate)
{
    uint64_t ids[BATCH], counts[(LAYERS - 1) * BATCH];
    for (size_t i = 0; i < BATCH; i++)
        ids[i] = i;
    const sb_rnn_pass pass = {.struct_size = sizeof pass,
                              .steps = STEPS,
                              .batch = BATCH,
                              .x = x,
                              .y = y,
                              .training = training,
                              .dropout_rate = rate,
                              .stream = sb_stream_from_seed(2026, "dropout"),
                              .ids = ids,
                              .dropped = counts};
    check(sb_gru_f32(gru, &pass));

    uint64_t dropped = 0;
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++)
        dropped += counts[i];
    size_t zeros = 0;
    for (size_t i = 0; i < VALUES; i++)
        zeros += y[i] == 0;
    printf("%-9s at rate %.1f: dropped %6" PRIu64 " of %d; %5zu of %d outputs are zero\n",
           training ? "training" : "inference", rate, dropped, (LAYERS - 1) * VALUES, zeros,
           VALUES);
    return zeros == VALUES;
}

int main(void)
{
    float parameters[LAYERS][2 * WEIGHTS];
    sb_rnn_weights weights[LAYERS];
    for (size_t layer = 0; layer < LAYERS; layer++) {
        sb_stream stream = sb_stream_child_at(sb_stream_from_seed(2026, "weights"), layer);
        float *both = parameters[layer];
        check(sb_random_uniform_f32((size_t)2 * WEIGHTS, stream, 0, -0.5F, 0.5F, both));
        weights[layer] = (sb_rnn_weights){.weight_ih = both, .weight_hh = both + WEIGHTS};
    }
    const sb_rnn gru = {.struct_size = sizeof gru,
                        .input_size = UNITS,
                        .hidden_size = UNITS,
                        .layers = LAYERS,
                        .weights = weights};
    for (size_t i = 0; i < VALUES; i++)
        x[i] = 1;

    bool at_one = gives_only_zeros(&gru, true, 1.0);
    bool in_inference = gives_only_zeros(&gru, false, 1.0);
    bool at_half = gives_only_zeros(&gru, true, 0.5);
    return at_one && !in_inference && !at_half ? 0 : 1;
}
