/* Argument checks that the row recipes and attention share. */
#ifndef SBI_ROWS_ARGUMENTS_H
#define SBI_ROWS_ARGUMENTS_H

#include <stdbool.h>

#include "src/frame/arguments.h"

/* No count may pass this, so that scratch sizes, a few hundred times a count, cannot overflow. */
#define SBI_MAX_COUNT (SIZE_MAX >> 12)

enum { SBI_MAX_AXES = 4 };

typedef struct {
    const char *name;
    const void *data;
    size_t element_size;
    bool written;
    size_t axes;
    size_t counts[SBI_MAX_AXES];
    ptrdiff_t strides[SBI_MAX_AXES];
} sbi_array_argument;

/* Unless the array is empty: fails if it is null, if its size or span overflows, or if it is
 * written and its axes do not nest, so that elements may overlap. */
SBI_EXTERN sb_status sbi_check_array_argument(const char *caller, const sbi_array_argument *array);

#endif
