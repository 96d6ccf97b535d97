/* Sweeps a sum, a dot or a matrix product. Each check compares the plain call with calls that
 * differ from it in one way only, so each one that fails is a cause of its own. */
#include "product.h"

#include "common/show.h"

#include <stdarg.h>
#include <stdlib.h>

enum { EVERY_SUM_UP_TO = 1024, LARGEST_SIDE = 70, MOST_OFFSET = 32, MOST_PADDING = 40 };

/* Large enough for a library to share out. A sum has few bits to differ in, so there are several.
 */
enum {
    THREADED_M = 200,
    THREADED_N = 90,
    THREADED_K = 700,
    THREADED_SUM = 1 << 18,
    THREADED_SUMS = 4
};

typedef struct sweeper sweeper;
typedef void variation(sweeper *s, const product *x, const void *plain);

struct sweeper {
    foreign *foreign;
    probe probe;
    finding *finding;
    variation *vary;
    size_t threads;
};

/* What a child leaves for its parent. */
typedef struct notes {
    finding findings[PROBE_MAX_CHECKS];
    char call[160]; /* how the latest differs from the plain one */
    uint64_t on_one_thread[THREADED_M * THREADED_N];
} notes;

static notes *shared;

static void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));
static void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(shared->call, sizeof shared->call, format, arguments);
    va_end(arguments);
}

static bool is_passing(const sweeper *s)
{
    return s->finding->report.verdict == SB_SWEEP_SAME;
}

static void fail(const sweeper *s, sb_sweep_verdict verdict, const char *what, const char *details)
{
    finding *found = s->finding;
    if (!is_passing(s))
        return;
    if (verdict != SB_SWEEP_DIFFERENT && found == shared->findings)
        found->check = "length";
    found->report.verdict = verdict;
    found->report.length = s->foreign->length;
    found->report.text = found->text;
    (void)snprintf(found->text, sizeof found->text, "%s: %s at %s\n  check   %s\n  call    %s\n%s",
                   s->foreign->request->symbol, what, foreign_size(s->foreign), found->check,
                   shared->call, details);
}

static void *compute(sweeper *s, const product *x, const layout *how)
{
    void *results = is_passing(s) ? product_compute(&s->probe, s->foreign, x, how) : NULL;
    if (results == NULL)
        fail(s, SB_SWEEP_STRAY_WRITE, "wrote to its input, or outside its output,", "");
    return results;
}

/* The results of a variation against those of the plain call, whose rows are `width` apart. */
static void compare(sweeper *s, const product *x, const layout *how, const void *plain,
                    size_t width)
{
    sb_type type = s->foreign->output_type;
    sb_sweep_report *report = &s->finding->report;
    const void *results = compute(s, x, how);
    for (size_t i = 0; i < x->m * x->n && results != NULL; i++) {
        uint64_t expected = element_load(sb_type_size(type), plain, i / x->n * width + i % x->n);
        uint64_t got = element_load(sb_type_size(type), results, i);
        report->elements++;
        if (expected == got || (s->foreign->request->any_nan && element_is_nan(type, expected) &&
                                element_is_nan(type, got)))
            continue;
        report->position = i;
        report->expected = expected;
        report->got = got;
        char place[80] = "";
        char details[256];
        if (s->foreign->kind >= GEMV)
            (void)snprintf(place, sizeof place, "  result  row %zu, column %zu\n", i / x->n,
                           i % x->n);
        (void)snprintf(details, sizeof details, "%s  plain   %s\n  here    %s\n", place,
                       show_element(type, expected).text, show_element(type, got).text);
        fail(s, SB_SWEEP_DIFFERENT, "bits differ", details);
        return;
    }
}

static const layout PLAIN;

static void repeat(sweeper *s, const product *x, const void *plain)
{
    describe("the same call again");
    compare(s, x, &PLAIN, plain, x->n);
}

