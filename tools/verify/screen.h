/* Cheap enclosures of a function's true values over one chunk of f32 inputs. They decide all but
 * about one input in a million, and share no code with the library or with SLEEF. */
#ifndef VERIFY_SCREEN_H
#define VERIFY_SCREEN_H

#include "plan.h"

/* The true value is within `margin` of `value`, or is NaN if that is. Magnitudes are clamped to
 * [2^-200, 2^200], far outside f32. An infinite margin leaves the input to the oracle. */
typedef struct enclosures {
    _Alignas(64) double value[BLOCK];
    double margin[BLOCK];
} enclosures;

typedef struct screen screen;

/* One for each thread. Null if memory is short. */
screen *screen_new(const plan *p);
void screen_free(screen *s);

/* Encloses the results of a block. Cheapest when blocks come in rising order. */
void screen_block(screen *s, const block *b, enclosures *out);

#endif
