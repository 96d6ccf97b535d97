/* What every benchmark shares: an interleaved timer, buffers, targets and Markdown tables.
 * These end the program with a message when memory runs out. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One contestant. */
typedef struct bench_case {
    void (*run)(void *context);     /* the work; a case without it is skipped */
    void *context;                  /* passed to run and prepare */
    void (*prepare)(void *context); /* optional; called, untimed, before each slice of calls */
    double ns;                      /* the result: time of one call, or NaN when skipped */
} bench_case;

/* Races the cases as timing.h describes, in slices of at least 50 microseconds, for about `seconds`
 * in all and at least five rounds. */
void bench_time(size_t count, bench_case *cases, double seconds);

/* Zeroed memory, aligned to a cache line. Arrays in different slots (0 to 3) start far apart within
 * a page, so that loads from one do not wait on stores to another. Slots 0 and 1 are farthest. */
void *bench_alloc(size_t bytes, unsigned slot);
void bench_free(void *memory);

/* Switches the library to the index-th target worth timing and returns its name; null past the end.
 * Those are the CPU's SIMD targets, or only the one that SAMEBITS_TARGET names. */
const char *bench_select_target(size_t index);

/* Whether the library is on the CPU's best target, which is where a peer that dispatches runs. */
bool bench_on_best_target(void);

/* Whether `name` is among the arguments, or all of them are options. */
bool bench_wanted(int argc, char **argv, const char *name);

/* A Markdown table. Cells fill it row by row; closing prints it, unless it has no rows. */
typedef struct bench_table bench_table;

/* `columns` holds the headings, separated by '|'. The title is a printf format. */
__attribute__((format(printf, 2, 3))) bench_table *bench_table_open(const char *columns,
                                                                    const char *title, ...);
__attribute__((format(printf, 2, 3))) void bench_cell(bench_table *table, const char *format, ...);
void bench_table_close(bench_table *table);

/* Each adds the three cells of BENCH_VERDICT_COLUMNS. A limit of 0 means that there is none.
 * The ratio that is printed is always our time over the peer's, so a speed-up is inverted. */
#define BENCH_VERDICT_COLUMNS "ratio|target|met"
void bench_at_most(bench_table *table, double ratio, double limit);
void bench_at_least(bench_table *table, double speed_up, double limit);

double bench_geometric_mean(size_t count, const double *values);

#ifdef __cplusplus
}
#endif

#endif
