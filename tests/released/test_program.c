/* A user's program, compiled against a release's headers and run on today's library.
 *
 * It sets every member of every struct that has a struct_size. Each struct ends at a guard page and
 * has junk in its padding, so the library may read only the members that the release had. The
 * results must be those that the release gave; with --record, it prints them as results.inc. */
#include <samebits.h>
#include <samebits/sweep.h>

#include "../support/guarded.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    uint64_t digest;
} recorded[] = {
#include "results.inc"
    {NULL, 0},
};

enum { COUNT = 2048 };

static float input[3][COUNT];
static struct {
    float values[3][COUNT];
    uint8_t bytes[COUNT];
    uint64_t words[16];
} output;

static guarded pages[2];

/* Every member is the caller's to set, struct_size aside. */
static void *junk_struct(size_t page, size_t size)
{
    void *memory = memset(guarded_at(pages[page], GUARDED_END, size), 0xA5, size);
    return memcpy(memory, &size, sizeof size);
}

static sb_status reduce(int operation)
{
    sb_reduce_args *args = junk_struct(0, sizeof *args);
    args->operation = (sb_reduction)operation;
    args->type = SB_F32;
    args->result_type = SB_BF16;
    args->outer = 2;
    args->n = 37;
    args->inner = 3;
    args->x = input[0];
    memcpy(args->x_strides, (ptrdiff_t[]){200, 5, 1}, sizeof args->x_strides);
    args->y = input[1];
    memcpy(args->y_strides, (ptrdiff_t[]){150, 1, 40}, sizeof args->y_strides);
    args->result = output.values[0];
    memcpy(args->result_strides, (ptrdiff_t[]){300, 7, 2}, sizeof args->result_strides);
    args->correction = 1.5;
    return sb_reduce(args);
}

static sb_status gemm(int unused)
{
    (void)unused;
    sb_gemm_args *args = junk_struct(0, sizeof *args);
    args->type = SB_F32;
    args->batch = 2;
    args->m = 5;
    args->n = 19;
    args->k = 11;
    args->alpha = 0.3;
    args->beta = 0.7;
    args->a = input[0];
    args->a_strides = (sb_matrix_strides){70, 13, 1};
    args->b = input[1];
    args->b_strides = (sb_matrix_strides){250, 1, 12};
    args->c = input[2];
    args->c_strides = (sb_matrix_strides){20, 0, 1};
    args->y = output.values[0];
    args->y_strides = (sb_matrix_strides){220, 41, 2};
    return sb_gemm(args);
}

static sb_status norm(int centred)
{
    sb_norm_options *options = junk_struct(0, sizeof *options);
    options->eps = 1e-3F;
    options->parameter_type = SB_F32;
    options->scale = input[1];
    options->shift = input[2];
    options->mean = output.values[1];
    options->rstd = output.values[2];
    return (centred ? sb_layer_norm : sb_rms_norm)(SB_F32, 3, 37, input[0], 40, 1, options,
                                                   output.values[0], 37, 1);
}

static sb_status attention(int typed)
{
    static const uint8_t mask[] = {1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 0, 1, 1};
    sb_attention_options *options = junk_struct(0, sizeof *options);
    options->batch = 2;
    options->heads = 6;
    options->kv_heads = 3;
    options->queries = 4;
    options->keys = 9;
    options->head_size = 7;
    options->value_size = 5;
    options->causal = SB_CAUSAL_END;
    options->mask = mask;
    options->mask_strides = (sb_mask_strides){3, 0, 1, 1};
    options->bias = input[0] + 1000;
    options->bias_strides = (sb_mask_strides){0, 40, 9, 1};
    options->bias_type = SB_F32;
    const float *q = input[0], *k = input[1], *v = input[2];
    const sb_token_strides spaced = {300, 80, 8};
    float *y = output.values[0];
    return typed ? sb_attention_f32(options, 0.3F, q, NULL, k, &spaced, v, NULL, y, NULL)
                 : sb_attention(SB_F32, options, 0.4F, q, NULL, k, NULL, v, &spaced, y, NULL);
}

static sb_status rnn(int lstm)
{
    static const size_t lengths[] = {4, 1, 3};
    static const uint64_t ids[] = {7, 8, 1000}, starts[] = {0, 5, 2};
    sb_rnn_weights weights[4];
    for (size_t i = 0; i < 4; i++) {
        const float *own = input[1] + 400 * i;
        weights[i] = (sb_rnn_weights){own, own + 200, own + 300, own + 320};
    }
    sb_rnn *network = junk_struct(0, sizeof *network);
    network->input_size = 7;
    network->hidden_size = 5;
    network->layers = 2;
    network->bidirectional = true;
    network->weights = weights;

    sb_rnn_pass *pass = junk_struct(1, sizeof *pass);
    pass->steps = 4;
    pass->batch = 3;
    pass->batch_first = true;
    pass->x = input[0];
    pass->lengths = lengths;
    pass->h0 = input[2];
    pass->c0 = input[2] + 100;
    pass->y = output.values[0];
    pass->hn = output.values[1];
    pass->cn = output.values[2];
    pass->training = true;
    pass->dropout_rate = 0.3;
    pass->stream = sb_stream_from_seed(1, "released");
    pass->ids = ids;
    pass->starts = starts;
    pass->masks = output.bytes;
    pass->dropped = output.words;
    return (lstm ? sb_lstm_f32 : sb_gru_f32)(network, pass);
}

