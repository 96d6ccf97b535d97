/* The thread count and its variable. Each test is a fresh process. */
#include "support.h"

#include <criterion/redirect.h>
#include <sched.h>

static size_t threads_from(const char *text)
{
    cr_assert_eq(setenv("SAMEBITS_THREADS", text, 1), 0);
    return sb_threads();
}

Test(settings, one_thread_is_the_default)
{
    cr_assert_eq(unsetenv("SAMEBITS_THREADS"), 0);
    cr_assert_eq(sb_threads(), 1);
}

Test(settings, the_variable_sets_the_count_and_a_call_overrides_it)
{
    cr_assert_eq(threads_from("7"), 7);
    cr_assert_eq(sb_set_threads(3), SB_OK);
    cr_assert_eq(sb_threads(), 3);
}

Test(settings, zero_means_the_cpus_that_the_process_may_use)
{
    cpu_set_t allowed;
    cr_assert_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    cr_assert_eq(threads_from("0"), (size_t)CPU_COUNT(&allowed));
    cr_assert_eq(sb_set_threads(0), SB_OK);
    cr_assert_eq(sb_threads(), (size_t)CPU_COUNT(&allowed));
}

static void assert_one_warning(const char *text)
{
    cr_redirect_stderr();
    cr_assert_eq(threads_from(text), 1);
    cr_assert_eq(sb_threads(), 1);
    char warning[128];
    (void)snprintf(warning, sizeof warning,
                   "samebits: SAMEBITS_THREADS=%s is not a number from 0 to 1024; using 1\n", text);
    cr_assert_stderr_eq_str(warning);
}

Test(settings, a_negative_count_gives_one_warning)
{
    assert_one_warning("-2");
}

Test(settings, a_huge_count_gives_one_warning)
{
    assert_one_warning("18446744073709551620");
}

Test(settings, a_refused_call_names_the_cause_and_changes_nothing)
{
    cr_assert_eq(sb_set_threads(2), SB_OK);
    cr_assert_eq(sb_set_threads(SB_MAX_THREADS + 1), SB_ERROR_ARGUMENT);
    cr_assert(strstr(sb_last_error(), "limit of 1024"));
    cr_assert_eq(sb_set_executor(4, NULL, NULL), SB_ERROR_ARGUMENT);
    cr_assert(strstr(sb_last_error(), "the executor is null"));
    cr_assert_eq(sb_threads(), 2);
}
