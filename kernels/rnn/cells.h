/* The LSTM and GRU cells. Each gate's input is x W_ih' + b_ih and h W_hh' + b_hh, added.
 *
 * Nothing is fused, so that a framework can repeat the bits with its own products and sums, as a
 * training pass must.
 */
#ifndef SBI_KERNELS_RNN_CELLS_H
#define SBI_KERNELS_RNN_CELLS_H

#include "kernels/f32/sigmoid.h"
#include "kernels/f32/tanh.h"

/* i and f have been through sigmoid; g has not been through tanh. */
SBI_INLINE vf32 lstm_memory(vf32 i, vf32 f, vf32 g, vf32 c)
{
    return one_nan(add(mul(f, c), mul(i, tanh_f32(g))));
}

SBI_INLINE vf32 lstm_output(vf32 o, vf32 c)
{
    return one_nan(mul(o, tanh_f32(c)));
}

/* r and z have been through sigmoid. The reset gate scales the product, bias included. */
SBI_INLINE vf32 gru_output(vf32 r, vf32 z, vf32 n_from_x, vf32 n_from_h, vf32 h)
{
    vf32 n = tanh_f32(add(n_from_x, mul(r, n_from_h)));
    return one_nan(add(n, mul(z, sub(h, n))));
}

#endif
