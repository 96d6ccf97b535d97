/* samebits bench */
#include "common/cpu.h"
#include "common/timing.h"
#include "foreign/foreign.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Long cases get fewer rounds, but enough to have a spread. */
enum { ROUNDS = RACE_KEPT, MOST_TARGETS = 6, MOST_RIVALS = MOST_TARGETS + 2 };
enum { MOST_ROWS = MOST_RIVALS * BENCH_MAX_LENGTHS };
static const race_rules RULES = {
    .slice_seconds = 0.0005, .seconds = 0.2, .least_rounds = 2, .most_rounds = ROUNDS};

typedef struct row {
    const char *kernel;
    const char *target;
    char size[64];
    size_t elements;
    size_t bytes;
    bool is_product;
    race_result time;
    double scalar, libm, library; /* their seconds, or NaN */
} row;

/* Rows that are yet to be printed. With --lib, a child writes them. */
static struct {
    row rows[MOST_ROWS];
    size_t count;
} * sheet;

typedef struct crossover {
    const char *kernel;
    const char *target;
    size_t length; /* 0 if the target does not win at CROSSOVER_LENGTH */
} crossover;

static crossover *crossovers;
static size_t crossover_count;

typedef struct rival {
    const char *name;
    void (*run)(void *context);
    bool is_target;
} rival;

typedef struct field {
    rival rivals[MOST_RIVALS];
    size_t count;
    void *context;
} field;

static bool call_rival(void *context, size_t index, size_t calls)
{
    const field *f = context;
    const rival *r = &f->rivals[index];
    if (calls == 0 && r->is_target) {
        (void)sb_set_target(r->name);
    }
    for (size_t i = 0; i < calls; i++) {
        r->run(f->context);
    }
    return true;
}

static field on_each_target(void (*run)(void *context), void *context)
{
    field f = {.context = context};
    for (; run != NULL && f.count < sb_target_count() && f.count < MOST_TARGETS; f.count++) {
        f.rivals[f.count] = (rival){sb_target_at(f.count), run, true};
    }
    return f;
}

static void say_ratio(double ratio, const char *otherwise)
{
    if (isnan(ratio)) {
        say(" %9s", otherwise);
    } else {
        say(" %8.2fx", ratio);
    }
}

static void print_row(const request *request, const row *r)
{
    double seconds = r->time.seconds;
    double ns = 1e9 * seconds / (double)r->elements;
    double spread = race_spread(&r->time);
    double gigabytes = 1e-9 * (double)r->bytes / seconds;
    double gigaflops = r->is_product ? 2 / ns : (double)NAN;
    say("%-28s %16s  %-7s %10.3f %6.1f%% %8.2f", r->kernel, r->size, r->target, ns, 100 * spread,
        gigabytes);
    if (r->is_product) {
        say(" %8.2f", gigaflops);
    } else {
        say(" %8s", "-");
    }
    say_ratio(r->scalar / seconds, "-");
    say_ratio(r->libm / seconds, "no twin");
    json_open(NULL, '{');
    json_string("kernel", r->kernel);
    json_string("size", r->size);
    json_integer("elements", r->elements);
    json_string("target", r->target);
    json_number("ns_per_element", ns);
    json_number("spread", spread);
    json_integer("batches", r->time.slices);
    json_number("gb_per_s", gigabytes);
    json_number("gflop_per_s", gigaflops);
    json_number("speedup_over_scalar", r->scalar / seconds);
    json_number("speedup_over_libm", r->libm / seconds);
    if (request->library != NULL) {
        say_ratio(r->library / seconds, "-");
        json_number("speedup_over_lib", r->library / seconds);
    }
    say("\n");
    json_close('}');
}

static void print_sheet(const request *r)
{
    for (size_t i = 0; i < sheet->count; i++) {
        print_row(r, &sheet->rows[i]);
    }
    sheet->count = 0;
}

static void time_case(probe *p, const timed_case *timed, bool is_product, const char *format,
                      va_list arguments)
{
    field f = on_each_target(timed->run, timed->context);
    size_t targets = f.count;
    if (timed->baseline != NULL) {
        f.rivals[f.count++] = (rival){"libm", timed->baseline, false};
    }
    if (p->run_foreign != NULL) {
        f.rivals[f.count++] = (rival){"lib", p->run_foreign, false};
        p->run_foreign(timed->context); /* loads the library, and starts its threads */
    }
    race_result results[MOST_RIVALS] = {0};
    race(&RULES, call_rival, &f, f.count, results);

    row r = {.elements = timed->elements,
             .bytes = timed->bytes,
             .is_product = is_product,
             .scalar = targets > 0 ? results[0].seconds : (double)NAN,
             .libm = timed->baseline != NULL ? results[targets].seconds : (double)NAN,
             .library = p->run_foreign != NULL ? results[f.count - 1].seconds : (double)NAN};
    (void)vsnprintf(r.size, sizeof r.size, format, arguments);
    for (size_t i = 0; i < f.count; i++) {
        r.kernel = f.rivals[i].run == p->run_foreign ? p->request->symbol : p->kernel->name;
        r.target = f.rivals[i].name;
        r.time = results[i];
        sheet->rows[sheet->count++] = r;
    }
    if (p->run_foreign == NULL) {
        print_sheet(p->request);
    }
    progress_within(NULL, 0);
}

