/* The LSTM and GRU cells, on one row of n units. Each gate's input is x W_ih' + b_ih and
 * h W_hh' + b_hh, added. A step leaves in `kept` what its backward step reads, a run of n for each.
 *
 * Nothing is fused, so that a framework can repeat the bits with its own products and sums.
 */
#ifndef SBI_KERNELS_RNN_CELLS_H
#define SBI_KERNELS_RNN_CELLS_H

#include "src/base/lanes/real.h"

#if REAL_BITS == 32
#include "kernels/f32/sigmoid.h"
#include "kernels/f32/tanh.h"
#define sigmoid_real sigmoid_f32
#define tanh_real tanh_f32
#else
#include "kernels/f64/sigmoid.h"
#include "kernels/f64/tanh.h"
#define sigmoid_real sigmoid_f64
#define tanh_real tanh_f64
#endif

/* The runs of `kept`, as samebits/rnn.h lists them. */
enum { LSTM_I, LSTM_F, LSTM_G, LSTM_O, LSTM_C, LSTM_TANH_C };
enum { GRU_R, GRU_Z, GRU_N, GRU_FROM_H, GRU_H };

/* What fills a partial vector. Neither function has a rare path there. */
static const real SPARE = 0.5;

SBI_INLINE vreal at(const real *p, span s)
{
    return load_span(p, s, SPARE);
}

SBI_INLINE void put(real *p, span s, vreal v)
{
    store_span(p, s, one_nan(v));
}

/* Each function has a loop of its own, so that its rounds overlap. */
static SBI_NOINLINE void open_gates(size_t n, const real *from_x, const real *from_h, real *gates)
{
    for (size_t j = 0; j < n; j += LANES) {
        span s = span_at(j, n);
        vreal gate = sigmoid_real(add(at(from_x, s), at(from_h, s)));
        store_span(gates, s, gate);
    }
}

static SBI_NOINLINE void squash(size_t n, const real *x, real *y)
{
    for (size_t j = 0; j < n; j += LANES) {
        span s = span_at(j, n);
        vreal squashed = tanh_real(at(x, s));
        store_span(y, s, squashed);
    }
}

SBI_INLINE void lstm_step(size_t n, const real *from_x, const real *from_h, real *kept, real *h,
                          real *c)
{
    real *i = kept + LSTM_I * n, *f = kept + LSTM_F * n, *g = kept + LSTM_G * n;
    real *o = kept + LSTM_O * n, *tanh_c = kept + LSTM_TANH_C * n;
    open_gates(2 * n, from_x, from_h, i);
    FOR_EACH_SPAN(s, n, { store_span(g, s, add(at(from_x + 2 * n, s), at(from_h + 2 * n, s))); });
    open_gates(n, from_x + 3 * n, from_h + 3 * n, o);
    squash(n, g, g);
    FOR_EACH_SPAN(s, n, {
        vreal former = at(c, s);
        put(kept + LSTM_C * n, s, former);
        put(c, s, add(mul(at(f, s), former), mul(at(i, s), at(g, s))));
    });
    squash(n, c, tanh_c);
    FOR_EACH_SPAN(s, n, { put(h, s, mul(at(o, s), at(tanh_c, s))); });
}

/* From z and n's input, both in `kept`. */
static void gru_mix(size_t n, real *kept, real *h)
{
    real *fresh = kept + GRU_N * n;
    squash(n, fresh, fresh);
    FOR_EACH_SPAN(s, n, {
        vreal former = at(h, s);
        put(kept + GRU_H * n, s, former);
        put(h, s, add(at(fresh, s), mul(at(kept + GRU_Z * n, s), sub(former, at(fresh, s)))));
    });
}

/* The reset gate scales the product, bias included. */
SBI_INLINE void gru_step(size_t n, const real *from_x, const real *from_h, real *kept, real *h)
{
    open_gates(2 * n, from_x, from_h, kept);
    FOR_EACH_SPAN(s, n, {
        vreal b = at(from_h + 2 * n, s);
        put(kept + GRU_FROM_H * n, s, b);
        store_span(kept + GRU_N * n, s,
                   add(at(from_x + 2 * n, s), mul(at(kept + GRU_R * n, s), b)));
    });
    gru_mix(n, kept, h);
}

/* Or it scales h, in the first half of a step. r and z take the place of their inputs in from_h. */
SBI_INLINE void gru_reset(size_t n, const real *from_x, real *from_h, const real *h, real *reset_h)
{
    open_gates(2 * n, from_x, from_h, from_h);
    FOR_EACH_SPAN(s, n, { store_span(reset_h, s, mul(at(from_h, s), at(h, s))); });
}

/* The second half, once n's part of from_h has been made from reset_h. */
SBI_INLINE void gru_after_reset(size_t n, const real *from_x, const real *from_h, real *kept,
                                real *h)
{
    FOR_EACH_SPAN(s, n, {
        store_span(kept + GRU_Z * n, s, at(from_h + n, s));
        store_span(kept + GRU_N * n, s, add(at(from_x + 2 * n, s), at(from_h + 2 * n, s)));
    });
    gru_mix(n, kept, h);
}

SBI_INLINE vreal one_minus(vreal x)
{
    return sub(splat((real)1), x);
}

SBI_INLINE vreal whole_gradient(const real *dh, const real *dy, span s)
{
    return dy != NULL ? add(at(dh, s), at(dy, s)) : at(dh, s);
}

SBI_INLINE void lstm_step_backward(size_t n, const real *kept, const real *dy, real *dh, real *dc,
                                   real *d)
{
    FOR_EACH_SPAN(s, n, {
        vreal i = at(kept + LSTM_I * n, s), f = at(kept + LSTM_F * n, s);
        vreal g = at(kept + LSTM_G * n, s), o = at(kept + LSTM_O * n, s);
        vreal t = at(kept + LSTM_TANH_C * n, s);
        vreal via_o = mul(whole_gradient(dh, dy, s), o);
        vreal of_c = add(at(dc, s), mul(via_o, one_minus(mul(t, t))));
        vreal via_i = mul(of_c, i), via_f = mul(of_c, f);
        put(d, s, mul(mul(via_i, g), one_minus(i)));
        put(d + n, s, mul(mul(via_f, at(kept + LSTM_C * n, s)), one_minus(f)));
        put(d + 2 * n, s, mul(via_i, one_minus(mul(g, g))));
        put(d + 3 * n, s, mul(mul(via_o, t), one_minus(o)));
        put(dc, s, via_f);
        store_span(dh, s, splat((real)0));
    });
}

SBI_INLINE void gru_step_backward(size_t n, const real *kept, const real *dy, real *dh,
                                  real *d_from_x, real *d_from_h)
{
    FOR_EACH_SPAN(s, n, {
        vreal r = at(kept + GRU_R * n, s), z = at(kept + GRU_Z * n, s);
        vreal fresh = at(kept + GRU_N * n, s), of_h = whole_gradient(dh, dy, s);
        vreal via_n = mul(of_h, one_minus(z));
        vreal dz = mul(mul(via_n, z), sub(at(kept + GRU_H * n, s), fresh));
        vreal dn = mul(via_n, one_minus(mul(fresh, fresh))), via_r = mul(dn, r);
        vreal dr = mul(mul(via_r, at(kept + GRU_FROM_H * n, s)), one_minus(r));
        put(d_from_x, s, dr);
        put(d_from_x + n, s, dz);
        put(d_from_x + 2 * n, s, dn);
        put(d_from_h, s, dr);
        put(d_from_h + n, s, dz);
        put(d_from_h + 2 * n, s, via_r);
        put(dh, s, mul(of_h, z));
    });
}

#endif
