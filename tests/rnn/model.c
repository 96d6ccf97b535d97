/* Of the library this uses only streams and their masks, which have a model of their own. */
#include <math.h>
#include <stdlib.h>

#include "problem.h"

static float rounded(const char *function, float x)
{
    return f32_from_bits(
        (uint32_t)oracle_result(oracle_find(function), SB_F32, SB_F32, f32_bits(x), 0));
}

static float settled(float x)
{
    return isnan(x) ? f32_from_bits(0x7fc00000) : x;
}

static void affine(size_t rows, size_t n, const float *weight, const float *bias, const float *x,
                   float *y)
{
    for (size_t row = 0; row < rows; row++) {
        float t = 0;
        for (size_t k = 0; k < n; k++)
            t = fmaf(x[k], weight[row * n + k], t);
        y[row] = (t + 0) + (bias != NULL ? bias[row] : 0);
    }
}

static void cell(shape s, bool resets_before, const sb_rnn_weights *w, size_t inputs,
                 const float *x, float *h, float *c)
{
    size_t n = s.hidden, rows = s.gates * n;
    float *a = calloc(2 * rows + n, sizeof *a), *b = a + rows;
    affine(rows, inputs, w->weight_ih, w->bias_ih, x, a);
    affine(rows, n, w->weight_hh, w->bias_hh, h, b);
    if (s.gates == GRU && resets_before) {
        for (size_t j = 0; j < n; j++)
            b[rows + j] = rounded("sigmoid", a[j] + b[j]) * h[j];
        affine(n, n, w->weight_hh + 2 * n * n, w->bias_hh != NULL ? w->bias_hh + 2 * n : NULL,
               b + rows, b + 2 * n);
    }
    for (size_t j = 0; j < n; j++) {
        float first = rounded("sigmoid", a[j] + b[j]);
        float second = rounded("sigmoid", a[n + j] + b[n + j]);
        if (s.gates == LSTM) {
            c[j] = settled(second * c[j] + first * rounded("tanh", a[2 * n + j] + b[2 * n + j]));
            h[j] = settled(rounded("sigmoid", a[3 * n + j] + b[3 * n + j]) * rounded("tanh", c[j]));
        } else {
            float fresh =
                rounded("tanh", a[2 * n + j] + (resets_before ? 1 : first) * b[2 * n + j]);
            h[j] = settled(fresh + second * (h[j] - fresh));
        }
    }
    free(a);
}

static void drop(const problem *p, size_t layer, size_t i, float *rows)
{
    const sb_rnn_pass *pass = &p->pass;
    double rate = pass->training ? pass->dropout_rate : 0;
    sb_stream stream = sb_stream_child_at(sb_stream_child_at(pass->stream, pass->ids[i]), layer);
    uint64_t dropped = 0;
    for (size_t t = 0; t < pass->steps; t++) {
        uint8_t *mask = pass->masks + ((layer * pass->steps + t) * pass->batch + i) * p->mask_bytes;
        memset(mask, 0, p->mask_bytes);
        if (t >= p->lengths[i])
            continue;
        (void)sb_dropout_mask(p->width, stream, (pass->starts[i] + t) * p->width, rate, mask);
        for (size_t j = 0; j < p->width; j++) {
            bool kept = mask[j / 8] >> j % 8 & 1;
            rows[t * p->width + j] = kept ? rows[t * p->width + j] * (float)(1 / (1 - rate)) : 0;
            dropped += !kept;
        }
    }
    pass->dropped[layer * pass->batch + i] = dropped;
}

static void run_sequence(const problem *p, size_t i)
{
    shape s = p->shape;
    const sb_rnn_pass *pass = &p->pass;
    size_t length = p->lengths[i], inputs = s.inputs;
    float *x = calloc(s.steps * inputs + 1, sizeof *x);
    for (size_t t = 0; t < length; t++)
        memcpy(x + t * inputs, pass->x + (t * s.batch + i) * inputs, inputs * sizeof *x);

    for (size_t layer = 0; layer < s.layers; layer++) {
        float *y = calloc(s.steps * p->width + 1, sizeof *y);
        for (size_t d = 0; d < s.directions; d++) {
            size_t slab = layer * s.directions + d, state = (slab * s.batch + i) * s.hidden;
            float *h = memcpy(pass->hn + state, pass->h0 + state, s.hidden * sizeof *h);
            if (s.gates == LSTM)
                memcpy(pass->cn + state, pass->c0 + state, s.hidden * sizeof *h);
            for (size_t k = 0; k < length; k++) {
                size_t t = d == 0 ? k : length - 1 - k;
                cell(s, p->network.gru_reset == SB_RESET_BEFORE, &p->network.weights[slab], inputs,
                     x + t * inputs, h, pass->cn + state);
                memcpy(y + t * p->width + d * s.hidden, h, s.hidden * sizeof *h);
            }
        }
        if (layer + 1 < s.layers)
            drop(p, layer, i, y);
        free(x);
        x = y;
        inputs = p->width;
    }
    for (size_t t = 0; t < s.steps; t++)
        memcpy(pass->y + (t * s.batch + i) * inputs, x + t * inputs, inputs * sizeof *x);
    free(x);
}

void problem_model(const problem *p)
{
    for (size_t i = 0; i < p->shape.batch; i++)
        run_sequence(p, i);
}