static void vary_offsets(sweeper *s, const product *x, const void *plain)
{
    layout how = PLAIN;
    for (int which = LEFT; which < OPERANDS; which++)
        how.offset[which] = probe_below(&s->probe, MOST_OFFSET);
    describe("the arrays start %zu, %zu and %zu elements past a 64-byte boundary", how.offset[LEFT],
             how.offset[RIGHT], how.offset[RESULT]);
    compare(s, x, &how, plain, x->n);
}

/* Strides are positive, since BLAS takes a negative one to reverse the order. */
static void vary_strides(sweeper *s, const product *x, const void *plain)
{
    layout how = PLAIN;
    for (int which = LEFT; which < OPERANDS; which++)
        if (stride_role(s->foreign, which) != NOTHING)
            how.gap[which] = probe_below(&s->probe, 5);
    describe("the strides or leading dimensions are longer by %zu, %zu and %zu", how.gap[LEFT],
             how.gap[RIGHT], how.gap[RESULT]);
    compare(s, x, &how, plain, x->n);
}

static void vary_layout(sweeper *s, const product *x, const void *plain)
{
    static const role flags[] = {TRANSA, TRANSB, ORDER};
    static const char *const words[] = {"a is stored transposed", "b is stored transposed",
                                        "the matrices are stored by columns"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        if (s->foreign->uses[flags[i]] != 0) {
            describe("%s", words[i]);
            compare(s, x, &(layout){.transposed = {i == 0, i == 1}, .by_columns = i == 2}, plain,
                    x->n);
        }
    }
}

/* Alignment changes too, so only a crash or a stray write counts. */
static void touch_page_edge(sweeper *s, const product *x, const void *plain)
{
    (void)plain;
    describe("an unreadable page lies just after each array");
    (void)compute(s, x, &(layout){.at_page_end = true});
}

/* Rows of `from` elements become rows of `to`, cut short or filled up with zeros. */
static void *resized(sweeper *s, const char *matrix, size_t rows, size_t from, size_t to)
{
    size_t size = sb_type_size(s->foreign->type);
    char *copy = probe_alloc(&s->probe, rows * to, size);
    for (size_t i = 0; i < rows; i++)
        memcpy(copy + i * to * size, matrix + i * from * size, (from < to ? from : to) * size);
    return copy;
}

static void vary_batch(sweeper *s, const product *x, const void *plain)
{
    size_t size = sb_type_size(s->foreign->type);
    size_t result_size = sb_type_size(s->foreign->output_type);
    for (int draw = 0; draw < 2 && x->m > 1; draw++) {
        product rows = *x;
        rows.m = draw == 0 ? 1 : 1 + probe_below(&s->probe, x->m - 1);
        size_t first = probe_below(&s->probe, x->m - rows.m + 1);
        rows.a = (char *)x->a + first * x->k * size;
        describe("only %zu of the plain call's %zu rows, from row %zu", rows.m, x->m, first);
        compare(s, &rows, &PLAIN, (const char *)plain + first * x->n * result_size, x->n);
    }
    for (int draw = 0; draw < 2 && x->n > 1; draw++) {
        product columns = *x;
        columns.n = draw == 0 ? 1 : 1 + probe_below(&s->probe, x->n - 1);
        size_t first = probe_below(&s->probe, x->n - columns.n + 1);
        columns.b = resized(s, (char *)x->b + first * size, x->k, x->n, columns.n);
        describe("only %zu of the plain call's %zu columns, from column %zu", columns.n, x->n,
                 first);
        compare(s, &columns, &PLAIN, (const char *)plain + first * result_size, x->n);
    }
}

static void vary_padding(sweeper *s, const product *x, const void *plain)
{
    product padded = *x;
    padded.k += 1 + probe_below(&s->probe, MOST_PADDING);
    padded.a = resized(s, x->a, x->m, x->k, padded.k);
    padded.b = resized(s, x->b, 1, x->k * x->n, padded.k * x->n);
    describe("zeros follow the plain call's %zu terms", x->k);
    compare(s, &padded, &PLAIN, plain, x->n);
}

