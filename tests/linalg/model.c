#include "model.h"

#include "support.h"

#include <float.h>
#include <math.h>

double fma_by_mpfr(sb_type type, double a, double b, double c)
{
    int digits = type == SB_F64 ? DBL_MANT_DIG : FLT_MANT_DIG;
    MPFR_DECL_INIT(x, DBL_MANT_DIG);
    MPFR_DECL_INIT(y, DBL_MANT_DIG);
    MPFR_DECL_INIT(z, DBL_MANT_DIG);
    MPFR_DECL_INIT(as_f64, DBL_MANT_DIG);
    MPFR_DECL_INIT(as_f32, FLT_MANT_DIG);
    mpfr_ptr result = type == SB_F64 ? as_f64 : as_f32;
    mpfr_set_d(x, a, MPFR_RNDN);
    mpfr_set_d(y, b, MPFR_RNDN);
    mpfr_set_d(z, c, MPFR_RNDN);
    int inexact = mpfr_fma(result, x, y, z, MPFR_RNDN);

    mpfr_exp_t least = mpfr_get_emin();
    mpfr_exp_t most = mpfr_get_emax();
    mpfr_set_emin((type == SB_F64 ? DBL_MIN_EXP : FLT_MIN_EXP) - digits + 1);
    mpfr_set_emax(type == SB_F64 ? DBL_MAX_EXP : FLT_MAX_EXP);
    mpfr_subnormalize(result, mpfr_check_range(result, inexact, MPFR_RNDN), MPFR_RNDN);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    return mpfr_get_d(result, MPFR_RNDN);
}

double fma_by_libm(sb_type type, double a, double b, double c)
{
    return type == SB_F64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
}

static char *element_at(sb_type type, const void *data, sb_matrix_strides strides, size_t h,
                        size_t i, size_t j)
{
    ptrdiff_t index =
        (ptrdiff_t)h * strides.batch + (ptrdiff_t)i * strides.row + (ptrdiff_t)j * strides.column;
    return (char *)data + index * (ptrdiff_t)sb_type_size(type);
}

static double value_at(sb_type type, const void *data, sb_matrix_strides strides, size_t h,
                       size_t i, size_t j)
{
    const void *at = element_at(type, data, strides, h, i, j);
    return element_to_double(type, element_load(sb_type_size(type), at, 0));
}

static double chain(model_fma *fused, sb_type type, size_t n, const double *a, const double *b)
{
    double t = 0.0;
    for (size_t p = 0; p < n; p++)
        t = fused(type, a[p], b[p], t);
    return t;
}

static double blocked(model_fma *fused, sb_type type, size_t k, const double *a, const double *b)
{
    double total = 0.0;
    for (size_t first = 0; first < k; first += 4096) {
        double group = 0.0;
        for (size_t p = first; p < k && p < first + 4096; p += 128)
            group =
                fused(type, chain(fused, type, k - p < 128 ? k - p : 128, a + p, b + p), 1, group);
        total = fused(type, group, 1, total);
    }
    return total;
}

/* With so many bits, no step rounds. */
static double exact(sb_type type, size_t k, const double *a, const double *b, double alpha,
                    double beta, double c)
{
    MPFR_DECL_INIT(term, 2 * DBL_MANT_DIG);
    mpfr_t sum;
    mpfr_init2(sum, type == SB_F64 ? 6600 : 1000);
    mpfr_set_zero(sum, 1);
    for (size_t p = 0; p <= k; p++) {
        if (p == k)
            mpfr_mul_d(sum, sum, alpha, MPFR_RNDN);
        mpfr_set_d(term, p < k ? a[p] : beta, MPFR_RNDN);
        mpfr_mul_d(term, term, p < k ? b[p] : c, MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
    }
    double y = mpfr_zero_p(sum) ? 0 : element_to_double(type, oracle_round(type, sum));
    mpfr_clear(sum);
    return y;
}

/* Adding -0 changes no product, so it makes a multiplication of an FMA. */
static double model_element(model_fma *fused, const sb_gemm_args *g, const double *row,
                            const double *column, size_t h, size_t i, size_t j)
{
    sb_type arithmetic = g->type == SB_F64 ? SB_F64 : SB_F32;
    double alpha = element_to_double(arithmetic, element_from_double(arithmetic, g->alpha));
    double beta = element_to_double(arithmetic, element_from_double(arithmetic, g->beta));
    double c = beta == 0 ? 0 : value_at(g->type, g->c, g->c_strides, h, i, j);
    if (g->product == SB_PRODUCT_EXACT)
        return exact(g->type, g->k, row, column, alpha, beta, c);
    double t =
        (g->product == SB_PRODUCT_BLOCKED ? blocked : chain)(fused, arithmetic, g->k, row, column);
    t = fused(arithmetic, t, 1.0, 0.0);
    if (beta == 0)
        return fused(arithmetic, alpha, t, -0.0);
    return fused(arithmetic, alpha, t, fused(arithmetic, beta, c, -0.0));
}

void model_gemm(model_fma *fused, const sb_gemm_args *g)
{
    double *rows = calloc((g->m + 1) * g->k + 1, sizeof *rows);
    double *column = rows + g->m * g->k;
    for (size_t h = 0; h < g->batch; h++) {
        for (size_t i = 0; i < g->m; i++)
            for (size_t p = 0; p < g->k; p++)
                rows[i * g->k + p] = value_at(g->type, g->a, g->a_strides, h, i, p);
        for (size_t j = 0; j < g->n; j++) {
            for (size_t p = 0; p < g->k; p++)
                column[p] = value_at(g->type, g->b, g->b_strides, h, p, j);
            for (size_t i = 0; i < g->m; i++) {
                double y = model_element(fused, g, rows + i * g->k, column, h, i, j);
                element_store(
                    sb_type_size(g->type), element_at(g->type, g->y, g->y_strides, h, i, j), 0,
                    isnan(y) ? element_format_of(g->type).nan : element_from_double(g->type, y));
            }
        }
    }
    free(rows);
}
