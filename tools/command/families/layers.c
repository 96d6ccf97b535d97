/* The layers, for sweep, bench and fingerprint. Each maps some batches of one shape to another. */
#include "command/family.h"

#include <string.h>

enum { CHANNELS = 20, HEIGHT = 3, SPARE = CHANNELS * CHANNELS * 9 };

typedef struct {
    sb_tensor x, dy, result;
    sb_tensor spare; /* a long vector of numbers, for parameters */
} operands;

typedef struct {
    sb_status (*call)(const operands *o);
    bool by_sample; /* a sample's result is its own */
} layer;

static sb_tensor parameters(const operands *o, size_t first, int rank, const size_t *shape)
{
    return sb_tensor_of((char *)o->spare.data + first * sb_type_size(o->spare.type), o->spare.type,
                        rank, shape);
}

static sb_tensor by_channel(const operands *o, size_t which)
{
    return parameters(o, which * CHANNELS, 1, (size_t[]){CHANNELS});
}

static sb_convolution_args convolution(const operands *o, size_t groups, size_t stride)
{
    return (sb_convolution_args){sizeof(sb_convolution_args),
                                 o->x,
                                 parameters(o, 0, 4, (size_t[]){CHANNELS, CHANNELS / groups, 3, 3}),
                                 by_channel(o, 1),
                                 o->result,
                                 {1, stride},
                                 {1, 1},
                                 {0},
                                 groups,
                                 false};
}

static sb_status convolve(const operands *o)
{
    sb_convolution_args a = convolution(o, 1, 1);
    return sb_convolve(&a);
}

static sb_status convolve_depthwise(const operands *o)
{
    sb_convolution_args a = convolution(o, CHANNELS, 1);
    return sb_convolve(&a);
}

static sb_status convolve_transposed(const operands *o)
{
    sb_convolution_args a = convolution(o, 2, 2);
    return sb_convolve_transposed(&a);
}

/* The weight takes the place of the result's first elements. */
static sb_status weight_gradient(const operands *o)
{
    sb_convolution_args a = convolution(o, 10, 1);
    a.y = o->dy;
    a.weight = sb_tensor_of(o->result.data, o->result.type, 4, (size_t[]){CHANNELS, 2, 3, 1});
    return sb_convolve_weight_gradient(&a);
}

static sb_status pool(const operands *o)
{
    return sb_pool(&(sb_pool_args){sizeof(sb_pool_args), SB_POOL_MEAN, o->x, o->result,
                                   .taps = {3, 3}, .padding = {1, 1}});
}

static sb_status pool_backward(const operands *o)
{
    return sb_pool_backward(&(sb_pool_args){sizeof(sb_pool_args), SB_POOL_MAX, o->x, o->dy,
                                            o->result, .taps = {3, 3}, .padding = {1, 1}});
}

static sb_batch_norm_args batch_norm_of(const operands *o)
{
    return (sb_batch_norm_args){sizeof(sb_batch_norm_args),
                                true,
                                1e-5,
                                0,
                                o->x,
                                by_channel(o, 0),
                                by_channel(o, 1),
                                .y = o->result,
                                .dy = o->dy,
                                .dx = o->result};
}

static sb_status batch_norm(const operands *o)
{
    sb_batch_norm_args a = batch_norm_of(o);
    return sb_batch_norm(&a);
}

static sb_status batch_norm_backward(const operands *o)
{
    sb_batch_norm_args a = batch_norm_of(o);
    a.mean = by_channel(o, 2);
    a.rstd = by_channel(o, 3);
    return sb_batch_norm_backward(&a);
}

static sb_group_norm_args group_norm_of(const operands *o)
{
    return (sb_group_norm_args){sizeof(sb_group_norm_args),
                                4,
                                false,
                                1e-5,
                                o->x,
                                by_channel(o, 0),
                                by_channel(o, 1),
                                .y = o->result,
                                .dy = o->dy,
                                .dx = o->result};
}

static sb_status group_norm(const operands *o)
{
    sb_group_norm_args a = group_norm_of(o);
    return sb_group_norm(&a);
}

