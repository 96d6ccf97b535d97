/* The parts of `samebits check`. */
#ifndef SAMEBITS_COMMAND_CHECK_H
#define SAMEBITS_COMMAND_CHECK_H

#include "command/command.h"
#include "programs.h"

#include <regex.h>

/* ---- settings.c ---- */

enum { MOST_VARIABLES = 5, MOST_SETTINGS = 16 };

/* Makes this machine pass for another. */
typedef struct setting {
    const char *name;
    struct {
        const char *name, *value;
    } variables[MOST_VARIABLES + 1];
} setting;

/* The first changes nothing, and a null name ends them. */
extern const setting SETTINGS[];

/* ---- rerun.c ---- */

typedef struct subject {
    const request *request;
    unsigned parts;
    FILE *input; /* what every run reads */
    regex_t ignored[CHECK_MAX_LISTED];
} subject;

/* What one run left. Output 0 is standard output, and the others are the files named; null for one
 * that it did not write. */
typedef struct outcome {
    int status;
    FILE *outputs[1 + CHECK_MAX_LISTED];
    FILE *errors;
} outcome;

/* A copy of this process's standard input, or nothing if that is a terminal. */
FILE *keep_input(double seconds);

/* Dies if the run passes the limit on time or on output. */
outcome rerun(const subject *s, const setting *as_if, bool on_samebits);
void outcome_free(outcome *o);

/* ---- difference.c ---- */

enum { EXCERPT_BYTES = 320 };

typedef struct difference {
    const char *where; /* null if there is none */
    uint64_t line;     /* in the later output, from 1; 0 if it is not a matter of lines */
    uint64_t byte;
    char expected[EXCERPT_BYTES]; /* printable ASCII */
    char got[EXCERPT_BYTES];
} difference;

difference first_difference(const subject *s, const outcome *expected, const outcome *got);

/* "status 3" or "signal 11" */
void describe_status(char text[EXCERPT_BYTES], int status);

#endif
