/* A trace file, for its writers and its reader. docs/trace.md describes the format. */
#ifndef SAMEBITS_TRACE_FORMAT_H
#define SAMEBITS_TRACE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACE_MAGIC "samebits trace "

enum {
    TRACE_VERSION = 1,
    TRACE_LINE_BYTES = 4096, /* the most, with the check and the newline */
    TRACE_ID_DIGITS = 12,    /* of a digest too */
    TRACE_CHECK_DIGITS = 8,
    /* These keep an operation's line within 200 bytes. The last digest covers all that are left. */
    TRACE_MOST_INPUTS = 6,
    TRACE_MOST_OUTPUTS = 3,
};

/* What it means if an operation has equal inputs in two runs, and other outputs. */
typedef enum trace_kind {
    TRACE_CURED = 'c',   /* samebits has one result for it */
    TRACE_UNCURED = 'u', /* samebits has none */
    TRACE_RANDOM = 'r',  /* it drew other numbers */
} trace_kind;

/* XXH3, which detects accidents and not attacks. */
uint64_t trace_hash(const void *bytes, size_t size);

/* The low bits that a line holds of a hash. */
static inline uint64_t trace_digits(uint64_t hash, int digits)
{
    return hash & ((UINT64_C(1) << 4 * digits) - 1);
}

/* Starts a trace, and locks it until the descriptor is closed. Gives -1 and sets errno on failure,
 * to EWOULDBLOCK if another run holds the lock. */
int trace_create(const char *path);

/* Appends one line in one write, so that no two writers' lines mix. It is cut to fit. */
bool trace_append(int file, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