static sb_status group_norm_backward(const operands *o)
{
    sb_group_norm_args a = group_norm_of(o);
    a.mean = parameters(o, 0, 2, (size_t[]){o->x.shape[0], a.groups});
    a.rstd = parameters(o, a.groups, 2, a.mean.shape);
    a.mean.strides[0] = a.rstd.strides[0] = 0;
    return sb_group_norm_backward(&a);
}

/* The first row of one channel of each sample, or of one sample. */
static sb_tensor rows_of(sb_tensor x, size_t channel)
{
    return (sb_tensor){(char *)x.data + (ptrdiff_t)(channel * sb_type_size(x.type)) * x.strides[1],
                       x.type,
                       2,
                       {x.shape[0], x.shape[3]},
                       {x.strides[0], x.strides[3]}};
}

static sb_tensor row_of(sb_tensor x, size_t channel)
{
    x = rows_of(x, channel);
    return (sb_tensor){x.data, x.type, 1, {x.shape[1]}, {x.strides[1]}};
}

static sb_status softmax_backward(const operands *o)
{
    sb_status status = SB_OK;
    for (size_t i = 0; i < 2 && status == SB_OK; i++)
        status = sb_softmax_backward(
            &(sb_softmax_backward_args){sizeof(sb_softmax_backward_args), i == 1, rows_of(o->x, i),
                                        rows_of(o->dy, i), rows_of(o->result, i)});
    return status;
}

static sb_status embedding_bag(const operands *o)
{
    static const int64_t INDICES[] = {3, 1, 4, 1, 5, 9, 2, 6}, OFFSETS[] = {0, 5, 8};
    sb_tensor table = rows_of(o->x, 0), y = rows_of(o->result, 0);
    table.shape[0] = CHANNELS;
    table.strides[0] = o->x.strides[1];
    y.shape[0] = 2;
    y.strides[0] = o->result.strides[1];
    return sb_embedding_bag(
        &(sb_embedding_bag_args){sizeof(sb_embedding_bag_args), table, 8, INDICES, OFFSETS,
                                 parameters(o, 0, 1, (size_t[]){8}), true, .y = y});
}

/* Two steps from zeros. */
static sb_status adam_step(const operands *o)
{
    sb_adam_args a = {sizeof a,
                      row_of(o->result, 0),
                      row_of(o->x, 0),
                      row_of(o->result, 1),
                      row_of(o->result, 2),
                      row_of(o->result, 3),
                      0.1,
                      0.9,
                      0.99,
                      1e-8,
                      0.1,
                      0.19,
                      0.3,
                      false,
                      false};
    sb_status status = sb_adam_step(&a);
    a.gradient = row_of(o->dy, 0);
    return status != SB_OK ? status : sb_adam_step(&a);
}

static sb_status sgd_step(const operands *o)
{
    sb_sgd_args a = {sizeof a,
                     row_of(o->result, 0),
                     row_of(o->x, 0),
                     row_of(o->result, 1),
                     0.1,
                     0.9,
                     0.2,
                     0.1,
                     false,
                     true,
                     false};
    sb_status status = sb_sgd_step(&a);
    a.gradient = row_of(o->dy, 0);
    return status != SB_OK ? status : sb_sgd_step(&a);
}

static size_t count_of(const sb_tensor *x)
{
    return x->shape[0] * CHANNELS * HEIGHT * x->shape[3];
}

static operands make(probe *p, sb_type type, size_t batch, size_t width)
{
    operands o;
    o.x = o.dy = o.result = o.spare =
        sb_tensor_of(NULL, type, 4, (size_t[]){batch, CHANNELS, HEIGHT, width});
    o.x.data = probe_inputs(p, type, INPUT_ORDINARY, count_of(&o.x));
    o.dy.data = probe_inputs(p, type, INPUT_ORDINARY, count_of(&o.x));
    o.spare.data = probe_inputs(p, type, INPUT_ORDINARY, SPARE);
    return o;
}

static char *result_of(probe *p, const array_kernel *kernel, operands o)
{
    o.result.data =
        probe_alloc(p, count_of(&o.result) + 2 * CHANNELS * HEIGHT, sb_type_size(kernel->type));
    probe_ok(p, ((const layer *)kernel->data)->call(&o));
    return o.result.data;
}

