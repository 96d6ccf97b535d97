/* Fourier transforms, for sweep, bench and fingerprint. */
#include "command/family.h"

typedef struct {
    sb_fft_domain domain;
    sb_status (*call)(const sb_fft_plan *plan, const sb_fft_args *args);
} direction;

/* Contiguous lines, and a plan that the maker frees. */
typedef struct {
    const direction *way;
    sb_type type;
    sb_fft_plan *plan;
    sb_fft_args args;
    size_t x_parts, y_reals; /* of an element of x, and of a line of y */
} problem;

static problem make(probe *p, const array_kernel *kernel, size_t n, size_t batch)
{
    problem c = {kernel->data, kernel->type, NULL, sb_fft_args_for(NULL, NULL), 2, 2 * n};
    probe_ok(p, sb_fft_plan_new(c.type, c.way->domain, n, &c.plan));
    size_t x_n = n, y_n = n;
    if (c.way->domain == SB_FFT_REAL && c.way->call == sb_fft) {
        y_n = n / 2 + 1;
        c.x_parts = 1;
        c.y_reals = 2 * y_n;
    } else if (c.way->domain == SB_FFT_REAL) {
        x_n = n / 2 + 1;
        c.y_reals = n;
    }
    c.args.batch = batch;
    c.args.scale = 0.3;
    c.args.x = probe_inputs(p, c.type, INPUT_ORDINARY, batch * x_n * c.x_parts);
    c.args.x_batch_stride = (ptrdiff_t)x_n;
    c.args.y_batch_stride = (ptrdiff_t)y_n;
    return c;
}

static char *result_of(probe *p, problem c)
{
    c.args.y = probe_alloc(p, c.args.batch * c.y_reals, sb_type_size(c.type));
    probe_ok(p, c.way->call(c.plan, &c.args));
    return c.args.y;
}

static void sweep(probe *p, const array_kernel *kernel)
{
    size_t size = sb_type_size(kernel->type);
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        const size_t batch = n <= 70 || n % 64 == 0 ? 17 : 2;
        const problem c = make(p, kernel, n, batch);
        const char *x = c.args.x, *expected = result_of(p, c);
        size_t x_n = (size_t)c.args.x_batch_stride, element = c.x_parts * size;

        problem alone = c;
        alone.args.batch = 1;
        alone.args.x = x + x_n * element;
        probe_compare(p, "batch", c.type, c.y_reals, expected + c.y_reals * size,
                      result_of(p, alone), "a line of %zu alone", n);

        char *columns = probe_alloc(p, batch * x_n, element);
        for (size_t i = 0; i < batch * x_n; i++)
            memcpy(columns + (i % x_n * batch + i / x_n) * element, x + i * element, element);
        problem by_columns = c;
        by_columns.args.x = columns;
        by_columns.args.x_batch_stride = 1;
        by_columns.args.x_stride = (ptrdiff_t)batch;
        probe_compare(p, "layout", c.type, batch * c.y_reals, expected, result_of(p, by_columns),
                      "%zu interleaved lines of %zu", batch, n);
        sb_fft_plan_free(c.plan);
    }
}

static void record(probe *p, const array_kernel *kernel)
{
    static const size_t CASES[][2] = {{1, 3},    {2, 17},   {7, 17},   {30, 17},  {113, 9},
                                      {127, 17}, {254, 2},  {512, 67}, {1001, 1}, {1009, 1},
                                      {2189, 1}, {3600, 1}, {6561, 1}, {8192, 1}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const problem c = make(p, kernel, CASES[i][0], CASES[i][1]);
        probe_record(p, c.type, c.args.batch * c.y_reals, result_of(p, c));
        sb_fft_plan_free(c.plan);
    }
}

static void run_timed(void *context)
{
    const problem *c = context;
    (void)c->way->call(c->plan, &c->args);
}

static void bench(probe *p, const array_kernel *kernel)
{
    const size_t n = 1024, batch = 16;
    problem c = make(p, kernel, n, batch);
    c.args.y = result_of(p, c);
    timed_case timed = {batch * n, 2 * batch * c.y_reals * sb_type_size(c.type), run_timed, NULL,
                        &c};
    probe_time(p, &timed, "%zux%zu", batch, n);
    sb_fft_plan_free(c.plan);
}

static const direction fft = {SB_FFT_COMPLEX, sb_fft}, ifft = {SB_FFT_COMPLEX, sb_ifft};
static const direction rfft = {SB_FFT_REAL, sb_fft}, irfft = {SB_FFT_REAL, sb_ifft};

const array_kernel fft_family[] = {
    {"fft_f32", SB_RECIPE, SB_F32, sweep, record, bench, &fft},
    {"fft_f64", SB_RECIPE, SB_F64, sweep, record, bench, &fft},
    {"ifft_f32", SB_RECIPE, SB_F32, sweep, record, bench, &ifft},
    {"ifft_f64", SB_RECIPE, SB_F64, sweep, record, bench, &ifft},
    {"rfft_f32", SB_RECIPE, SB_F32, sweep, record, bench, &rfft},
    {"rfft_f64", SB_RECIPE, SB_F64, sweep, record, bench, &rfft},
    {"irfft_f32", SB_RECIPE, SB_F32, sweep, record, bench, &irfft},
    {"irfft_f64", SB_RECIPE, SB_F64, sweep, record, bench, &irfft},
    {0},
};
