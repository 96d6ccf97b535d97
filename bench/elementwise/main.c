/* Element-wise kernels beside SLEEF, libmvec, Highway, XNNPACK, libm and MKL. */
#include "reports.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: bench-elementwise [OPTION...] [NAME...]\n"
    "\n"
    "A NAME is a kernel (exp_fast_f32), a function (exp) or a type (f32); the default is all.\n"
    "SAMEBITS_TARGET picks one target. With no option, prints all four reports.\n"
    "SAMEBITS_MKL, the lib folder of conda-forge's mkl, adds MKL as a peer.\n"
    "\n"
    "  --peers    4,096 ordinary elements, beside each peer\n"
    "  --short    lengths 1 to 16, beside a libm loop over 16\n"
    "  --special  arrays of zeros, ones, infinities, NaN and large values\n"
    "  --large    exp and sigmoid on 64 MB, beside memcpy\n"
    "  --steady   time each kernel ten times as long\n";

static const struct {
    const char *option;
    void (*print)(const selection *);
} REPORTS[] = {
    {"--peers", report_peers},
    {"--short", report_short_calls},
    {"--special", report_special_values},
    {"--large", report_large_arrays},
};
enum { REPORT_COUNT = sizeof REPORTS / sizeof *REPORTS };

static bool is_wanted(const sb_kernel *kernel, int argc, char **argv)
{
    return kernel->input_type == kernel->output_type &&
           (bench_wanted(argc, argv, kernel->name) || bench_wanted(argc, argv, kernel->function) ||
            bench_wanted(argc, argv, sb_type_name(kernel->input_type)));
}

static bool names_a_kernel(char *argument)
{
    for (size_t i = 0; i < sb_kernel_count(); i++)
        if (is_wanted(sb_kernel_at(i), 2, (char *[]){NULL, argument}))
            return true;
    return false;
}

/* The report's bit, or 0. */
static unsigned report_named(const char *option)
{
    for (unsigned i = 0; i < REPORT_COUNT; i++)
        if (strcmp(option, REPORTS[i].option) == 0)
            return 1U << i;
    return 0;
}

int main(int argc, char **argv)
{
    selection chosen = {.seconds = 0.06};
    unsigned reports = 0;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) {
            fputs(USAGE, stdout);
            return EXIT_SUCCESS;
        }
        if (strcmp(argv[i], "--steady") == 0) {
            chosen.seconds *= 10;
        } else if (report_named(argv[i])) {
            reports |= report_named(argv[i]);
        } else if (argv[i][0] == '-' || !names_a_kernel(argv[i])) {
            fprintf(stderr, "unknown option or name: %s\n\n%s", argv[i], USAGE);
            return 2;
        }
    }

    chosen.kernels = bench_alloc(sb_kernel_count() * sizeof(const sb_kernel *), 0);
    for (size_t i = 0; i < sb_kernel_count(); i++)
        if (is_wanted(sb_kernel_at(i), argc, argv))
            chosen.kernels[chosen.count++] = sb_kernel_at(i);

    for (size_t target = 0; bench_select_target(target); target++)
        for (unsigned i = 0; i < REPORT_COUNT; i++)
            if (reports == 0 || reports & 1U << i)
                REPORTS[i].print(&chosen);
    bench_free((void *)chosen.kernels);
    return EXIT_SUCCESS;
}
