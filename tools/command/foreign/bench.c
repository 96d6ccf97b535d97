/* The function in `bench` and `fingerprint`. An element-wise one takes the callbacks of our own
 * kernels, so that equal results give equal hashes. */
#include "product.h"

#include "common/call.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 200, LARGEST_SIDE = 4096 };

/* The last is large enough for threads. */
static void record_product(probe *p, const array_kernel *kernel)
{
    static const size_t shapes[][3] = {{1, 1, 1},    {2, 17, 3},   {7, 65, 8},
                                       {13, 16, 33}, {1, 200, 64}, {27, 33, 70},
                                       {6, 1, 521},  {3, 5, 4099}, {150, 130, 700}};
    foreign *f = (foreign *)kernel->data;
    size_t count = sizeof shapes / sizeof *shapes;
    for (size_t i = 0; i < 2 * count; i++) {
        const size_t *shape = shapes[i / 2];
        size_t k = shape[2] * (f->kind < GEMV && i / 2 + 1 == count ? 300 : 1);
        product x = product_new(p, f, shape[0], shape[1], k, i % 2 != 0);
        const void *results = product_compute(p, f, &x, &(layout){0});
        if (results == NULL) {
            p->failed_check = "stray write";
            return;
        }
        probe_record(p, (int)f->output_type, x.m * x.n, results);
        probe_release(p);
    }
}

/* One product, for both sides. */
typedef struct contest {
    staged theirs;
    sb_reduce_args reduction;
    sb_gemm_args gemm;
} contest;

static void run_theirs(void *context)
{
    staged_call(&((contest *)context)->theirs);
}

static void run_ours(void *context)
{
    const contest *c = context;
    (void)(c->theirs.foreign->kind < GEMV ? sb_reduce(&c->reduction) : sb_gemm(&c->gemm));
}

static sb_matrix_strides strides_of(const operand *o)
{
    return (sb_matrix_strides){0, (ptrdiff_t)o->row_stride, (ptrdiff_t)o->column_stride};
}

static contest new_contest(probe *p, foreign *f, sb_reduction operation, size_t m, size_t n,
                           size_t k)
{
    product x = product_new(p, f, m, n, k, false);
    contest c;
    c.theirs = product_stage(p, f, &x, &(layout){0});
    const operand *o = c.theirs.operands;
    c.reduction = (sb_reduce_args){.struct_size = sizeof c.reduction,
                                   .operation = operation,
                                   .type = f->type,
                                   .result_type = f->output_type,
                                   .outer = 1,
                                   .n = k,
                                   .inner = 1,
                                   .x = o[LEFT].first,
                                   .x_strides = {0, 1, 0},
                                   .y = o[RIGHT].first,
                                   .y_strides = {0, 1, 0},
                                   .result = o[RESULT].first};
    c.gemm = (sb_gemm_args){.struct_size = sizeof c.gemm,
                            .type = f->type,
                            .batch = 1,
                            .m = x.m,
                            .n = x.n,
                            .k = k,
                            .alpha = 1,
                            .a = o[LEFT].first,
                            .a_strides = strides_of(&o[LEFT]),
                            .b = o[RIGHT].first,
                            .b_strides = strides_of(&o[RIGHT]),
                            .y = o[RESULT].first,
                            .y_strides = strides_of(&o[RESULT]),
                            .product = SB_PRODUCT_BLOCKED};
    return c;
}

/* What of ours gives about the same results. It lies in shared memory. */
typedef struct match {
    const char *function; /* null if nothing does */
    sb_reduction operation;
} match;

static match *found;

static void time_product(probe *p, foreign *f, size_t m, size_t n, size_t k)
{
    contest c = new_contest(p, f, found->operation, m, n, k);
    m = c.gemm.m;
    n = c.gemm.n;
    size_t inputs = m * k + (f->kind == SUM ? 0 : k * n);
    size_t bytes = inputs * sb_type_size(f->type) + m * n * sb_type_size(f->output_type);
    timed_case timed = {m * n * k, bytes, found->function != NULL ? run_ours : NULL, NULL, &c};
    p->run_foreign = run_theirs;
    if (f->kind >= GEMV)
        probe_time_product(p, &timed, "%zux%zux%zu", m, n, k);
    else
        (f->kind == DOT ? probe_time_product : probe_time)(p, &timed, "%zu", k);
    probe_release(p);
}

/* For matrices, a length is that of every side. */
static void bench_product(probe *p, const array_kernel *kernel)
{
    foreign *f = (foreign *)kernel->data;
    const request *r = p->request;
    if (f->kind >= GEMV && r->length_count == 0 && r->max_length == 0) {
        time_product(p, f, 128, 128, 128);
        time_product(p, f, f->kind == GEMM ? 1 : 768, 768, 768);
        return;
    }
    for (size_t i = 0, n; (n = bench_length_at(r, i)) != 0; i++)
        time_product(p, f, n, n, n);
}

