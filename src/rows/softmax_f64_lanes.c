/* Lane unit: softmax and its logarithms in f64. */
#define LANES_DEPTH 2
#include "kernels/f64/exp.h"
#include "kernels/f64/log1p.h"
#include "src/reduce/internal.h"
#include "src/rows/loops.h"

typedef double real;
typedef vf64 vreal;
typedef m64 mreal;
#define exp_real exp_f64
#define log1p_real log1p_f64
#define sum_of_terms sbi_row_sum_f64
static const real EXP_IS_ZERO = -746;

#include "kernels/rows/terms.h"

static SBI_NOINLINE void store_terms(size_t n, const double *x, double m, double *e)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(e + i, term_of(sub(load(x + i), m)));
    if (i < n)
        store_first(e + i, n - i, term_of(sub(load_first(x + i, n - i, MASKED), m)));
}

#include "kernels/rows/softmax.h"

SBI_DEFINE const sbi_softmax_loops SBI_PER_VARIANT(sbi_softmax_f64) = {softmax_row, log_softmax_row,
                                                                       logsumexp_row, terms_of_row};
