/* For lane units: the cells, on rows of `real`. */
#ifndef SBI_RNN_STEPS_H
#define SBI_RNN_STEPS_H

#include "kernels/rnn/cells.h"
#include "src/rnn/loops.h"

static void lstm(size_t n, const void *from_x, const void *from_h, void *kept, void *h, void *c)
{
    lstm_step(n, false, (const real *)from_x, (const real *)from_h, (real *)kept, (real *)h,
              (real *)c);
}

static void gru(size_t n, const void *from_x, const void *from_h, void *kept, void *h, void *c)
{
    (void)c;
    gru_step(n, false, (const real *)from_x, (const real *)from_h, (real *)kept, (real *)h);
}

static void lstm_backward(size_t n, const void *kept, const void *dy, void *dh, void *d_from_x,
                          void *dc)
{
    lstm_step_backward(n, (const real *)kept, (const real *)dy, (real *)dh, (real *)dc,
                       (real *)d_from_x);
}

static void gru_backward(size_t n, const void *kept, const void *dy, void *dh, void *d_from_x,
                         void *d_from_h)
{
    gru_step_backward(n, (const real *)kept, (const real *)dy, (real *)dh, (real *)d_from_x,
                      (real *)d_from_h);
}

#endif
