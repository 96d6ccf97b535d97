/* Choosing a target. Each test has a process of its own, so its first call is the library's. */
#include "support.h"

#include <errno.h>
#include <unistd.h>

#if defined(__x86_64__)
static const char FOREIGN[] = "neon";
#else
static const char FOREIGN[] = "avx2";
#endif

static const char *best_target(void)
{
    return sb_target_at(sb_target_count() - 1);
}

/* All that the first calls write to stderr with this SAMEBITS_TARGET, or with none. */
static const char *warnings_with(const char *variable)
{
    static char text[1024];
    if (variable)
        setenv("SAMEBITS_TARGET", variable, 1);
    else
        unsetenv("SAMEBITS_TARGET");
    FILE *capture = tmpfile();
    cr_assert_not_null(capture);
    int saved = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    float x = 65536;
    errno = EDOM;
    for (int i = 0; i < 3; i++)
        sb_sqrt_f32(1, &x, &x);
    int errno_after = errno;
    dup2(saved, STDERR_FILENO);
    close(saved);
    rewind(capture);
    text[fread(text, 1, sizeof text - 1, capture)] = '\0';
    (void)fclose(capture);
    cr_assert_eq(x, 4);
    cr_assert_eq(errno_after, EDOM);
    return text;
}

static void assert_one_warning(const char *variable)
{
    const char *text = warnings_with(variable);
    cr_assert(strstr(text, "SAMEBITS_TARGET") && strstr(text, variable), "got \"%s\"", text);
    cr_assert_str_eq(strchr(text, '\n'), "\n", "not one line: \"%s\"", text);
    cr_assert_str_eq(sb_target(), best_target());
}

Test(target, the_default_is_the_best)
{
    cr_assert_str_empty(warnings_with(NULL));
    cr_assert_str_eq(sb_target(), best_target());
}

Test(target, an_empty_variable_is_no_variable)
{
    cr_assert_str_empty(warnings_with(""));
    cr_assert_str_eq(sb_target(), best_target());
}

Test(target, the_variable_picks_a_target_and_a_call_overrides_it)
{
    cr_assert_str_empty(warnings_with("scalar"));
    cr_assert_str_eq(sb_target(), "scalar");
    cr_assert_eq(sb_set_target(NULL), SB_OK);
    cr_assert_str_eq(sb_target(), best_target());
}

Test(target, an_unknown_name_in_the_variable_warns_once)
{
    assert_one_warning("avx9000");
}

Test(target, another_cpus_target_in_the_variable_warns_once)
{
    assert_one_warning(FOREIGN);
}

Test(target, the_list_starts_with_scalar_and_each_can_be_picked)
{
    cr_assert_str_eq(sb_target_at(0), "scalar");
    cr_assert_null(sb_target_at(sb_target_count()));
    for (size_t t = 0; use_target(t); t++) {
        cr_assert_str_eq(sb_target(), sb_target_at(t));
        printf("target tested: %s\n", sb_target());
    }
}

Test(target, a_bad_name_in_a_call_is_an_error_that_changes_nothing)
{
    const char *const names[] = {"avx9000", FOREIGN, "SCALAR", "scalar_fma", ""};
    cr_assert_eq(sb_set_target("scalar"), SB_OK);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        cr_assert_eq(sb_set_target(names[i]), SB_ERROR_TARGET, "\"%s\"", names[i]);
        cr_assert_not_null(strstr(sb_last_error(), names[i]), "%s", sb_last_error());
        cr_assert_str_eq(sb_target(), "scalar");
    }
}
