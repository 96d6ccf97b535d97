/* Where two traces part. */
#ifndef SAMEBITS_COMMAND_TRACE_DIFF_H
#define SAMEBITS_COMMAND_TRACE_DIFF_H

#include "reader.h"

typedef enum { OUTPUTS, DATA, PATH, WAYS } way;

/* The first operation at which the runs part in one way. A side that has none has the offset -1. */
typedef struct parting {
    way way;
    uint64_t numbers[2]; /* within the streams; 0 if there is no such parting */
    const stream *streams[2];
    int64_t offsets[2];
    double when; /* how far into a run, from 0 to 1 */
} parting;

/* compare.c. Fills in the one to name, then others that it cannot have caused. Gives the count. */
size_t find_partings(const trace traces[2], parting found[WAYS]);

/* report.c */
void report_parting(const trace traces[2], const parting *p, bool is_first);
void report_settings(const trace traces[2], const parting *p);

/* source.c. Turns "PROGRAM+0xADDRESS@TIME" into a file and a line, as far as this machine can. */
void find_source(char *place, size_t size);

#endif