void probe_time(probe *p, const timed_case *timed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    time_case(p, timed, false, format, arguments);
    va_end(arguments);
}

void probe_time_product(probe *p, const timed_case *timed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    time_case(p, timed, true, format, arguments);
    va_end(arguments);
}

/* Each length up to 8, then 12, 16, 24, 32 and so on. */
static size_t next_rung(size_t n)
{
    return n < 8 ? n + 1 : (n & (n - 1)) == 0 ? n / 2 * 3 : n / 3 * 4;
}

void probe_time_crossover(probe *p, void (*run)(void *context), void *context, size_t *n)
{
    /* The shortest calls run the same code on every target, so a win needs a margin. */
    static const race_rules quick = {.slice_seconds = 5e-5, .least_rounds = 9, .most_rounds = 9};
    static const double margin = 1.05;
    field f = on_each_target(run, context);
    crossover found[MOST_RIVALS] = {0};
    for (*n = 1; *n <= CROSSOVER_LENGTH && f.count > 1; *n = next_rung(*n)) {
        race_result results[MOST_RIVALS];
        race(&quick, call_rival, &f, f.count, results);
        for (size_t i = 1; i < f.count; i++) {
            bool wins = results[i].seconds * margin < results[0].seconds;
            size_t since = found[i].length != 0 ? found[i].length : *n;
            found[i] = (crossover){p->kernel->name, f.rivals[i].name, wins ? since : 0};
        }
    }
    for (size_t i = 1; i < f.count; i++) {
        crossovers[crossover_count++] = found[i];
        say("%-28s %16s  %s ", p->kernel->name, "", found[i].target);
        if (found[i].length != 0) {
            say("beats scalar from length %zu\n", found[i].length);
        } else {
            say("does not beat scalar at length %d\n", CROSSOVER_LENGTH);
        }
    }
}

static void print_crossovers(void)
{
    json_open("crossovers", '[');
    for (const crossover *c = crossovers; c < crossovers + crossover_count; c++) {
        json_open(NULL, '{');
        json_string("kernel", c->kernel);
        json_string("target", c->target);
        json_number("wins_from_length", c->length != 0 ? (double)c->length : (double)NAN);
        json_close('}');
    }
    json_close(']');
}

size_t bench_length_at(const request *r, size_t index)
{
    static const size_t usual[] = {1, 4, 16, 256, 4096, 1 << 18, 1 << 24};
    if (r->length_count > 0) {
        return index < r->length_count ? r->lengths[index] : 0;
    }
    size_t count = 0;
    while (count < sizeof usual / sizeof *usual &&
           (r->max_length == 0 || usual[count] < r->max_length)) {
        count++;
    }
    return index < count ? usual[index] : index == count ? r->max_length : 0;
}

static bool time_kernel(const request *r, foreign *f, const array_kernel *kernel, size_t threads)
{
    probe p = {.request = r};
    if (f != NULL) {
        p.foreign = is_product(f) ? NULL : foreign_kernel(f);
        foreign_probe(f, &p, kernel, kernel->bench, 0, threads);
        print_sheet(r);
    } else if (kernel->bench != NULL) {
        probe_run(&p, kernel, kernel->bench, 0, threads);
    } else {
        say("%-28s %16s\n", kernel->name, "not timed");
    }
    probe_close(&p);
    if (p.failed_check != NULL && f != NULL) {
        die("%s", p.failure);
    }
    if (p.failed_check != NULL) {
        warn("%s", p.failure);
    }
    return p.failed_check == NULL;
}

int run_bench(const request *r)
{
    static selection kernels; /* stays reachable when die() exits */
    foreign *f = r->library != NULL ? foreign_open(r) : NULL;
    kernels = f != NULL ? foreign_rivals(f) : r->kernels;
    sheet = allocate_shared(sizeof *sheet);
    crossovers = allocate(kernels.count * MOST_RIVALS, sizeof *crossovers);
    size_t threads = r->threads == 0 ? 1 : r->threads;
    json_string("cpu", this_cpu());
    char features[200];
    json_string("cpu_features", cpu_features(features, sizeof features));
    json_integer("threads", threads);
    json_open("rows", '[');
    say("%-28s %16s  %-7s %10s %7s %8s %8s %9s %9s%s\n", "kernel", "size", "target", "ns/element",
        "spread", "GB/s", "GFLOP/s", "vs scalar", "vs libm", f != NULL ? "    vs lib" : "");
    bool ok = true;
    for (size_t i = 0; i < kernels.count; i++) {
        progress_step(kernels.entries[i].kernel.name, i, kernels.count);
        ok = time_kernel(r, f, &kernels.entries[i].kernel, threads) && ok;
    }
    json_close(']');
    print_crossovers();
    say("\n%s, %zu thread%s.\nTimes are the best of 2 to %d batches, and the spread is how much "
        "longer the median took.\n"
        "libm is a plain C loop over the usual formula, in f32 for the element-wise f16 and bf16 "
        "kernels.\n",
        this_cpu(), threads, threads == 1 ? "" : "s", ROUNDS);
    free(crossovers);
    if (f != NULL) {
        free(kernels.entries);
    }
    return ok ? 0 : EXIT_DIFFERENT;
}
