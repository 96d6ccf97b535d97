#include "accuracy.h"

#include "element.h"
#include "oracle.h"

#include <math.h>

/* MPFR is slow, so it runs once for all contestants. A long double keeps 11 bits or more past f64.
 */
struct true_values {
    sb_type type;
    size_t n;
    long double values[];
};

true_values *compute_true_values(const sb_kernel *kernel, arrays data)
{
    const oracle_function *reference = oracle_find(kernel->function);
    if (!reference)
        return NULL;

    true_values *truth = bench_alloc(sizeof *truth + data.n * sizeof *truth->values, 0);
    truth->type = kernel->input_type;
    truth->n = data.n;
    size_t size = sb_type_size(truth->type);
    mpfr_t x, x2, y;
    mpfr_inits2(truth->type == SB_F32 ? 40 : 64, x, x2, y, (mpfr_ptr)NULL);
    for (size_t i = 0; i < data.n; i++) {
        oracle_set(x, truth->type, element_load(size, data.x, i));
        oracle_set(x2, truth->type, element_load(size, data.x2, i));
        oracle_value(reference, y, x, x2);
        truth->values[i] = mpfr_get_ld(y, MPFR_RNDN);
    }
    mpfr_clears(x, x2, y, (mpfr_ptr)NULL);
    return truth;
}

double max_ulp_error(const true_values *truth, const void *results)
{
    element_format format = element_format_of(truth->type);
    double worst = 0;
    for (size_t i = 0; i < truth->n; i++) {
        uint64_t bits = element_load(sb_type_size(truth->type), results, i);
        long double error = fabsl(element_to_double(truth->type, bits) - truth->values[i]);
        int exponent = (int)fmax(ilogbl(truth->values[i]), 1 - format.bias);
        double ulps = (double)ldexpl(error, format.fraction_bits - exponent);
        worst = fmax(worst, isnan(ulps) ? INFINITY : ulps);
    }
    return worst;
}
