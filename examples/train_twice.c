/* Trains a small network twice from one seed, and compares the bits.
 *
 *     train_twice [--seed N] [--reshuffle] [--unrelated] [--expect HASH]
 *
 * --reshuffle orders the samples anew in each epoch. --unrelated draws from another stream before
 * every step of the second run, which changes nothing. The exit status is 0 if the runs match each
 * other, and the expected hash if there is one.
 *
 * The little arithmetic done here, outside the library, never adds to a product, so no compiler
 * can fuse it.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <samebits.h>

enum { SAMPLES = 8, FEATURES = 2, HIDDEN = 4, BATCH = 4, EPOCHS = 5 };
static const float LEARNING_RATE = 0.05F;

static const float features[SAMPLES][FEATURES] = {{0, 0}, {0, 1}, {1, 0}, {1, 1},
                                                  {2, 1}, {1, 2}, {2, 2}, {3, 1}};
static const float labels[SAMPLES] = {0, 1, 1, 2, 3, 3, 4, 4};

/* Dense(4, relu), then Dense(1). A weight has a row for each output. */
typedef struct {
    float w1[HIDDEN * FEATURES], b1[HIDDEN];
    float w2[HIDDEN], b2[1];
} network;

typedef struct {
    network weights;
    float predictions[SAMPLES];
    float losses[1 + EPOCHS]; /* on all samples, at the start and after each epoch */
} outcome;

typedef struct {
    uint64_t seed;
    bool reshuffle, unrelated;
    const char *expected_hash;
} options;

static void check(sb_status status)
{
    if (status != SB_OK) {
        fprintf(stderr, "train_twice: %s\n", sb_last_error());
        exit(2);
    }
}

/* Glorot's uniform initialisation, from a stream that only this layer uses. */
static void initialise(sb_stream layer, size_t inputs, size_t outputs, float *weight)
{
    float limit = 6.0F / (float)(inputs + outputs);
    sb_sqrt_f32(1, &limit, &limit);
    check(sb_random_uniform_f32(inputs * outputs, layer, 0, -limit, limit, weight));
}

static void predict(const network *net, size_t n, const float *x, float *hidden, float *y)
{
    check(sb_linear_f32(n, HIDDEN, FEATURES, x, FEATURES, net->w1, FEATURES, net->b1, hidden,
                        HIDDEN));
    for (size_t i = 0; i < n * HIDDEN; i++)
        hidden[i] = hidden[i] > 0 ? hidden[i] : 0;
    check(sb_linear_f32(n, 1, HIDDEN, hidden, HIDDEN, net->w2, HIDDEN, net->b2, y, 1));
}

/* Returns the mean squared error. */
static float evaluate(const network *net, float *predictions)
{
    float hidden[SAMPLES * HIDDEN], errors[SAMPLES];
    predict(net, SAMPLES, &features[0][0], hidden, predictions);
    for (size_t i = 0; i < SAMPLES; i++)
        errors[i] = predictions[i] - labels[i];
    return sb_dot_f32(SAMPLES, errors, errors) / SAMPLES;
}

/* Moves a layer against its gradient, given its input and the gradient of its output. */
static void descend(ptrdiff_t inputs, ptrdiff_t outputs, const float *x, const float *dy,
                    float *weight, float *bias)
{
    static const float ones[BATCH] = {1, 1, 1, 1};
    check(sb_gemm_f32(SB_TRANSPOSE, SB_NO_TRANSPOSE, outputs, inputs, BATCH, -LEARNING_RATE, dy,
                      outputs, x, inputs, 1, weight, inputs));
    check(sb_gemm_f32(SB_TRANSPOSE, SB_NO_TRANSPOSE, outputs, 1, BATCH, -LEARNING_RATE, dy, outputs,
                      ones, 1, 1, bias, 1));
}

