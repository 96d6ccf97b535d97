/* Reductions by their definitions, in MPFR, and data that make them hard. */
#ifndef TESTS_REDUCE_MODEL_H
#define TESTS_REDUCE_MODEL_H

#include "support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { TYPE_COUNT = SB_F64 + 1, OPERATION_COUNT = SB_CUMSUM + 1 };

/* One contiguous line; the caller adds the result. */
sb_reduce_args line_args(sb_reduction operation, sb_type type, sb_type result_type, size_t n,
                         const void *x, const void *y);

/* The type to compare results in: SB_F64 stands for 64-bit indices. */
sb_type compared_type(const sb_reduce_args *args);

/* Does what sb_reduce() should. */
void model_reduce(const sb_reduce_args *args);

/* The bits of the one result of a line, from the model and from the library. */
uint64_t model_bits(sb_reduce_args args);
uint64_t library_bits(sb_reduce_args args);

/* The first kinds are those of input_kind. */
enum {
    DATA_COARSE = INPUT_ANY + 1, /* a few more bits in all than the type holds, so many ties */
    DATA_NEAR_TIE,               /* a tie, or a hair from one, among pairs that cancel */
    DATA_CANCELLING,             /* pairs that cancel */
    DATA_OFFSET,                 /* a mean far above the deviation */
    DATA_CONSTANT,
    DATA_ZEROS,
    DATA_TINY,
    DATA_HUGE,
    DATA_ONE_SPECIAL,
    DATA_KINDS
};
void fill_data(rng *r, sb_type type, int kind, size_t n, void *array);

#endif
