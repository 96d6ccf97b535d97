/* The thread count and its variable. */
#include "harness.h"

#include <sched.h>
#include <unistd.h>

static size_t threads_from(const char *text)
{
    REQUIRE(setenv("SAMEBITS_THREADS", text, 1) == 0);
    return sb_threads();
}

static void one_thread_is_the_default(void)
{
    REQUIRE(unsetenv("SAMEBITS_THREADS") == 0);
    REQUIRE(sb_threads() == 1);
}

static void the_variable_sets_the_count_and_a_call_overrides_it(void)
{
    REQUIRE(threads_from("7") == 7);
    REQUIRE(sb_set_threads(3) == SB_OK);
    REQUIRE(sb_threads() == 3);
}

static void zero_means_the_cpus_that_the_process_may_use(void)
{
    cpu_set_t allowed;
    REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    REQUIRE(threads_from("0") == (size_t)CPU_COUNT(&allowed));
    REQUIRE(sb_set_threads(0) == SB_OK);
    REQUIRE(sb_threads() == (size_t)CPU_COUNT(&allowed));
}

static void require_one_warning(const char *text)
{
    FILE *log = tmpfile();
    REQUIRE(log != NULL && dup2(fileno(log), STDERR_FILENO) >= 0);
    REQUIRE(threads_from(text) == 1);
    REQUIRE(sb_threads() == 1);
    char warning[128];
    (void)snprintf(warning, sizeof warning,
                   "samebits: SAMEBITS_THREADS=%s is not a number from 0 to 1024; using 1\n", text);
    char printed[256] = "";
    REQUIRE(pread(fileno(log), printed, sizeof printed - 1, 0) > 0);
    REQUIRE(strcmp(printed, warning) == 0);
    (void)fclose(log);
}

static void a_negative_count_gives_one_warning(void)
{
    require_one_warning("-2");
}

static void a_huge_count_gives_one_warning(void)
{
    require_one_warning("18446744073709551620");
}

static void a_refused_call_names_the_cause_and_changes_nothing(void)
{
    REQUIRE(sb_set_threads(2) == SB_OK);
    REQUIRE(sb_set_threads(SB_MAX_THREADS + 1) == SB_ERROR_ARGUMENT);
    REQUIRE(strstr(sb_last_error(), "limit of 1024") != NULL);
    REQUIRE(sb_set_executor(4, NULL, NULL) == SB_ERROR_ARGUMENT);
    REQUIRE(strstr(sb_last_error(), "the executor is null") != NULL);
    REQUIRE(sb_threads() == 2);
}

const test_case setting_cases[] = {
    CASE(one_thread_is_the_default),
    CASE(the_variable_sets_the_count_and_a_call_overrides_it),
    CASE(zero_means_the_cpus_that_the_process_may_use),
    CASE(a_negative_count_gives_one_warning),
    CASE(a_huge_count_gives_one_warning),
    CASE(a_refused_call_names_the_cause_and_changes_nothing),
    {0},
};
