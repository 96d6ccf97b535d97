/* samebits bench */
#include "common/timing.h"
#include "probe.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The rivals take turns, so that a slow moment of the machine falls on all, and each keeps its best
 * batch. Long cases get fewer rounds. */
enum { ROUNDS = 7 };
static const double BATCH_SECONDS = 0.0005;
static const double CASE_SECONDS = 0.2;

typedef struct rival {
    const char *target; /* null for the baseline */
    void (*run)(void *context);
    size_t repeats;
    double seconds;
} rival;

static void race(rival *rivals, size_t count, void *context)
{
    double start = seconds_now();
    for (int round = 0; round < ROUNDS && seconds_now() - start < CASE_SECONDS; round++) {
        for (rival *r = rivals; r < rivals + count; r++) {
            (void)sb_set_target(r->target);
            r->seconds = fmin(r->seconds, time_batch(r->run, context, BATCH_SECONDS, &r->repeats));
        }
    }
}

static void print_row(const probe *p, const timed_case *timed, const char *size, const rival *r,
                      double scalar, double baseline)
{
    const char *target = r->target != NULL ? r->target : "libm";
    double ns = 1e9 * r->seconds / (double)timed->elements;
    double gigabytes = 1e-9 * (double)timed->bytes / r->seconds;
    say("%-28s %16s  %-7s %10.3f %8.2f %8.2fx", p->kernel->name, size, target, ns, gigabytes,
        scalar / r->seconds);
    if (isnan(baseline)) {
        say(" %9s\n", "no twin");
    } else {
        say(" %8.2fx\n", baseline / r->seconds);
    }
    json_open(NULL, '{');
    json_string("kernel", p->kernel->name);
    json_string("size", size);
    json_integer("elements", timed->elements);
    json_string("target", target);
    json_number("ns_per_element", ns);
    json_number("gb_per_s", gigabytes);
    json_number("speedup_over_scalar", scalar / r->seconds);
    json_number("speedup_over_libm", baseline / r->seconds);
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
    rival *rivals = allocate(count, sizeof *rivals);
    for (size_t i = 0; i < count; i++) {
        rivals[i] =
            (rival){sb_target_at(i), i < targets ? timed->run : timed->baseline, 1, INFINITY};
    }
    race(rivals, count, timed->context);
    for (size_t i = 0; i < count; i++) {
        print_row(p, timed, size, &rivals[i], rivals[0].seconds,
                  count > targets ? rivals[targets].seconds : (double)NAN);
    }
    free(rivals);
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
