/* libsamebits-trace, which `samebits trace` preloads. It passes each call of libm and BLAS on, and
 * records it. Python's watchers record through the same functions, so that they share its state. */
#ifndef SAMEBITS_TRACE_WATCH_H
#define SAMEBITS_TRACE_WATCH_H

#include "format.h"

#define EXPORT __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* ---- record.c ---- */

/* A thread has one stream for each channel: PyTorch, NumPy, BLAS, and each function of libm. */
typedef struct trace_stream {
    char channel[24];
    uint64_t id; /* 0 until the stream has a line */
    uint64_t count;
} trace_stream;

typedef struct trace_operation {
    trace_kind kind;
    const char *what; /* the name, the inputs and the outputs, between tabs */
    const char *module;
    const char *place; /* lines or addresses, between tabs; null for the line that called NumPy */
    size_t inputs, outputs;
    const uint64_t *digests; /* the inputs', and then the outputs' */
} trace_operation;

enum { CHANNEL_BLAS, CHANNEL_NUMPY, CHANNEL_TORCH, CHANNEL_COUNT };

typedef struct trace_thread {
    struct trace_thread *next;
    char birth[32];
    trace_stream streams[CHANNEL_COUNT];
    struct trace_runs *runs; /* scalars.c */
} trace_thread;

/* Above 0 within an operation, whose own calls are not recorded. */
extern _Thread_local unsigned trace_depth;

/* Whether Python watches PyTorch's operators, so that its libraries' calls are within them. */
extern bool trace_has_torch;

/* This thread, or null if nothing is being recorded. */
trace_thread *trace_this_thread(void);

void trace_record(trace_thread *thread, trace_stream *stream, const trace_operation *operation);

/* Whether --save names the stream's next operation. */
bool trace_is_wanted(const trace_stream *stream);

/* Each returns 0, or an errno. They are for a process that `samebits trace` did not start. */
EXPORT int samebits_trace_open(const char *path);
EXPORT int samebits_trace_close(void);

/* 0 if this operation is not to be recorded. Else leave() must follow; 2 asks to save it too. */
EXPORT int samebits_trace_enter(int channel);
EXPORT void samebits_trace_leave(void);
EXPORT void samebits_trace_record(int channel, const trace_operation *operation);
EXPORT void samebits_trace_fact(const char *name, const char *value);

/* Makes a new folder to save the next operation in. Null, after a message, if it cannot. */
EXPORT const char *samebits_trace_folder(int channel);

/* ---- machine.c ---- */

/* These sort in the order of starting, a parent before its children. */
void trace_process_birth(char *text, size_t size);
void trace_thread_birth(char *text, size_t size);

/* As its launcher says, or -1. */
long trace_rank(void);

/* Gives samebits_trace_fact() the machine and the settings. */
void trace_describe_machine(void);

/* ---- sites.c ---- */

/* A place that calls a function. */
typedef struct trace_site {
    const void *caller;
    const char *symbol;
    void *function; /* the one that it would have called without us */
    bool is_in_torch;
    const struct trace_site *next;
} trace_site;

const trace_site *trace_site_of(const char *symbol, const void *caller);

/* Records which library serves the site, as the fact of this name. */
void trace_name_library(const char *fact, const trace_site *site);

/* Each adds to the text: the site's file and address; the line of Python that runs, if any. */
void trace_add_site(char *text, size_t size, const trace_site *site);
void trace_add_python_line(char *text, size_t size);
EXPORT void samebits_trace_find_lines(void (*find)(char *text, size_t size));

static inline bool trace_is_hidden(const trace_site *site)
{
    return trace_depth > 1 || (site->is_in_torch && trace_has_torch);
}

/* ---- scalars.c ---- */

typedef struct trace_function {
    const char *name;
    const char *type; /* of its result */
    trace_kind kind;
    unsigned char sizes[3]; /* the bytes that count in its two arguments and its result */
} trace_function;

extern const trace_function TRACE_FUNCTIONS[];
extern const size_t TRACE_FUNCTION_COUNT;

/* Adds n calls to the function's run. The caller has raised trace_depth. */
void trace_scalars(const trace_site *site, size_t function, size_t n, const void *a, const void *b,
                   const void *y);

/* Records the thread's runs as they stand. */
void trace_end_runs(trace_thread *thread);

/* ---- arrays.c ---- */

/* Of the elements in row-major order, whatever their layout. Strides are in bytes. */
EXPORT uint64_t samebits_trace_digest(const char *data, size_t size, size_t axes,
                                      const int64_t *shape, const int64_t *strides);

#endif
