/* Failure reports. */
#ifndef SBI_BASE_STATUS_H
#define SBI_BASE_STATUS_H

#include "samebits/core.h"
#include "src/base/compiler.h"

/* Records the message for sb_last_error() and returns the status. Keeps errno.
 * By convention a message starts with the public function's name: "sb_apply: x is null". */
SBI_EXTERN sb_status sbi_fail(sb_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* The commonest failure: SB_ERROR_ARGUMENT, with a cause that needs no numbers. */
static inline sb_status sbi_refuse(const char *function, const char *cause)
{
    (void)sbi_fail(SB_ERROR_ARGUMENT, "%s: %s", function, cause);
    return SB_ERROR_ARGUMENT;
}

#endif
