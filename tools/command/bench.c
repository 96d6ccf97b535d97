/* samebits bench */
#include "common/timing.h"
#include "probe.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Long cases get fewer rounds. */
enum { ROUNDS = 7 };
static const race_rules RULES = {
    .slice_seconds = 0.0005, .seconds = 0.2, .least_rounds = 1, .most_rounds = ROUNDS};

/* The rivals are the targets in order, and then the baseline. */
static bool call_rival(void *context, size_t rival, size_t calls)
{
    const timed_case *timed = context;
    if (calls == 0) {
        (void)sb_set_target(sb_target_at(rival));
        return true;
    }
    void (*run)(void *context) = rival < sb_target_count() ? timed->run : timed->baseline;
    for (size_t i = 0; i < calls; i++) {
        run(timed->context);
    }
    return true;
}

static void print_row(const probe *p, const timed_case *timed, const char *size, const char *target,
                      double seconds, double scalar, double baseline)
{
    double ns = 1e9 * seconds / (double)timed->elements;
    double gigabytes = 1e-9 * (double)timed->bytes / seconds;
    say("%-28s %16s  %-7s %10.3f %8.2f %8.2fx", p->kernel->name, size, target, ns, gigabytes,
        scalar / seconds);
    if (isnan(baseline)) {
        say(" %9s\n", "no twin");
    } else {
        say(" %8.2fx\n", baseline / seconds);
    }
    json_open(NULL, '{');
    json_string("kernel", p->kernel->name);
    json_string("size", size);
    json_integer("elements", timed->elements);
    json_string("target", target);
    json_number("ns_per_element", ns);
    json_number("gb_per_s", gigabytes);
    json_number("speedup_over_scalar", scalar / seconds);
    json_number("speedup_over_libm", baseline / seconds);
    json_close('}');
}

void probe_time(probe *p, const timed_case *timed, const char *format, ...)
{
    char size[64];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(size, sizeof size, format, arguments);
    va_end(arguments);

    size_t targets = sb_target_count();
    size_t count = targets + (timed->baseline != NULL);
    race_result *results = allocate(count, sizeof *results);
    race(&RULES, call_rival, (void *)timed, count, results);
    for (size_t i = 0; i < count; i++) {
        print_row(p, timed, size, i < targets ? sb_target_at(i) : "libm", results[i].seconds,
                  results[0].seconds, count > targets ? results[targets].seconds : (double)NAN);
    }
    free(results);
    progress_within(NULL, 0);
}

int run_bench(const request *r)
{
    size_t threads = r->threads == 0 ? 1 : r->threads;
    json_integer("threads", threads);
    json_open("rows", '[');
    say("%-28s %16s  %-7s %10s %8s %9s %9s\n", "kernel", "size", "target", "ns/element", "GB/s",
        "vs scalar", "vs libm");
    int status = 0;
    for (size_t i = 0; i < r->kernels.count; i++) {
        const array_kernel *kernel = &r->kernels.entries[i].kernel;
        progress_step(kernel->name, i, r->kernels.count);
        probe p = {.request = r};
        probe_run(&p, kernel, kernel->bench, 0, threads);
        if (kernel->bench == NULL) {
            say("%-28s %16s\n", kernel->name, "not timed");
        }
        if (p.failed_check != NULL) {
            warn("%s", p.failure);
            status = EXIT_DIFFERENT;
        }
        probe_close(&p);
    }
    json_close(']');
    say("\n%zu thread%s; best of up to %d batches. libm is a plain C loop over the usual formula,\n"
        "in f32 for the element-wise f16 and bf16 kernels.\n",
        threads, threads == 1 ? "" : "s", ROUNDS);
    return status;
}
