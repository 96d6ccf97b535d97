/* Lane unit: softmax and its logarithms in f32. */
#define LANES_DEPTH 2
#include "kernels/f32/exp.h"
#include "kernels/f32/exp_negative.h"
#include "kernels/f32/log.h"
#include "kernels/rows/estimate.h"
#include "src/rows/loops.h"

typedef float real;
typedef vf32 vreal;
typedef m32 mreal;
#define exp_real exp_f32
#define log1p_real log1p_f32
static const real EXP_IS_ZERO = -104;

#include "kernels/rows/terms.h"

enum { BATCH = 64 };

/* Takes any d <= 0, or NaN. */
SBI_INLINE vf32 try_any_term(vf32 d, bool *settled)
{
    m32 sure;
    vf32 e = try_term(d, &sure);
    m32 normal = ge(d, TERM_IS_NORMAL);
    *settled = all(either(both(sure, normal), lt(d, EXP_IS_ZERO)));
    return keep(normal, e);
}

/* One copy of exp_f32, out of the way of the main loop. */
static SBI_NOINLINE void store_exact_terms(const float *d, size_t count, float *e)
{
    store_first(e, count, term_of(load(d)));
}

/* Vectors that the first try leaves open wait until the end of their batch, which spares a branch
 * that cannot be predicted. Their d is kept aside, since e may be x. */
static SBI_NOINLINE void store_terms(size_t n, const float *x, float m, float *e)
{
    float kept[BATCH * MAX_LANES] SBI_ALIGNED;
    bool settled = false;
    size_t i = 0;
    while (i + LANES <= n) {
        size_t vectors = (n - i) / LANES < BATCH ? (n - i) / LANES : (size_t)BATCH;
        uint64_t open = 0; /* the last vector in the lowest bit */
        for (size_t j = 0; j < vectors * LANES; j += LANES) {
            vf32 d = sub(load(x + i + j), m);
            store(kept + j, d);
            store(e + i + j, try_any_term(d, &settled));
            open = 2 * open + !settled;
        }
        for (; open != 0; open &= open - 1) {
            size_t j = (vectors - 1 - (size_t)__builtin_ctzll(open)) * LANES;
            store_exact_terms(kept + j, LANES, e + i + j);
        }
        i += vectors * LANES;
    }
    if (i < n) {
        vf32 d = sub(load_first(x + i, n - i, m), m);
        store(kept, d);
        store_first(e + i, n - i, try_any_term(d, &settled));
        if (!settled)
            store_exact_terms(kept, n - i, e + i);
    }
}

static float sum_of_terms(size_t n, const float *e)
{
    vf64 sum = splat(0.0);
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        sum = add(sum, load_widened(e + i));
    if (i < n)
        sum = add(sum, widen(load_first(e + i, n - i, 0.0F)));
    double s = lane_total(sum);
    return SBI_LIKELY(settles_float(s, s * estimate_error(n))) ? (float)s : sbi_row_sum_f32(n, e);
}

#include "kernels/rows/softmax.h"

SBI_DEFINE const sbi_softmax_loops SBI_PER_VARIANT(sbi_softmax_f32) = {softmax_row, log_softmax_row,
                                                                       logsumexp_row, terms_of_row};
