/* Every kernel that the command knows, element-wise or not, and selection by name. */
#ifndef SAMEBITS_COMMAND_CATALOGUE_H
#define SAMEBITS_COMMAND_CATALOGUE_H

#include "family.h"

typedef struct entry {
    array_kernel kernel;
    const char *family;
    const sb_kernel *elementwise; /* null for an array kernel */
} entry;

typedef struct selection {
    entry *entries; /* sorted by name */
    size_t count;
} selection;

/* The kernels that any of the names selects, or all if there are no names. Dies on an unknown name.
 * The caller frees the entries. */
selection select_kernels(size_t count, const char *const *names);

/* The fewest insertions, deletions, changes and swaps between two names, ignoring case. */
size_t edit_distance(const char *a, const char *b);

/* elementwise.c: the callbacks that all element-wise kernels share. */
array_kernel elementwise_callbacks(const sb_kernel *kernel);

#endif