static void vary_order(sweeper *s, const product *x, const void *plain)
{
    size_t size = sb_type_size(s->foreign->type);
    rng before = s->probe.rng;
    probe_shuffle(&s->probe, size, x->k, x->a);
    s->probe.rng = before;
    probe_shuffle(&s->probe, size, x->k, x->b);
    describe("the terms are shuffled");
    compare(s, x, &PLAIN, plain, 1);
}

static size_t next_length(const sweeper *s, size_t k)
{
    bool takes_all = s->foreign->kind < GEMV && k < EVERY_SUM_UP_TO;
    return takes_all && k < probe_max_length(&s->probe) ? k + 1 : probe_next_length(&s->probe, k);
}

/* Over 70 lengths, m and n each take every value from 1 to 70. */
static void run_lengths(void *context)
{
    sweeper *s = context;
    for (size_t k = 1; k != 0 && is_passing(s); k = next_length(s, k)) {
        for (int cancelling = 0; cancelling < 2; cancelling++) {
            size_t m = 1 + (k * 29 + (size_t)cancelling * 3) % LARGEST_SIDE;
            size_t n = 1 + (k * 37 + (size_t)cancelling * 5) % LARGEST_SIDE;
            product x = product_new(&s->probe, s->foreign, m, n, k, cancelling);
            describe("the plain call");
            const void *plain = compute(s, &x, &PLAIN);
            if (plain != NULL)
                s->vary(s, &x, plain);
            probe_release(&s->probe);
        }
    }
}

static void run_threaded(void *context)
{
    sweeper *s = context;
    bool is_sum = s->foreign->kind < GEMV;
    for (size_t i = 0; i < (is_sum ? THREADED_SUMS : 1); i++) {
        product x = product_new(&s->probe, s->foreign, THREADED_M, THREADED_N,
                                is_sum ? THREADED_SUM + i : THREADED_K, i % 2 != 0);
        if (s->threads > 1) {
            describe("%zu threads in place of 1", s->threads);
            compare(s, &x, &PLAIN, shared->on_one_thread + i, x.n);
            continue;
        }
        describe("the plain call");
        const void *plain = compute(s, &x, &PLAIN);
        if (plain != NULL)
            memcpy(shared->on_one_thread + i, plain,
                   x.m * x.n * sb_type_size(s->foreign->output_type));
    }
}

static void try_check(foreign *f, finding *found, variation *vary)
{
    sweeper s = {f, {.request = f->request, .rng = {f->request->seed}}, found, vary, 1};
    for (; s.threads <= (vary != NULL ? 1 : 3) && is_passing(&s); s.threads++) {
        sb_sweep_verdict verdict =
            foreign_isolate(f, s.threads, vary != NULL ? run_lengths : run_threaded, &s);
        if (verdict != SB_SWEEP_SAME)
            fail(&s, verdict, f->watch.cause, "");
    }
}

const finding *foreign_sweep_product(foreign *f)
{
    bool has_stride = false;
    for (int which = LEFT; which < OPERANDS; which++)
        has_stride = has_stride || stride_role(f, which) != NOTHING;
    const struct {
        const char *name;
        variation *vary;
        bool applies;
    } checks[] = {
        {"repeat", repeat, true},
        {"offset", vary_offsets, true},
        {"stride", vary_strides, has_stride},
        {"layout", vary_layout, f->uses[TRANSA] + f->uses[TRANSB] + f->uses[ORDER] != 0},
        {"batch", vary_batch, f->kind >= GEMV},
        {"padding", vary_padding, true},
        {"order", vary_order, f->kind < GEMV},
        {"page-edge", touch_page_edge, true},
        {"threads", NULL, true},
    };
    shared = allocate_shared(sizeof *shared);
    finding *next = shared->findings;
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        if (checks[i].applies && (f->request->skip & check_bit(checks[i].name)) == 0) {
            next->check = checks[i].name;
            try_check(f, next++, checks[i].vary);
        }
        if (shared->findings->report.verdict != SB_SWEEP_SAME)
            break; /* without a plain result, there is nothing to compare with */
    }
    return shared->findings;
}
