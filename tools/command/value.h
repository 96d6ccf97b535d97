/* One number as the user wrote it, before it has a type. */
#ifndef SAMEBITS_COMMAND_VALUE_H
#define SAMEBITS_COMMAND_VALUE_H

#include <samebits/core.h>

typedef struct user_value {
    uint64_t bits;       /* the pattern, or the nearest f64 */
    uint64_t odd_bits;   /* the f64 by round-to-odd, from which a narrower type rounds only once */
    size_t pattern_size; /* in bytes; 0 for a number */
} user_value;

/* Any f64, written out in full, fits. */
enum { VALUE_MAX_CHARACTERS = 2000 };

extern const char VALUE_NOT_A_NUMBER[];

/* Reads a decimal, a hex float or a bit pattern. Returns null, or what is wrong with the text, as
 * the rest of a sentence about it. */
const char *value_read(const char *text, user_value *v);

uint64_t value_bits(const user_value *v, sb_type type);

#endif
