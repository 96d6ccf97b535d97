/* The user's numbers, from a buffer of bytes. docs/command.md gives the forms and the limits. */
#ifndef SAMEBITS_COMMAND_VALUES_H
#define SAMEBITS_COMMAND_VALUES_H

#include "value.h"

#include <samebits/sweep.h>

#include <stdbool.h>

enum { VALUES_MAX_BYTES = 32 << 20, VALUES_MAX_COUNT = SB_SWEEP_MAX_VALUES };

typedef enum comma_rule { COMMA_UNSTATED, COMMA_SEPARATOR, COMMA_DECIMAL } comma_rule;

typedef struct values_format {
    comma_rule comma;
    size_t column; /* from 1; 0 takes every column */
} values_format;

/* Starts as {0}. */
typedef struct value_list {
    user_value *items;
    size_t count;
    size_t capacity;
    size_t pattern_size; /* bytes in each of its bit patterns; 0 if there are none */
} value_list;

typedef struct values_remark {
    size_t line; /* from 1; 0 if it is about the whole text */
    char text[256];
} values_remark;

/* Appends the values in the bytes, reading and printing nothing. On failure the list keeps its
 * values and the remark gives the cause. On success the remark is empty, unless lines of words
 * above the first value were skipped as a heading. */
bool values_parse(value_list *list, const void *bytes, size_t size, values_format format,
                  values_remark *remark);

/* A bit pattern stands only for a type of its own width. */
static inline bool values_fit(const value_list *list, sb_type type)
{
    return list->pattern_size == 0 || list->pattern_size == sb_type_size(type);
}

void values_free(value_list *list);

#endif
