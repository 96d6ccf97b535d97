/* Every distribution, with a spread of parameters, behind one signature. */
#ifndef TESTS_RANDOM_DRAWS_H
#define TESTS_RANDOM_DRAWS_H

#include "support.h"

typedef enum { BITS, UNIFORM, NORMAL, TRUNCATED, BERNOULLI, INTEGERS, DROPOUT } draw_kind;

typedef struct {
    const char *name;
    draw_kind kind;
    sb_type type; /* for integers, the type of that size */
    double mean, deviation, low, high;
    double probability;
    int64_t least, past; /* of INTEGERS */
} draw;

/* Null past the end. */
const draw *draw_at(size_t index);

size_t draw_size(const draw *d);

/* DROPOUT gives what training makes of an array of ones. */
sb_status draw_fill(const draw *d, size_t n, sb_stream stream, uint64_t offset, void *y);

/* The same in new memory, or as doubles; free() it. These end the test on a failure. */
void *draw_new(const draw *d, size_t n, sb_stream stream, uint64_t offset);
double *draw_values(const draw *d, size_t n, sb_stream stream);

/* Ends the test at the first element that differs. */
void assert_same_draws(const draw *d, size_t n, uint64_t offset, const void *got,
                       const void *expected);

#endif