static void step(network *net, const int64_t *samples)
{
    float x[BATCH * FEATURES], hidden[BATCH * HIDDEN], y[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        memcpy(x + i * FEATURES, features[samples[i]], sizeof features[0]);
    predict(net, BATCH, x, hidden, y);

    float dy[BATCH], dhidden[BATCH * HIDDEN];
    for (size_t i = 0; i < BATCH; i++) {
        dy[i] = (y[i] - labels[samples[i]]) * (2.0F / BATCH);
        for (size_t j = 0; j < HIDDEN; j++)
            dhidden[i * HIDDEN + j] = hidden[i * HIDDEN + j] > 0 ? dy[i] * net->w2[j] : 0;
    }
    descend(HIDDEN, 1, hidden, dy, net->w2, net->b2);
    descend(FEATURES, HIDDEN, x, dhidden, net->w1, net->b1);
}

static void draw_unrelated(uint64_t seed)
{
    float noise[100];
    check(sb_random_normal_f32(100, sb_stream_from_seed(seed, "unrelated"), 0, 0, 1, noise));
}

static outcome train(uint64_t seed, bool reshuffle, bool unrelated)
{
    sb_stream shuffles = sb_stream_from_seed(seed, "shuffle");
    outcome run = {0};
    initialise(sb_stream_from_seed(seed, "hidden"), FEATURES, HIDDEN, run.weights.w1);
    initialise(sb_stream_from_seed(seed, "output"), HIDDEN, 1, run.weights.w2);
    run.losses[0] = evaluate(&run.weights, run.predictions);

    for (size_t epoch = 0; epoch < EPOCHS; epoch++) {
        int64_t order[SAMPLES];
        check(sb_random_permutation(SAMPLES, sb_stream_child_at(shuffles, reshuffle ? epoch : 0), 0,
                                    order));
        for (size_t first = 0; first < SAMPLES; first += BATCH) {
            if (unrelated)
                draw_unrelated(seed);
            step(&run.weights, order + first);
        }
        run.losses[1 + epoch] = evaluate(&run.weights, run.predictions);
    }
    return run;
}

/* FNV-1a. */
static uint64_t hash_of(const network *net)
{
    const unsigned char *bytes = (const unsigned char *)net;
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < sizeof *net; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static bool parse_seed(const char *text, uint64_t *seed)
{
    size_t digits = strspn(text, "0123456789");
    errno = 0;
    *seed = strtoull(text, NULL, 10);
    return digits > 0 && text[digits] == '\0' && errno == 0;
}

static bool parse(int argc, char **argv, options *o)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--reshuffle") == 0)
            o->reshuffle = true;
        else if (strcmp(argv[i], "--unrelated") == 0)
            o->unrelated = true;
        else if (strcmp(argv[i], "--expect") == 0 && i + 1 < argc)
            o->expected_hash = argv[++i];
        else if (strcmp(argv[i], "--seed") != 0 || i + 1 == argc ||
                 !parse_seed(argv[++i], &o->seed))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    options o = {.seed = 2026};
    if (!parse(argc, argv, &o)) {
        fputs("usage: train_twice [--seed N] [--reshuffle] [--unrelated] [--expect HASH]\n",
              stderr);
        return 2;
    }

    outcome first = train(o.seed, o.reshuffle, false);
    outcome second = train(o.seed, o.reshuffle, o.unrelated);
    bool same_weights = memcmp(&first.weights, &second.weights, sizeof first.weights) == 0;
    bool same_predictions =
        memcmp(first.predictions, second.predictions, sizeof first.predictions) == 0;
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, hash_of(&second.weights));

    printf("target: %s\n", sb_target());
    printf("weights match: %s\n", same_weights ? "yes" : "NO");
    printf("predictions match: %s\n", same_predictions ? "yes" : "NO");
    printf("losses:");
    for (size_t i = 0; i <= EPOCHS; i++)
        printf(" %.6f", second.losses[i]);
    printf("\nhash: %s\n", hash);

    bool as_expected = o.expected_hash == NULL || strcmp(hash, o.expected_hash) == 0;
    if (!as_expected)
        fprintf(stderr, "train_twice: expected the hash %s\n", o.expected_hash);
    return same_weights && same_predictions && as_expected ? 0 : 1;
}
