#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t trace_hash(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

int trace_create(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file < 0)
        return -1;
    /* A file system without locks is no reason to stop. */
    bool is_held = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_held && ftruncate(file, 0) == 0 && dprintf(file, TRACE_MAGIC "%d\n", TRACE_VERSION) > 0)
        return file;
    int error = errno;
    (void)close(file);
    errno = error;
    return -1;
}

bool trace_append(int file, const char *format, ...)
{
    enum { ROOM = TRACE_LINE_BYTES - TRACE_CHECK_DIGITS - 2 };
    char line[TRACE_LINE_BYTES + 1];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, ROOM + 1, format, arguments);
    va_end(arguments);
    length = length < 0 ? 0 : length < ROOM ? length : ROOM;
    for (int i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ' && line[i] != '\t')
            line[i] = '?';
    length += sprintf(line + length, "\t%0*" PRIx64 "\n", TRACE_CHECK_DIGITS,
                      trace_digits(trace_hash(line, (size_t)length), TRACE_CHECK_DIGITS));
    errno = ENOSPC; /* for a short write */
    return write(file, line, (size_t)length) == length;
}
