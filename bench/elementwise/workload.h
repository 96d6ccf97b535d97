/* What the benchmark knows of each function: its domain, and the pieces of its usual formula. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "calls.h"

typedef struct function {
    const char *name;
    int low, high;                  /* the first argument's range; a second is in [-10, 10] */
    const char *pieces[MAX_PIECES]; /* none, when the peers have the function itself */
} function;

/* Never null: a function that needs nothing special gets [-10, 10] and no pieces. */
const function *find_function(const char *name);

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