static sb_tensor channels_last(probe *p, sb_tensor x)
{
    size_t size = sb_type_size(x.type), area = HEIGHT * x.shape[3];
    char *moved = probe_alloc(p, count_of(&x), size);
    for (size_t i = 0; i < count_of(&x); i++)
        memcpy(moved + ((i / area / CHANNELS * area + i % area) * CHANNELS + i / area % CHANNELS) *
                           size,
               (char *)x.data + i * size, size);
    return (sb_tensor){moved,
                       x.type,
                       4,
                       {x.shape[0], CHANNELS, HEIGHT, x.shape[3]},
                       {x.strides[0], 1, (ptrdiff_t)x.shape[3] * CHANNELS, CHANNELS}};
}

static void sweep(probe *p, const array_kernel *kernel)
{
    for (size_t width = 1; width != 0 && width <= 35; width = probe_next_length(p, width)) {
        const operands o = make(p, kernel->type, 2, width);
        const char *expected = result_of(p, kernel, o);
        size_t count = count_of(&o.x), half = count / 2 * sb_type_size(kernel->type);

        operands other = o;
        other.x = channels_last(p, o.x);
        other.dy = channels_last(p, o.dy);
        probe_compare(p, "layout", kernel->type, count, expected, result_of(p, kernel, other),
                      "width %zu, channels last", width);
        if (!((const layer *)kernel->data)->by_sample)
            continue;
        other = o;
        other.x.shape[0] = other.dy.shape[0] = other.result.shape[0] = 1;
        other.x.data = (char *)o.x.data + half;
        other.dy.data = (char *)o.dy.data + half;
        probe_compare(p, "batch", kernel->type, count / 2, expected + half,
                      result_of(p, kernel, other), "a sample of width %zu alone", width);
    }
}

static void record(probe *p, const array_kernel *kernel)
{
    static const size_t CASES[][2] = {{1, 2}, {3, 19}, {4, 277}};
    bool heavy = ((const layer *)kernel->data)->call == convolve;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const operands o =
            make(p, kernel->type, CASES[i][0], heavy ? CASES[i][1] / 8 + 1 : CASES[i][1]);
        probe_record(p, kernel->type, count_of(&o.x), result_of(p, kernel, o));
    }
}

typedef struct {
    const layer *layer;
    operands operands;
} timed_layer;

static void run_timed(void *context)
{
    const timed_layer *t = context;
    (void)t->layer->call(&t->operands);
}

static void bench(probe *p, const array_kernel *kernel)
{
    timed_layer t = {kernel->data, make(p, kernel->type, 4, 256)};
    t.operands.result.data = result_of(p, kernel, t.operands);
    size_t count = count_of(&t.operands.x);
    timed_case timed = {count, 2 * count * sb_type_size(kernel->type), run_timed, NULL, &t};
    probe_time(p, &timed, "4x%dx%dx256", CHANNELS, HEIGHT);
}

#define LAYER(name, call, by_sample, bench)                                                        \
    {name "_f32", SB_RECIPE, SB_F32, sweep, record, bench, &(const layer){call, by_sample}},       \
    {                                                                                              \
        name "_f64", SB_RECIPE, SB_F64, sweep, record, bench, &(const layer)                       \
        {                                                                                          \
            call, by_sample                                                                        \
        }                                                                                          \
    }

const array_kernel layers_family[] = {
    LAYER("convolve", convolve, true, bench),
    LAYER("convolve_depthwise", convolve_depthwise, true, bench),
    LAYER("convolve_transposed", convolve_transposed, true, bench),
    LAYER("convolve_weight_gradient", weight_gradient, false, bench),
    LAYER("pool", pool, true, bench),
    LAYER("pool_backward", pool_backward, true, bench),
    LAYER("batch_norm", batch_norm, false, bench),
    LAYER("batch_norm_backward", batch_norm_backward, false, bench),
    LAYER("group_norm", group_norm, true, bench),
    LAYER("group_norm_backward", group_norm_backward, true, bench),
    LAYER("softmax_backward", softmax_backward, true, NULL),
    LAYER("embedding_bag", embedding_bag, false, NULL),
    LAYER("adam_step", adam_step, false, NULL),
    LAYER("sgd_step", sgd_step, false, NULL),
    {0},
};
