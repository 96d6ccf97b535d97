/* Random streams and dropout, for sweep, bench and fingerprint. */
#include "command/family.h"

#include <math.h>

enum { THREADED_LENGTH = 70001, TIMED_LENGTH = 4096 };

/* Slices from here cross a carry in the counter of Philox. */
static const uint64_t FAR_OFFSET = (UINT64_C(1) << 40) - 35;

/* Elements `offset` on of one kernel. Only dropout reads x. */
typedef struct {
    const array_kernel *kernel;
    size_t n;
    sb_stream stream;
    uint64_t offset;
    const char *x;
    char *y;
} slice;

typedef struct {
    sb_status (*fill)(const slice *s);
    size_t integer_size; /* 0 for floating point */
} distribution;

static sb_status fill_bits(const slice *s)
{
    return sb_random_bits(s->n, s->stream, s->offset, (uint32_t *)s->y);
}

static sb_status fill_uniform(const slice *s)
{
    return sb_random_uniform(s->kernel->type, s->n, s->stream, s->offset, -0.3, 1.7, s->y);
}

static sb_status fill_normal(const slice *s)
{
    return sb_random_normal(s->kernel->type, s->n, s->stream, s->offset, 0.1, 1.3, s->y);
}

/* These intervals need each of the three proposals. */
static sb_status fill_truncated(const slice *s)
{
    static const double bounds[][2] = {
        [SB_F16] = {-0.5, 1}, [SB_BF16] = {-INFINITY, 0.5}, [SB_F32] = {-2, 2}, [SB_F64] = {3, 5}};
    sb_type type = s->kernel->type;
    return sb_random_truncated_normal(type, s->n, s->stream, s->offset, 0, 1, bounds[type][0],
                                      bounds[type][1], s->y);
}

static sb_status fill_bernoulli(const slice *s)
{
    return sb_random_bernoulli(s->n, s->stream, s->offset, 0.3, (uint8_t *)s->y);
}

/* One attempt in 256 is rejected. */
static sb_status fill_integers(const slice *s)
{
    return sb_random_integers(s->n, s->stream, s->offset, -5, INT64_C(1) << 56, (int64_t *)s->y);
}

static sb_status fill_permutation(const slice *s)
{
    return sb_random_permutation(s->n, s->stream, s->offset, (int64_t *)s->y);
}

static sb_status fill_dropout(const slice *s)
{
    return sb_dropout(s->kernel->type, s->n, s->stream, s->offset, 0.1, true, s->x, s->y, NULL);
}

static const distribution *distribution_of(const array_kernel *kernel)
{
    return kernel->data;
}

static size_t size_of(const array_kernel *kernel)
{
    size_t size = distribution_of(kernel)->integer_size;
    return size != 0 ? size : sb_type_size(kernel->type);
}

static int result_type(const array_kernel *kernel)
{
    size_t size = distribution_of(kernel)->integer_size;
    return size == 0 ? (int)kernel->type : size == 1 ? PROBE_U8 : size == 4 ? PROBE_U32 : PROBE_U64;
}

static void run(probe *p, const slice *s)
{
    probe_ok(p, distribution_of(s->kernel)->fill(s));
}

static slice drawn(probe *p, const array_kernel *kernel, size_t n, uint64_t offset)
{
    sb_stream stream = sb_stream_child_at(sb_stream_from_seed(2026, "a name of three pieces"), n);
    slice s = {kernel, n, stream, offset, NULL, probe_alloc(p, n, size_of(kernel))};
    if (distribution_of(kernel)->fill == fill_dropout)
        s.x = probe_inputs(p, kernel->type, INPUT_WIDE, n);
    run(p, &s);
    return s;
}

/* Draws part of `whole` again, into y, and compares. */
static void check_part(probe *p, const char *check, const slice *whole, size_t start, size_t n,
                       char *y)
{
    size_t skipped = start * size_of(whole->kernel);
    slice part = {whole->kernel,
                  n,
                  whole->stream,
                  whole->offset + start,
                  whole->x != NULL ? whole->x + skipped : NULL,
                  y};
    run(p, &part);
    probe_compare(p, check, result_type(whole->kernel), n, whole->y + skipped, y,
                  "%zu elements from element %zu", n, start);
}

static void sweep_slices(probe *p, const array_kernel *kernel)
{
    size_t longest = probe_max_length(p);
    slice whole = drawn(p, kernel, 2 * longest, FAR_OFFSET);
    char *y = probe_alloc(p, longest + 16, size_of(kernel));
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        check_part(p, "length", &whole, 0, n, y);
        check_part(p, "offset", &whole, 1 + probe_below(p, longest), n,
                   y + n % 16 * size_of(kernel));
    }
}

