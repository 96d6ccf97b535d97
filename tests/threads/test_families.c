/* The families that test_threads.c leaves out, shared among threads, for ThreadSanitizer to watch.
 * Their own tests go further, but use Criterion. */
#include "src/dropin/blas_names.h"

#include <samebits.h>
#include <stdio.h>
#include <string.h>

enum { LENGTH = 1 << 18, ROW = 256 };

static float x[LENGTH];

static sb_status normal(float *y)
{
    return sb_random_normal_f32(LENGTH, sb_stream_from_seed(1, "x"), 5, 0, 0.25F, y);
}

static sb_status dropout(float *y)
{
    enum { N = LENGTH / 2 };
    return sb_dropout_f32(N, sb_stream_from_seed(1, "mask"), 3, 0.4, true, x, y,
                          (uint8_t *)(y + N));
}

static sb_status log_softmax(float *y)
{
    return sb_log_softmax_f32(LENGTH / ROW, ROW, x, ROW, y, ROW);
}

static sb_status layer_norm(float *y)
{
    return sb_layer_norm_f32(LENGTH / ROW, ROW, x, ROW, x, x + ROW, 1e-5F, y, ROW);
}

static sb_status attention(float *y)
{
    sb_attention_options options = {.struct_size = sizeof options,
                                    .batch = 2,
                                    .heads = 4,
                                    .kv_heads = 2,
                                    .queries = 96,
                                    .keys = 96,
                                    .head_size = 32,
                                    .value_size = 32,
                                    .causal = SB_CAUSAL_START};
    return sb_attention_f32(&options, 0.2F, x, NULL, x + 1, NULL, x + 2, NULL, y, NULL);
}

static sb_status attention_gradients(size_t batch, float *y)
{
    const sb_attention_options options = {sizeof options,  batch,       2, 1, 150, 150, 32, 32,
                                          SB_CAUSAL_START, .softcap = 3};
    sb_attention_backward_args args = {sizeof args, x, x + 1, x + 2, .dy = x + 3};
    args.dq = y;
    args.dk = y + LENGTH / 2;
    args.dv = y + LENGTH / 4 * 3;
    return sb_attention_backward(SB_F32, &options, 0.2F, &args);
}

static sb_status attention_backward_by_tiles(float *y)
{
    return attention_gradients(1, y);
}

static sb_status attention_backward_by_heads(float *y)
{
    return attention_gradients(5, y);
}

static sb_status gru_steps(float *y)
{
    enum { BATCH = 128, N = BATCH * ROW };
    static float h[N], kept[SB_GRU_KEPT * N];
    memcpy(h, x, sizeof h);
    memcpy(y, x, sizeof h);
    const sb_rnn_step_args step = {sizeof step, SB_F32, BATCH, ROW, x, x + 1, h, NULL, kept};
    const sb_rnn_step_backward_args back = {sizeof back, SB_F32, BATCH, ROW,   kept,
                                            h,           y,      NULL,  y + N, y + 4 * N};
    sb_status status = sb_gru_step(&step);
    return status != SB_OK ? status : sb_gru_step_backward(&back);
}

static sb_status lstm(float *y)
{
    const sb_rnn_weights one = {x, x + 1, x + 2, x + 3};
    const sb_rnn_weights weights[] = {one, one, one, one};
    const uint64_t ids[24] = {0};
    sb_rnn network = {.struct_size = sizeof network,
                      .input_size = 20,
                      .hidden_size = 50,
                      .layers = 2,
                      .bidirectional = true,
                      .weights = weights};
    sb_rnn_pass pass = {.struct_size = sizeof pass,
                        .steps = 8,
                        .batch = 24,
                        .x = x,
                        .training = true,
                        .dropout_rate = 0.25,
                        .ids = ids};
    pass.y = y;
    return sb_lstm_f32(&network, &pass);
}

static sb_status fft(float *y)
{
    sb_fft_plan *plan = NULL;
    const sb_fft_args args = {sizeof args, LENGTH / ROW - 1, 1, x, ROW, 1, y, ROW / 2, 1};
    sb_status status = sb_fft_plan_new(SB_F32, SB_FFT_REAL, 200, &plan);
    if (status == SB_OK)
        status = sb_fft(plan, &args);
    sb_fft_plan_free(plan);
    return status;
}

/* Each reads the last one's result. */
static sb_status layers(float *y)
{
    const size_t shape[] = {2, 32, 32, 32}, taps[] = {32, 32, 1, 2};
    sb_tensor images[4];
    for (size_t i = 0; i < 4; i++)
        images[i] = sb_tensor_of(y + i * (LENGTH / 4), SB_F32, 4, shape);
    sb_convolution_args c = {sizeof c, sb_tensor_of(x, SB_F32, 4, shape),
                             sb_tensor_of(x, SB_F32, 4, taps), .y = images[0]};
    const sb_batch_norm_args b = {sizeof b, true, .x = images[0], .y = images[1]};
    const sb_group_norm_args g = {sizeof g, 4, .x = images[1], .y = images[2]};
    if (sb_convolve(&c) != SB_OK || sb_batch_norm(&b) != SB_OK || sb_group_norm(&g) != SB_OK)
        return SB_ERROR_ARGUMENT;
    c.y = images[2];
    c.weight.data = images[3].data;
    return sb_convolve_weight_gradient(&c);
}

/* A product in tiles, one into a triangle, and a solve. */
static sb_status blas(float *y)
{
    const int n = 128;
    cgemm_("N", "C", &n, &n, &n, x, x, &n, x + 2, &n, x, y, &n);
    cherk_("L", "N", &n, &n, x, x, &n, x, y, &n);
    ctrsm_("L", "U", "N", "U", &n, &n, x, x, &n, y, &n);
    return SB_OK;
}

static const struct {
    const char *name;
    sb_status (*run)(float *y);
} CALLS[] = {{"normal", normal},
             {"dropout", dropout},
             {"log_softmax", log_softmax},
             {"layer_norm", layer_norm},
             {"attention", attention},
             {"attention_backward by tiles", attention_backward_by_tiles},
             {"attention_backward by heads", attention_backward_by_heads},
             {"gru_step", gru_steps},
             {"lstm", lstm},
             {"fft", fft},
             {"layers", layers},
             {"blas", blas}};

int main(void)
{
    static float results[2][LENGTH];
    int failures = normal(x) != SB_OK;
    for (size_t i = 0; i < sizeof CALLS / sizeof *CALLS; i++) {
        memset(results, 0, sizeof results);
        bool same =
            sb_set_threads(1) == SB_OK && CALLS[i].run(results[0]) == SB_OK &&
            sb_set_threads(4) == SB_OK && CALLS[i].run(results[1]) == SB_OK &&
            memcmp((const char *)results[0], (const char *)results[1], sizeof results[0]) == 0;
        printf("%s on %s, 1 and 4 threads: %s %s\n", CALLS[i].name, sb_target(),
               same ? "same" : "FAILED", sb_last_error());
        failures += !same;
    }
    return failures != 0;
}
