/* Arrays of any type, read and written as doubles. */
#ifndef TESTS_ROWS_ARRAYS_H
#define TESTS_ROWS_ARRAYS_H

#include <math.h>
#include <stdlib.h>

#include "support.h"

static inline void *new_array(size_t n)
{
    void *array = calloc(n + 1, sizeof(double));
    if (array == NULL)
        abort();
    return array;
}

static inline double value_at(sb_type type, const void *array, size_t i)
{
    return element_to_double(type, element_load(sb_type_size(type), array, i));
}

/* Rounds, and turns any NaN into the library's. */
static inline void set_value(sb_type type, void *array, size_t i, double value)
{
    element_store(sb_type_size(type), array, i,
                  element_from_double(type, isnan(value) ? NAN : value));
}

static inline double most_negative(sb_type type)
{
    return -element_to_double(type, element_format_of(type).infinity - 1);
}

#endif
