/* Lane unit: softmax and its logarithms in f32. */
#define LANES_DEPTH 2
#include "kernels/f32/exp.h"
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

/* Takes any d <= 0, or NaN; an ordinary one is NaN or at least -EXP_IS_NORMAL. */
SBI_INLINE vf32 try_terms(vf32 d, bool ordinary, bool *settled)
{
    m32 masked = lt(d, EXP_IS_ZERO);
    *settled = !ordinary && all(masked);
    if (*settled)
        return splat(0.0F);
    m32 sure;
    vf32 e = try_exp(d, &sure);
    m32 normal = ge(d, -EXP_IS_NORMAL);
    *settled = all(ordinary ? sure : either(both(sure, normal), masked));
    return ordinary ? e : keep(normal, e);
}

/* One copy of exp_f32, out of the way of the main loops. */
static SBI_NOINLINE void store_exact_terms(size_t count, const float *d, float *e)
{
    store_first(e, count, term_of(load(d)));
}

/* Up to BATCH vectors. Those that the first try leaves open wait until the end, which spares a
 * branch that cannot be predicted. */
SBI_INLINE void store_batch(size_t n, const float *d, bool ordinary, float *e)
{
    uint64_t open = 0; /* the last vector in the lowest bit */
    for (size_t i = 0; i < n; i += LANES) {
        bool settled = false;
        store(e + i, try_terms(load(d + i), ordinary, &settled));
        open = 2 * open + !settled;
    }
    for (; open != 0; open &= open - 1) {
        size_t i = n - (1 + (size_t)__builtin_ctzll(open)) * LANES;
        store_exact_terms(LANES, d + i, e + i);
    }
}

static SBI_NOINLINE void store_terms(size_t n, const float *x, float m, float *e)
{
    float d[BATCH * MAX_LANES] SBI_ALIGNED;
    size_t body = n - n % LANES;
    for (size_t first = 0; first < body; first += BATCH * LANES) {
        size_t count = body - first < BATCH * LANES ? body - first : BATCH * LANES;
        vf32 least = splat(0.0F);
        for (size_t i = 0; i < count; i += LANES) {
            vf32 difference = sub(load(x + first + i), m);
            least = lesser(difference, least);
            store(d + i, difference);
        }
        if (all(ge(least, -EXP_IS_NORMAL)))
            store_batch(count, d, true, e + first);
        else
            store_batch(count, d, false, e + first);
    }
    if (body < n) {
        bool settled = false;
        store(d, sub(load_first(x + body, n - body, m), m));
        store_first(e + body, n - body, try_terms(load(d), false, &settled));
        if (!settled)
            store_exact_terms(n - body, d, e + body);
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
