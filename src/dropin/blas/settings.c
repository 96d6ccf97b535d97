/* The threads and the target of the drop-in's own copy of the library. */
#include <stdlib.h>

#include "src/base/dropin.h"
#include "src/base/os.h"

/* This copy's setters tell the drop-in too, like any other's. */
static _Thread_local bool is_following;

void samebits_blas_follow_threads(size_t threads, sb_executor *executor, void *context)
{
    if (is_following)
        return;
    is_following = true;
    (void)(executor != NULL ? sb_set_executor(threads, executor, context)
                            : sb_set_threads(threads));
    is_following = false;
}

void samebits_blas_follow_target(const char *name)
{
    if (is_following)
        return;
    is_following = true;
    (void)sb_set_target(name);
    is_following = false;
}

/* Like the libraries that it replaces, it takes every CPU unless it is told a count. `samebits run`
 * keeps OpenMP's under another name. */
__attribute__((constructor)) static void choose_threads(void)
{
    const char *const names[] = {
        "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
        sbi_setting("SAMEBITS_OPENMP_HELD") != NULL ? "SAMEBITS_OPENMP_HELD" : "OMP_NUM_THREADS"};
    long count = 0;
    for (size_t i = 0; i < SBI_COUNT(names) && count <= 0; i++)
        count = sbi_setting(names[i]) != NULL ? strtol(sbi_setting(names[i]), NULL, 10) : 0;
    if (sbi_setting("SAMEBITS_THREADS") == NULL)
        samebits_blas_follow_threads(count > 0 && count <= SB_MAX_THREADS ? (size_t)count : 0, NULL,
                                     NULL);
}
