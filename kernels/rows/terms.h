/* The terms of softmax, e = exp(x - m), and their sum, both correctly rounded. */
#ifndef SBI_KERNELS_ROWS_TERMS_H
#define SBI_KERNELS_ROWS_TERMS_H

#include "kernels/rows/estimate.h"
#include "kernels/rows/masked.h"

#if REAL_BITS == 32
#include "kernels/f32/exp.h"
#include "kernels/f32/log.h"
#define exp_real exp_f32
#define log1p_real log1p_f32
#else
#include "kernels/f64/exp.h"
#include "kernels/f64/log1p.h"
#define exp_real exp_f64
#define log1p_real log1p_f64
#endif

/* Below this, exp rounds to 0. */
static const real TERM_IS_ZERO = REAL_BITS == 32 ? -104 : -746;

/* Masked lanes stay out of exp, whose path for extreme arguments is slower. */
SBI_INLINE vreal term_of(vreal d)
{
    mreal masked = lt(d, TERM_IS_ZERO);
    if (all(masked))
        return splat((real)0);
    return drop(masked, exp_real(drop(masked, d)));
}

#if REAL_BITS == 64

static SBI_NOINLINE void store_terms(size_t n, const double *x, double m, double *e)
{
    FOR_EACH_SPAN(s, n, {
        vf64 term = term_of(sub(load_span(x, s, MASKED), m));
        store_span(e, s, term);
    });
}

#else

/* In f32, exp's first try runs alone on a batch of vectors. Those that it leaves open wait until
 * the end, which spares a branch that cannot be predicted. */
enum { BATCH = 64 };

/* Takes any d <= 0, or NaN; an ordinary one is NaN or at least -EXP_IS_NORMAL. */
SBI_INLINE vf32 try_terms(vf32 d, bool ordinary, bool *decided)
{
    m32 masked = lt(d, TERM_IS_ZERO);
    *decided = !ordinary && all(masked);
    if (*decided)
        return splat(0.0F);
    m32 lanes_decided;
    vf32 e = try_exp(d, &lanes_decided);
    m32 normal = ge(d, -EXP_IS_NORMAL);
    *decided = all(ordinary ? lanes_decided : either(both(lanes_decided, normal), masked));
    return ordinary ? e : keep(normal, e);
}

/* One copy of exp_f32, out of the way of the main loops. */
static SBI_NOINLINE void refine_terms(size_t count, const float *d, float *e)
{
    store_first(e, count, term_of(load(d)));
}

/* d holds whole vectors. A second copy of the try, for the tail, would cost this one registers. */
SBI_INLINE void store_batch(size_t n, const float *d, bool ordinary, float *e, uintptr_t ahead)
{
    uint64_t open = 0; /* the last vector in the lowest bit */
    for (size_t i = 0; i < n; i += LANES) {
        bool decided = false;
        __builtin_prefetch((const void *)(ahead + i * sizeof(float)));
        vf32 term = try_terms(load(d + i), ordinary, &decided);
        store_span(e, span_at(i, n), term);
        open = 2 * open + !decided;
    }
    for (; open != 0; open &= open - 1) {
        size_t i = ((n - 1) / LANES - (size_t)__builtin_ctzll(open)) * LANES;
        refine_terms(sbi_least(n - i, LANES), d + i, e + i);
    }
}

static SBI_NOINLINE void store_terms(size_t n, const float *x, float m, float *e)
{
    float d[BATCH * MAX_LANES] SBI_ALIGNED;
    for (size_t first = 0; first < n; first += BATCH * LANES) {
        size_t count = sbi_least(n - first, BATCH * LANES);
        vf32 least = splat(0.0F);
        FOR_EACH_SPAN(s, count, {
            vf32 difference = sub(load_span(x + first, s, m), m);
            least = lesser(difference, least);
            store(d + s.at, difference);
        });
        /* The next batch, or most likely the next row. */
        uintptr_t ahead = (uintptr_t)(x + first) + sbi_least(n, 1024) * sizeof *x;
        if (all(ge(least, -EXP_IS_NORMAL)))
            store_batch(count, d, true, e + first, ahead);
        else
            store_batch(count, d, false, e + first, ahead);
    }
}

#endif

SBI_INLINE real sum_of_terms(size_t n, const real *e, sbi_exact_row *exact)
{
    if (REAL_BITS == 32) {
        vf64 sum = splat(0.0);
        FOR_EACH_SPAN(s, n, { sum = add(sum, load_as_f64(SB_F32, e, s)); });
        double total = lane_total(sum);
        if (SBI_LIKELY(decides_float(total, total * estimate_error(n))))
            return (real)total;
    }
    sbi_goal goal = sbi_goal_of(SB_SUM, REAL_TYPE, n, 0);
    return (real)exact(&goal, e);
}

#endif
