/* What the benchmark knows of each function: its domain, and the pieces of its usual formula. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "calls.h"
#include "tools/common/functions.h"

typedef struct range {
    int low, high;
} range;

/* The first argument's range: the part of [-10, 10] in its domain. A second takes all of that. */
range range_of(const char *function);

/* Up to MAX_PIECES names, or a null one first when the peers have the function itself. */
const char *const *pieces_of(const char *function);

static inline bool is_half(sb_type type)
{
    return type == SB_F16 || type == SB_BF16;
}

/* Whether `word` is in a list that has a space between words. */
bool in_list(const char *list, const char *word);

/* n seeded inputs for the kernel, and room for its results. */
arrays make_arrays(const sb_kernel *kernel, size_t n);
void free_arrays(arrays data);

#endif
