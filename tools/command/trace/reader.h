/* Reads a trace in memory that follows its streams, and not its operations.
 *
 * The streams' lines are mixed in the file. So one pass checks every line, and sorts a summary of
 * each operation into its stream's chain of blocks in a temporary file. */
#ifndef SAMEBITS_COMMAND_TRACE_READER_H
#define SAMEBITS_COMMAND_TRACE_READER_H

#include "trace/format.h"

#include <stdio.h>

enum { BLOCK_OPERATIONS = 32, MOST_STREAMS = 1 << 18, MOST_FIELDS = 9, MOST_FACTS = 128 };

typedef struct summary {
    int64_t offset; /* of its line */
    uint64_t what, inputs, outputs;
    trace_kind kind;
} summary;

typedef struct block {
    int64_t next;
    summary operations[BLOCK_OPERATIONS];
} block;

typedef struct process {
    uint64_t id;
    long rank;
    char *birth;
} process;

typedef struct stream {
    uint64_t id;
    const process *process;
    char birth[32], channel[24];
    size_t process_number, thread_number; /* from 1, in the order of starting */
    bool is_main;                         /* of the thread with which its process began */
    uint64_t count;
    int64_t first, last; /* where its blocks start, and where the one below is to go */
    block pending;
} stream;

typedef struct trace {
    const char *path;
    FILE *file, *blocks;
    int64_t size, blocks_end;
    void *process_tree, *stream_tree;
    stream **streams; /* by channel, rank, process and thread */
    size_t stream_count, process_count;
    uint64_t operation_count;
    char ending[32]; /* such as "status 0"; empty if the file is cut short */
    char fault[256];
} trace;

/* Takes the two open files. False, with a fault, if the trace cannot be used. */
bool trace_read(trace *t, FILE *file, FILE *blocks);
void trace_free(trace *t);

/* What a stream's operations are: NumPy's or PyTorch's, one call of libm, or a run of them. */
bool is_python(const stream *s);
bool is_single_call(const stream *s);
bool is_run(const stream *s);

typedef struct cursor {
    const trace *trace;
    const stream *stream;
    uint64_t count; /* of the operations given so far */
    block block;
} cursor;

/* Null at the stream's end. */
const summary *next_operation(cursor *c);

typedef struct operation {
    trace_kind kind;
    uint64_t input_digests[TRACE_MOST_INPUTS], output_digests[TRACE_MOST_OUTPUTS];
    size_t input_count, output_count;
    char what[TRACE_LINE_BYTES], module[TRACE_LINE_BYTES], place[TRACE_LINE_BYTES];
} operation;

typedef struct facts {
    size_t count;
    char names[MOST_FACTS][64], values[MOST_FACTS][512];
} facts;

/* The operation whose line is at the offset, and the facts of the process as they stood then. */
void trace_look_up(const trace *t, int64_t offset, const process *p, operation *o, facts *f);

/* Null if there is none of that name. */
const char *fact_named(const facts *f, const char *name);

#endif