/* a - b, but with the wrong sign for the last element at the length in `context`. */
static void strided(void *context, size_t n, const void *a, ptrdiff_t a_stride, const void *b,
                    ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    for (ptrdiff_t i = 0; i < (ptrdiff_t)n; i++) {
        float d = ((const float *)a)[i * a_stride] - ((const float *)b)[i * b_stride];
        ((float *)y)[i * y_stride] = n == *(size_t *)context && (size_t)i == n - 1 ? -d : d;
    }
}

static void contiguous(void *context, size_t n, const void *a, const void *b, void *y)
{
    strided(context, n, a, 1, b, 1, y, 1);
}

static void note_progress(void *context, double done)
{
    *(uint64_t *)context = done >= 0 && done <= 1;
}

static const sb_sweep_options *sweep_options(void)
{
    sb_sweep_options *options = junk_struct(0, sizeof *options);
    options->max_length = 17;
    options->full_length = 15;
    options->value_count = 1;
    options->values = input[0];
    options->second_values = input[1];
    options->seed = 5;
    options->skip = SB_SWEEP_CHUNKS | SB_SWEEP_NEIGHBOURS;
    options->any_nan = 1;
    options->isolate = 0;
    options->progress = note_progress;
    options->progress_context = &output.words[0];
    return options;
}

/* Keeps what the subject decides. How many calls the harness makes is its own affair. */
static sb_status keep(sb_sweep_report *report)
{
    const unsigned known = (SB_SWEEP_PAGE_EDGE << 1) - 1;
    const uint64_t found[] = {report->length,   report->position, report->input[0],
                              report->input[1], report->expected, report->got};
    output.words[1] = report->verdict;
    if (report->verdict == SB_SWEEP_SAME) {
        output.words[2] = report->checks & known;
    } else {
        memcpy(&output.words[2], found, sizeof found);
    }
    bool ran = report->verdict != SB_SWEEP_NOT_RUN;
    if (!ran) {
        fputs(report->text, stderr);
    }
    sb_sweep_free(report);
    return ran ? SB_OK : SB_ERROR_ARGUMENT;
}

static sb_status sweep(int faulty_length)
{
    size_t length = (size_t)faulty_length;
    sb_sweep_subject *subject = junk_struct(1, sizeof *subject);
    subject->name = "difference";
    subject->input_type = SB_F32;
    subject->output_type = SB_F32;
    subject->arity = 2;
    subject->every_target = 1;
    subject->contiguous = contiguous;
    subject->strided = strided;
    subject->context = &length;
    return keep(sb_sweep_run(subject, sweep_options()));
}

/* The library owns an sb_kernel, and may have a longer one than we know. */
static sb_status kernel(int unused)
{
    (void)unused;
    const sb_kernel *hypot = sb_find_kernel("hypot_f32");
    typedef void binary(size_t, const float *, const float *, float *);
    ((binary *)hypot->contiguous)(37, input[0], input[1], output.values[0]);
    snprintf((char *)output.bytes, sizeof output.bytes, "%s %s %d %d %d %d %a", hypot->name,
             hypot->function, hypot->result_class, hypot->input_type, hypot->output_type,
             hypot->arity, hypot->max_ulp);
    return keep(sb_sweep_kernel(hypot, sweep_options()));
}

static const struct {
    const char *name;
    sb_status (*run)(int variant);
    int variant;
} cases[] = {
    {"dot", reduce, SB_DOT},
    {"variance", reduce, SB_VARIANCE},
    {"cumsum", reduce, SB_CUMSUM},
    {"gemm", gemm, 0},
    {"layer_norm", norm, 1},
    {"rms_norm", norm, 0},
    {"attention", attention, 0},
    {"attention_f32", attention, 1},
    {"lstm", rnn, 1},
    {"gru", rnn, 0},
    {"sweep of a sound kernel", sweep, 0},
    {"sweep of a faulty kernel", sweep, 13},
    {"kernel", kernel, 0},
};

/* Multiples of 2^-23 in [-1, 1). */
static void fill_input(void)
{
    uint32_t state = 1;
    for (size_t i = 0; i < 3 * (size_t)COUNT; i++) {
        state = state * 1664525 + 1013904223;
        input[i / COUNT][i % COUNT] = (float)(state >> 8) * 0x1p-23F - 1;
    }
}

/* FNV-1a. */
static uint64_t output_digest(void)
{
    uint64_t digest = 0xCBF29CE484222325;
    for (size_t i = 0; i < sizeof output; i++) {
        digest = (digest ^ ((const uint8_t *)&output)[i]) * 0x100000001B3;
    }
    return digest;
}

static uint64_t recorded_digest(const char *name)
{
    size_t i = 0;
    while (recorded[i].name != NULL && strcmp(recorded[i].name, name) != 0) {
        i++;
    }
    return recorded[i].digest;
}

int main(int argc, char **argv)
{
    bool recording = argc > 1 && strcmp(argv[1], "--record") == 0;
    int failures = 0;
    pages[0] = guarded_new(1024);
    pages[1] = guarded_new(1024);
    fill_input();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *name = cases[i].name;
        memset(&output, 0, sizeof output);
        sb_status status = cases[i].run(cases[i].variant);
        uint64_t digest = output_digest();
        if (status != SB_OK) {
            fprintf(stderr, "%s is refused: %s\n", name, sb_last_error());
            failures++;
        } else if (recording) {
            printf("{\"%s\", 0x%016" PRIX64 "},\n", name, digest);
        } else if (digest != recorded_digest(name)) {
            fprintf(stderr, "%s on %s gives %016" PRIX64 ", but the release gave %016" PRIX64 "\n",
                    name, sb_target(), digest, recorded_digest(name));
            failures++;
        }
    }
    guarded_free(pages[0]);
    guarded_free(pages[1]);
    return failures != 0;
}
