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

/* Each loop holds one function, so that its rounds overlap. */
static SBI_NOINLINE void open_gates(size_t n, const real *from_x, const real *from_h, real *gates)
{
    for (size_t j = 0; j < n; j += LANES) {
        span s = span_at(j, n);
        vreal gate = sigmoid_real(add(at(from_x, s), at(from_h, s)));
        store_span(gates, s, gate);
    }
}

/* A partial vector costs a short row much of its time. Where the arrays have slack, a step runs
 * over whole ones, and `kept` is only scratch. */
SBI_INLINE size_t reach(size_t n, bool slack)
{
    return slack ? sbi_round_up(n, LANES) : n;
}

static SBI_NOINLINE void lstm_step(size_t n, bool slack, const real *from_x, const real *from_h,
                                   real *kept, real *h, real *c)
{
    size_t end = reach(n, slack);
    open_gates(reach(2 * n, slack), from_x, from_h, kept);
    for (size_t j = 0; j < end; j += LANES) {
        span s = span_at(j, end);
        vreal g = tanh_real(add(at(from_x + 2 * n, s), at(from_h + 2 * n, s))), former = at(c, s);
        put(c, s, add(mul(at(kept + LSTM_F * n, s), former), mul(at(kept + LSTM_I * n, s), g)));
        if (!slack) {
            put(kept + LSTM_G * n, s, g);
            put(kept + LSTM_C * n, s, former);
        }
    }
    open_gates(end, from_x + 3 * n, from_h + 3 * n, kept + LSTM_O * n);
    for (size_t j = 0; j < end; j += LANES) {
        span s = span_at(j, end);
        vreal t = tanh_real(at(c, s));
        put(h, s, mul(at(kept + LSTM_O * n, s), t));
        if (!slack)
            put(kept + LSTM_TANH_C * n, s, t);
    }
}

/* A null r stands for 1, and a null `kept` keeps nothing. */
static SBI_NOINLINE void gru_mix(size_t n, size_t end, const real *r, const real *z,
                                 const real *from_x, const real *from_h, real *kept, real *h)
{
    for (size_t j = 0; j < end; j += LANES) {
        span s = span_at(j, end);
        vreal b = at(from_h + 2 * n, s), former = at(h, s);
        vreal fresh = tanh_real(add(at(from_x + 2 * n, s), r != NULL ? mul(at(r, s), b) : b));
        put(h, s, add(fresh, mul(at(z, s), sub(former, fresh))));
        if (kept != NULL) {
            put(kept + GRU_N * n, s, fresh);
            put(kept + GRU_FROM_H * n, s, b);
            put(kept + GRU_H * n, s, former);
        }
    }
}

/* The reset gate scales the product, bias included. */
SBI_INLINE void gru_step(size_t n, bool slack, const real *from_x, const real *from_h, real *kept,
                         real *h)
{
    open_gates(reach(2 * n, slack), from_x, from_h, kept);
    gru_mix(n, reach(n, slack), kept + GRU_R * n, kept + GRU_Z * n, from_x, from_h,
            slack ? NULL : kept, h);
}

/* Or it scales h, in the first half of a step. r and z take the place of their inputs in from_h. */
SBI_INLINE void gru_reset(size_t n, const real *from_x, real *from_h, const real *h, real *reset_h)
{
    open_gates(2 * n, from_x, from_h, from_h);
    FOR_EACH_SPAN(s, n, { store_span(reset_h, s, mul(at(from_h, s), at(h, s))); });
}

/* The second half, once n's part of from_h has been made from reset_h. */
SBI_INLINE void gru_after_reset(size_t n, const real *from_x, const real *from_h, real *h)
{
    gru_mix(n, n, NULL, from_h + n, from_x, from_h, NULL, h);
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
