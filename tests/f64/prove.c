/* prove-f64: checks the f64 kernels against MPFR. See docs/f64.md. */
#include "check.h"

#include <errno.h>
#include <inttypes.h>
#include <samebits.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_MISUSE = 2 };

static int summarize(const subject *s, const tally *t)
{
    printf("%-8s %" PRIu64 " inputs, %" PRIu64 " results by MPFR, %" PRIu64 " faults, on", s->name,
           t->inputs, t->by_mpfr, t->faults);
    for (size_t i = 0; sb_target_at(i) != NULL; i++)
        printf(" %s", sb_target_at(i));
    if (t->fast_ulp > 0)
        printf("; fast: %.3f ULP at %a", t->fast_ulp, t->fast_input);
    printf("\n");
    return t->faults == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int prove_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        (void)fprintf(stderr, "prove-f64: %s: %s\n", path, strerror(errno));
        return EXIT_MISUSE;
    }
    tally tallies[SUBJECT_COUNT] = {{0}};
    uint64_t input;
    uint64_t result;
    const subject *s;
    int status = EXIT_MISUSE;
    while ((s = subject_read_case(file, &input, &result)) != NULL) {
        double x;
        memcpy(&x, &input, sizeof x);
        check_batch(s, 1, &x, &result, &tallies[s - SUBJECTS]);
        status = EXIT_SUCCESS;
    }
    (void)fclose(file);
    if (status == EXIT_MISUSE)
        (void)fprintf(stderr, "prove-f64: %s holds no cases\n", path);
    for (size_t i = 0; i < SUBJECT_COUNT; i++)
        if (tallies[i].inputs > 0)
            status |= summarize(&SUBJECTS[i], &tallies[i]);
    return status;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--cases") == 0)
        return prove_file(argv[2]);

    char *end = NULL;
    long long count = argc == 3 ? strtoll(argv[2], &end, 10) : 0;
    const subject *s = count > 0 && *end == '\0' ? subject_find(argv[1]) : NULL;
    if (s == NULL) {
        (void)fputs(
            "usage: prove-f64 FUNCTION COUNT    seeded inputs; FUNCTION is exp, log, ...\n"
            "       prove-f64 --cases FILE      rows of FUNCTION f64 INPUT RESULT, in hex\n",
            stderr);
        return EXIT_MISUSE;
    }
    tally t = {0};
    check_seeded(s, (uint64_t)count, &t);
    return summarize(s, &t);
}
