/* The functions of samebits/gemm.h. */
#include "samebits/gemm.h"

#include "src/base/formats.h"
#include "src/frame/check.h"
#include "src/linalg/internal.h"

enum { A, B, C, Y };

typedef struct {
    const char *names[Y + 1]; /* of the arrays, in the public function */
    const sb_gemm_args *args;
} request;

/* The stride of an axis of one element means nothing, so it becomes the most convenient one. */
SBI_INLINE sbi_array matrices(const char *name, sbi_role role, const sb_gemm_args *g,
                              const void *data, sb_matrix_strides s, size_t rows, size_t columns)
{
    sbi_view x = sbi_view_of(data, g->type, rows > 1 ? s.row : 1, columns > 1 ? s.column : 1);
    return (sbi_array){name, role, sbi_stacked(x, s.batch, 0), {g->batch, 1, rows, columns}};
}

static sb_status multiply(sbi_call *call, void *arguments)
{
    const request *r = arguments;
    const sb_gemm_args *g = r->args;
    if (g->batch == 0 || g->m == 0 || g->n == 0)
        return SB_OK;
    bool adds = (g->type == SB_F64 ? g->beta : (float)g->beta) != 0;
    const sbi_array x[] = {
        matrices(r->names[A], SBI_INPUT, g, g->a, g->a_strides, g->m, g->k),
        matrices(r->names[B], SBI_INPUT, g, g->b, g->b_strides, g->k, g->n),
        matrices(r->names[C], SBI_REPLACEABLE, g, g->c, g->c_strides, adds ? g->m : 0, g->n),
        matrices(r->names[Y], SBI_OUTPUT, g, g->y, g->y_strides, g->m, g->n),
    };
    if (sbi_check_arrays(call->function, SBI_COUNT(x), x) != SB_OK)
        return SB_ERROR_ARGUMENT;
    sbi_product p = {g->m,      g->n,
                     g->k,      g->alpha,
                     g->beta,   x[A].view,
                     x[B].view, adds ? x[C].view : x[Y].view,
                     x[Y].view, (sb_product)g->product};
    return sbi_multiply_batch(call, g->batch, &p);
}

sb_status sb_gemm(const sb_gemm_args *args)
{
    sb_gemm_args copy;
    args = sbi_read_arguments(__func__, "args", args, SBI_SIZE_UP_TO(sb_gemm_args, y_strides),
                              sizeof copy, &copy);
    if (args == NULL || sbi_check_type(__func__, "type", args->type) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (args->product < SB_PRODUCT_CHAIN || args->product > SB_PRODUCT_EXACT)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %lld is not an sb_product", __func__,
                        (long long)args->product);
    return sbi_run(__func__, multiply, &(request){{"a", "b", "c", "y"}, args});
}

/* For a row-major array as the typed functions take it. `name` is its leading dimension's. */
SBI_INLINE bool set_strides(const char *function, const char *name, ptrdiff_t leading,
                            sb_transpose transpose, size_t rows, size_t columns,
                            sb_matrix_strides *strides)
{
    bool transposed = transpose == SB_TRANSPOSE;
    size_t length = transposed ? rows : columns;
    if (!transposed && transpose != SB_NO_TRANSPOSE) {
        sbi_fail(SB_ERROR_ARGUMENT, "%s: %d is not an sb_transpose", function, (int)transpose);
        return false;
    }
    if (leading < 0 || (size_t)leading < length) {
        sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is %td, less than the %zu elements of a row", function,
                 name, leading, length);
        return false;
    }
    *strides = (sb_matrix_strides){0, transposed ? 1 : leading, transposed ? leading : 1};
    return true;
}

SBI_INLINE sb_status row_major(const char *function, sb_type type, sb_transpose transpose_a,
                               sb_transpose transpose_b, size_t m, size_t n, size_t k, double alpha,
                               const void *a, ptrdiff_t lda, const void *b, ptrdiff_t ldb,
                               double beta, void *c, ptrdiff_t ldc)
{
    sb_gemm_args g = {sizeof g, type, 1, m, n, k, alpha, beta, .a = a, .b = b, .c = c, .y = c};
    if (!set_strides(function, "lda", lda, transpose_a, m, k, &g.a_strides) ||
        !set_strides(function, "ldb", ldb, transpose_b, k, n, &g.b_strides) ||
        !set_strides(function, "ldc", ldc, SB_NO_TRANSPOSE, m, n, &g.y_strides))
        return SB_ERROR_ARGUMENT;
    g.c_strides = (sb_matrix_strides){0, ldc, 1};
    return sbi_run(function, multiply, &(request){{"a", "b", "c", "c"}, &g});
}

sb_status sb_gemm_f32(sb_transpose transpose_a, sb_transpose transpose_b, size_t m, size_t n,
                      size_t k, float alpha, const float *a, ptrdiff_t lda, const float *b,
                      ptrdiff_t ldb, float beta, float *c, ptrdiff_t ldc)
{
    return row_major(__func__, SB_F32, transpose_a, transpose_b, m, n, k, sbi_widen_f32(alpha), a,
                     lda, b, ldb, sbi_widen_f32(beta), c, ldc);
}

sb_status sb_gemm_f64(sb_transpose transpose_a, sb_transpose transpose_b, size_t m, size_t n,
                      size_t k, double alpha, const double *a, ptrdiff_t lda, const double *b,
                      ptrdiff_t ldb, double beta, double *c, ptrdiff_t ldc)
{
    return row_major(__func__, SB_F64, transpose_a, transpose_b, m, n, k, alpha, a, lda, b, ldb,
                     beta, c, ldc);
}

sb_status sb_linear_f32(size_t m, size_t n, size_t k, const float *x, ptrdiff_t ldx,
                        const float *weight, ptrdiff_t ldw, const float *bias, float *y,
                        ptrdiff_t ldy)
{
    sb_gemm_args g = {sizeof g, SB_F32,      1,         m,
                      n,        k,           1,         bias != NULL ? 1.0 : 0.0,
                      .a = x,   .b = weight, .c = bias, .c_strides = {0, 0, 1},
                      .y = y};
    if (!set_strides(__func__, "ldx", ldx, SB_NO_TRANSPOSE, m, k, &g.a_strides) ||
        !set_strides(__func__, "ldw", ldw, SB_TRANSPOSE, k, n, &g.b_strides) ||
        !set_strides(__func__, "ldy", ldy, SB_NO_TRANSPOSE, m, n, &g.y_strides))
        return SB_ERROR_ARGUMENT;
    return sbi_run(__func__, multiply, &(request){{"x", "weight", "bias", "y"}, &g});
}
