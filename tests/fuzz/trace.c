/* libFuzzer target: a trace is refused with a reason, or can be compared and reported.
 *
 * No mutation would match a line's check, so unless the input ends in a newline each is renewed. */
#define _GNU_SOURCE
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "command/trace/diff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void renew_checks(char *text, size_t size)
{
    for (char *end; (end = memchr(text, '\n', size)) != NULL; text = end + 1) {
        size_t length = (size_t)(end - text);
        if (length > TRACE_CHECK_DIGITS && end[-TRACE_CHECK_DIGITS - 1] == '\t') {
            uint64_t hash = trace_hash(text, length - TRACE_CHECK_DIGITS - 1);
            (void)sprintf(end - TRACE_CHECK_DIGITS, "%08" PRIx64,
                          trace_digits(hash, TRACE_CHECK_DIGITS));
            *end = '\n';
        }
        size -= length + 1;
    }
}

static bool read_part(trace *t, char *text, size_t size)
{
    t->path = "fuzzed";
    bool ok = trace_read(t, fmemopen(text, size, "r"), tmpfile());
    if (!ok && *t->fault == '\0')
        abort();
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    char *text = memcpy(malloc(size), data, size);
    if (text[size - 1] != '\n')
        renew_checks(text, size);
    /* A second header starts the other trace. */
    char *second = memmem(text + 1, size - 1, TRACE_MAGIC, strlen(TRACE_MAGIC));
    size_t first_size = second != NULL ? (size_t)(second - text) : size;
    trace traces[2];
    bool ok = read_part(&traces[0], text, first_size);
    ok &= second != NULL ? read_part(&traces[1], second, size - first_size)
                         : read_part(&traces[1], text, size);
    parting found[WAYS];
    size_t count = ok ? find_partings(traces, found) : 0;
    if (count > 0 && second == NULL)
        abort();
    for (size_t i = 0; i < count; i++)
        report_parting(traces, &found[i], i == 0);
    if (ok)
        report_settings(traces, count > 0 ? found : NULL);
    trace_free(&traces[0]);
    trace_free(&traces[1]);
    free(text);
    return 0;
}
