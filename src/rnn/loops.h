/* What the lane units offer: one step of one sequence, of n units, inside the guard. See
 * kernels/rnn/cells.h. */
#ifndef SBI_RNN_LOOPS_H
#define SBI_RNN_LOOPS_H

#include <stddef.h>

/* Two inputs and three outputs. Forwards: from_x, from_h; kept, h, and an LSTM's c. Backwards:
 * kept, dy; dh, d_from_x, and an LSTM's dc or a GRU's d_from_h. */
typedef void sbi_cell(size_t n, const void *, const void *, void *, void *, void *);

typedef struct {
    sbi_cell *lstm, *gru, *lstm_backward, *gru_backward;
} sbi_cell_loops;

/* In a whole pass, a cell may read this many floats past the end of each array, and write as many
 * past the ends of `kept`, h and c. They never reach a result. */
enum { SBI_CELL_SLACK = 64 };

typedef struct {
    void (*lstm)(size_t n, const float *from_x, const float *from_h, float *kept, float *h,
                 float *c);
    void (*gru)(size_t n, const float *from_x, const float *from_h, float *kept, float *h);

    /* The two halves of a step of a GRU that resets before its product. */
    void (*reset)(size_t n, const float *from_x, float *from_h, const float *h, float *reset_h);
    void (*after_reset)(size_t n, const float *from_x, const float *from_h, float *h);
} sbi_pass_loops;

#endif
