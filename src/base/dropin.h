/* The drop-in for BLAS holds a copy of the library. So that one setting reaches the whole process,
 * every copy tells it of a change. Without the drop-in, these are null. */
#ifndef SBI_BASE_DROPIN_H
#define SBI_BASE_DROPIN_H

#include "samebits/threads.h"
#include "src/base/compiler.h"

SBI_EXPORT __attribute__((weak)) void
samebits_blas_follow_threads(size_t threads, sb_executor *executor, void *context);
SBI_EXPORT __attribute__((weak)) void samebits_blas_follow_target(const char *name);

#endif
