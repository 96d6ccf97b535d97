/* What the lane unit offers: one step of one sequence, inside the guard. */
#ifndef SBI_RNN_LOOPS_H
#define SBI_RNN_LOOPS_H

#include <stddef.h>

/* A cell works on whole vectors, so it may read this many floats past the end of each array, and
 * write as many past the ends of `gates`, h and c. They never reach a result. */
enum { SBI_CELL_SLACK = 64 };

/* Updates h and c, of n units, from the two products, of n units a gate. `gates` is scratch for 2n
 * floats. */
typedef void sbi_cell(size_t n, const float *from_x, const float *from_h, float *gates, float *h,
                      float *c);

typedef struct {
    sbi_cell *lstm, *gru;
} sbi_cell_loops;

#endif
