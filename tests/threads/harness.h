/* Criterion does not start under ThreadSanitizer, so these tests are a plain program. Each runs in
 * a fresh process that has not yet called the library. */
#ifndef TESTS_THREADS_HARNESS_H
#define TESTS_THREADS_HARNESS_H

#include <samebits.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

/* Each list ends with {0}. The workload is prepared before those of the second. */
#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
extern const test_case setting_cases[];
extern const test_case workload_cases[];

/* These end the process unless all is well. */
#define REQUIRE(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
_Noreturn void fail(const char *file, int line, const char *condition);
void require_same_bits(const char *what, sb_type type, size_t n, const void *got,
                       const void *expected);

/* Whether run() returns, in a forked child, within a time limit. */
bool passes_in_child(void (*run)(void));

#endif
