#include "src/base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[256];

const char *sb_last_error(void)
{
    return message;
}

sb_status sbi_fail(sb_status status, const char *format, ...)
{
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    errno = saved_errno;
    return status;
}