entry foreign_entry(foreign *f)
{
    foreign_require_sense(f);
    if (*f->warning != '\0')
        warn("warning about %s: %s", f->request->symbol, f->warning);
    if (!is_product(f))
        return (entry){elementwise_callbacks(foreign_kernel(f)), "foreign", foreign_kernel(f)};
    return (entry){{f->request->symbol, SB_RECIPE, f->type, NULL, record_product, bench_product, f},
                   "foreign",
                   NULL};
}

static void match_reduction(foreign *f)
{
    static const char *const names[] = {
        [SB_SUM] = "sum",   [SB_MEAN] = "mean", [SB_DOT] = "dot", [SB_SUM_SQUARES] = "sum_squares",
        [SB_NORM] = "norm", [SB_MIN] = "min",   [SB_MAX] = "max"};
    for (size_t i = 0; i < sizeof names / sizeof *names && found->function == NULL; i++) {
        probe p = {.request = f->request};
        bool agrees = names[i] != NULL;
        for (size_t k = 5; agrees && k < 20; k += 6) {
            contest c = new_contest(&p, f, (sb_reduction)i, 1, 1, k);
            size_t size = sb_type_size(f->output_type);
            run_theirs(&c);
            double theirs =
                element_to_double(f->output_type, element_load(size, c.reduction.result, 0));
            agrees =
                sb_reduce(&c.reduction) == SB_OK &&
                roughly_equal(theirs, element_to_double(f->output_type,
                                                        element_load(size, c.reduction.result, 0)));
        }
        if (agrees)
            *found = (match){names[i], (sb_reduction)i};
    }
}

/* The mean distance between two kernels' results: relative where they are large, and at most 1. */
static double distance(const sb_kernel *ours, const sb_kernel *theirs)
{
    rng r = {0};
    double total = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        input_kind kind = i % 2 == 0 ? INPUT_UNIT : INPUT_ORDINARY;
        uint64_t a = input_of_kind(&r, ours->input_type, kind);
        uint64_t b = input_of_kind(&r, ours->input_type, kind);
        double x = element_to_double(ours->output_type, call_alone(ours, a, b));
        double y = element_to_double(ours->output_type, call_alone(theirs, a, b));
        total += x == y || isnan(x) ? 0 : fmin(1, fabs(x - y) / (fabs(x) + 0.1));
        total += isnan(x) && !isnan(y) ? 1 : 0;
    }
    return total / SAMPLES;
}

static bool has_shape_of(const sb_kernel *k, const foreign *f)
{
    return k->input_type == f->type && k->output_type == f->output_type && k->arity == f->arity;
}

static void find_match(void *context)
{
    foreign *f = context;
    if (is_product(f)) {
        if (f->kind < GEMV)
            match_reduction(f);
        else if (f->output_type == f->type)
            found->function = "gemm_blocked";
        return;
    }
    double least = 0.004;
    for (size_t i = 0; i < sb_kernel_count(); i++) {
        const sb_kernel *k = sb_kernel_at(i);
        double d = has_shape_of(k, f) ? distance(k, foreign_kernel(f)) : 1;
        if (d < least) {
            least = d;
            found->function = k->function;
        }
    }
}

selection foreign_rivals(foreign *f)
{
    for (size_t i = 0; f->kind >= GEMV && bench_length_at(f->request, i) != 0; i++)
        if (bench_length_at(f->request, i) > LARGEST_SIDE &&
            f->request->length_count + f->request->max_length != 0)
            die("a matrix product is timed with sides of at most %d", LARGEST_SIDE);
    entry alone = foreign_entry(f);
    found = allocate_shared(sizeof *found);
    (void)foreign_isolate(f, 1, find_match, f); /* the timing will meet any fault again */

    selection rivals = {allocate(sb_kernel_count(), sizeof(entry)), 0};
    for (size_t i = 0; !is_product(f) && found->function != NULL && i < sb_kernel_count(); i++) {
        const sb_kernel *k = sb_kernel_at(i);
        if (has_shape_of(k, f) && strcmp(k->function, found->function) == 0)
            rivals.entries[rivals.count++] = (entry){elementwise_callbacks(k), "elementwise", k};
    }
    if (is_product(f) && found->function != NULL) {
        static char name[64];
        (void)snprintf(name, sizeof name, "%s_%s", found->function, sb_type_name(f->type));
        alone.kernel.name = name;
    }
    if (rivals.count == 0)
        rivals.entries[rivals.count++] = alone;
    return rivals;
}
