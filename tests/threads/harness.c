#include "harness.h"

#include "tools/common/element.h"
#include "workload.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 120 };

void fail(const char *file, int line, const char *condition)
{
    printf("%s:%d: expected %s, with %zu threads; last error \"%s\"\n", file, line, condition,
           sb_threads(), sb_last_error());
    _exit(EXIT_FAILURE);
}

void require_same_bits(const char *what, sb_type type, size_t n, const void *got,
                       const void *expected)
{
    size_t size = sb_type_size(type);
    if (memcmp(got, expected, n * size) == 0)
        return;
    size_t i = 0;
    while (element_load(size, got, i) == element_load(size, expected, i))
        i++;
    printf("%s on %s, %zu threads, position %zu: got 0x%" PRIx64 ", expected 0x%" PRIx64 "\n", what,
           sb_target(), sb_threads(), i, element_load(size, got, i),
           element_load(size, expected, i));
    _exit(EXIT_FAILURE);
}

bool passes_in_child(void (*run)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(TIME_LIMIT_SECONDS);
        run();
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static size_t count_failures(const test_case *cases)
{
    size_t failures = 0;
    for (const test_case *c = cases; c->name != NULL; c++) {
        bool passed = passes_in_child(c->run);
        printf("%s %s\n", passed ? "ok    " : "FAILED", c->name);
        failures += !passed;
    }
    return failures;
}

int main(void)
{
    (void)setvbuf(stdout, NULL, _IONBF, 0);
    size_t failures = count_failures(setting_cases);
    prepare_workload();
    failures += count_failures(workload_cases);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
