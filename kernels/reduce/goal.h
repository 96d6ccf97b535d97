/* What a reduction sums, and what it then makes of the sums. */
#ifndef SBI_KERNELS_REDUCE_GOAL_H
#define SBI_KERNELS_REDUCE_GOAL_H

#include <math.h>
#include <stdbool.h>

#include "samebits/reduce.h"
#include "src/base/compiler.h"

/* Only surveys take differences. */
typedef enum { SBI_VALUES, SBI_PRODUCTS, SBI_SQUARES, SBI_DIFFERENCES } sbi_terms;

/* Results travel as doubles that are already rounded to one of these. */
typedef struct {
    int precision;
    int least_exponent;  /* of a normal number */
    double least_normal; /* 2^least_exponent */
    double shifter;      /* 1.5 * 2^(53 - precision) */
} sbi_format;

/* Indexed by sb_type, and by one more: 24 bits with a double's range. */
enum { SBI_LONG_RANGE_F32 = SB_F64 + 1 };
static const sbi_format SBI_FORMATS[] = {
    {11, -14, 0x1p-14, 0x1.8p42},     {8, -126, 0x1p-126, 0x1.8p45},
    {24, -126, 0x1p-126, 0x1.8p29},   {53, -1022, 0x1p-1022, 0x1.8p0},
    {24, -1022, 0x1p-1022, 0x1.8p29},
};

typedef struct {
    sbi_terms terms;
    bool variance; /* of the values, so their squares are summed as well */
    bool divided;  /* by the count */
    bool rooted;
    const sbi_format *format;
    uint64_t count;
    double correction;
} sbi_goal;

/* For the operations from SB_SUM to SB_STD. */
static inline sbi_goal sbi_goal_of(sb_reduction operation, int format, uint64_t count,
                                   double correction)
{
    bool squares = operation == SB_SUM_SQUARES || operation == SB_NORM;
    sbi_terms of_one_array = squares ? SBI_SQUARES : SBI_VALUES;
    sbi_goal goal = {
        operation == SB_DOT ? SBI_PRODUCTS : of_one_array,
        operation == SB_VARIANCE || operation == SB_STD,
        operation == SB_MEAN,
        operation == SB_NORM || operation == SB_STD,
        &SBI_FORMATS[format],
        count,
        correction,
    };
    return goal;
}

/* The mean of the squares, rounded once to 24 bits but with a double's range. */
static inline sbi_goal sbi_mean_square_goal(uint64_t count)
{
    sbi_goal goal = sbi_goal_of(SB_MEAN, SBI_LONG_RANGE_F32, count, 0);
    goal.terms = SBI_SQUARES;
    return goal;
}

/* Zero or more; NaN for a correction that is not finite. */
static inline double sbi_variance_divisor(const sbi_goal *goal)
{
    double divisor = (double)(int64_t)goal->count - goal->correction;
    return !isfinite(divisor) ? NAN : divisor < 0 ? 0 : divisor;
}

/* See kernels/reduce/estimate.h. */
typedef struct {
    double hi;
    double lo;
    double error;
} sbi_estimate;

#endif