static void sweep_dropout(probe *p, const array_kernel *kernel)
{
    sweep_slices(p, kernel);
    slice s = drawn(p, kernel, probe_max_length(p), FAR_OFFSET);
    uint8_t *mask = probe_alloc(p, (s.n + 7) / 8, 1);
    void *y = probe_alloc(p, s.n, size_of(kernel));
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        probe_ok(p, sb_dropout_mask(n, s.stream, s.offset, 0.1, mask));
        probe_ok(p, sb_dropout_backward(kernel->type, n, s.stream, 0, 0.1, true, mask, s.x, y));
        probe_compare(p, "mask", kernel->type, n, s.y, y, "length %zu", n);
    }
}

static void sweep_permutation(probe *p, const array_kernel *kernel)
{
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        slice s = drawn(p, kernel, n, FAR_OFFSET);
        uint64_t *items = probe_alloc(p, n, sizeof *items);
        for (size_t i = 0; i < n; i++)
            items[i] = i;
        probe_ok(p, sb_random_shuffle(n, sizeof *items, s.stream, s.offset, items));
        probe_compare(p, "shuffle", PROBE_U64, n, s.y, items, "length %zu", n);
    }
}

static void record(probe *p, const array_kernel *kernel)
{
    probe_record(p, result_type(kernel), THREADED_LENGTH, drawn(p, kernel, THREADED_LENGTH, 0).y);
    probe_record(p, result_type(kernel), 70, drawn(p, kernel, 70, FAR_OFFSET).y);
}

static void run_timed(void *context)
{
    const slice *s = context;
    (void)distribution_of(s->kernel)->fill(s);
}

static void bench(probe *p, const array_kernel *kernel)
{
    slice s = drawn(p, kernel, TIMED_LENGTH, 0);
    timed_case timed = {s.n, s.n * size_of(kernel) * (s.x != NULL ? 2 : 1), run_timed, NULL, &s};
    probe_time(p, &timed, "%zu", s.n);
}

static const distribution bits = {fill_bits, 4}, uniform = {fill_uniform, 0},
                          normal = {fill_normal, 0}, truncated = {fill_truncated, 0},
                          bernoulli = {fill_bernoulli, 1}, integers = {fill_integers, 8},
                          permutation = {fill_permutation, 8}, dropout = {fill_dropout, 0};

const array_kernel random_family[] = {
    {"random_bits", SB_RECIPE, SB_F32, sweep_slices, record, bench, &bits},
    {"random_uniform_f16", SB_RECIPE, SB_F16, sweep_slices, record, bench, &uniform},
    {"random_uniform_bf16", SB_RECIPE, SB_BF16, sweep_slices, record, bench, &uniform},
    {"random_uniform_f32", SB_RECIPE, SB_F32, sweep_slices, record, bench, &uniform},
    {"random_uniform_f64", SB_RECIPE, SB_F64, sweep_slices, record, bench, &uniform},
    {"random_normal_f16", SB_RECIPE, SB_F16, sweep_slices, record, bench, &normal},
    {"random_normal_bf16", SB_RECIPE, SB_BF16, sweep_slices, record, bench, &normal},
    {"random_normal_f32", SB_RECIPE, SB_F32, sweep_slices, record, bench, &normal},
    {"random_normal_f64", SB_RECIPE, SB_F64, sweep_slices, record, bench, &normal},
    {"random_truncated_normal_f16", SB_RECIPE, SB_F16, sweep_slices, record, bench, &truncated},
    {"random_truncated_normal_bf16", SB_RECIPE, SB_BF16, sweep_slices, record, bench, &truncated},
    {"random_truncated_normal_f32", SB_RECIPE, SB_F32, sweep_slices, record, bench, &truncated},
    {"random_truncated_normal_f64", SB_RECIPE, SB_F64, sweep_slices, record, bench, &truncated},
    {"random_bernoulli", SB_RECIPE, SB_F64, sweep_slices, record, bench, &bernoulli},
    {"random_integers", SB_RECIPE, SB_F64, sweep_slices, record, bench, &integers},
    {"random_permutation", SB_RECIPE, SB_F64, sweep_permutation, record, bench, &permutation},
    {"dropout_f16", SB_RECIPE, SB_F16, sweep_dropout, record, bench, &dropout},
    {"dropout_bf16", SB_RECIPE, SB_BF16, sweep_dropout, record, bench, &dropout},
    {"dropout_f32", SB_RECIPE, SB_F32, sweep_dropout, record, bench, &dropout},
    {"dropout_f64", SB_RECIPE, SB_F64, sweep_dropout, record, bench, &dropout},
    {0},
};
