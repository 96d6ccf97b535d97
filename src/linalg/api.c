/* The public matrix products and their checks. Nothing here is guarded, so alpha and beta are only
 * looked at through their bits. */
#include "samebits/gemm.h"

#include <stdint.h>

#include "src/base/formats.h"
#include "src/base/guard.h"
#include "src/base/status.h"
#include "src/frame/arguments.h"
#include "src/linalg/plan.h"
#include "src/linalg/sizes.h"

enum { AXES = 3 };

/* One of the four arrays, by batch, row and column. */
typedef struct {
    const char *name;
    const void *data;
    size_t extents[AXES];
    ptrdiff_t strides[AXES];
} operand;

/* The stride of an axis of one element means nothing, so it becomes the most convenient one. */
static operand operand_of(const char *name, const void *data, size_t batch, size_t rows,
                          size_t columns, sb_matrix_strides strides)
{
    return (operand){name,
                     data,
                     {batch, rows, columns},
                     {batch > 1 ? strides.batch : 0, rows > 1 ? strides.row : 1,
                      columns > 1 ? strides.column : 1}};
}

static sbi_matrix matrix_of(const operand *x, sb_type type)
{
    return (sbi_matrix){x->data, type, x->strides[1], x->strides[2], 0};
}

static sb_status check_operand(const char *caller, const operand *x, sb_type type)
{
    if (x->data == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is null", caller, x->name);
    if (!sbi_is_addressable(AXES, x->extents, x->strides, sb_type_size(type)))
        return sbi_fail(SB_ERROR_ARGUMENT,
                        "%s: the size of %s overflows: %zu of %zu by %zu, with "
                        "strides %td, %td and %td",
                        caller, x->name, x->extents[0], x->extents[1], x->extents[2], x->strides[0],
                        x->strides[1], x->strides[2]);
    return SB_OK;
}

/* Whether beta is 0 once it has the arithmetic's type. Up to 2^-150 rounds to an f32 zero. */
static bool beta_is_zero(const sb_gemm_args *args)
{
    uint64_t magnitude = sbi_bits_of_f64(args->beta) & INT64_MAX;
    return magnitude <= (args->type == SB_F64 ? 0 : sbi_bits_of_f64(0x1p-150));
}

enum { A, B, C, Y, OPERANDS };

/* What a public function calls itself and its arrays. */
typedef struct {
    const char *caller;
    const char *operands[OPERANDS];
} names;

static sb_status check_output(const char *caller, const operand x[OPERANDS],
                              const bool used[OPERANDS])
{
    if (!sbi_axes_nest(AXES, x[Y].extents, x[Y].strides))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the strides of %s make its elements overlap",
                        caller, x[Y].name);
    for (size_t i = 0; i < Y; i++) {
        bool in_place = i == C && memcmp(x[C].strides, x[Y].strides, sizeof x[Y].strides) == 0;
        if (used[i] && x[i].data == x[Y].data && !in_place)
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: the output %s overlaps %s", caller, x[Y].name,
                            x[i].name);
    }
    return SB_OK;
}

static sb_status gemm(const names *names, const sb_gemm_args *g)
{
    if (g->batch == 0 || g->m == 0 || g->n == 0)
        return SB_OK;
    operand x[OPERANDS] = {
        operand_of(names->operands[A], g->a, g->batch, g->m, g->k, g->a_strides),
        operand_of(names->operands[B], g->b, g->batch, g->k, g->n, g->b_strides),
        operand_of(names->operands[C], g->c, g->batch, g->m, g->n, g->c_strides),
        operand_of(names->operands[Y], g->y, g->batch, g->m, g->n, g->y_strides),
    };
    const bool used[OPERANDS] = {g->k > 0, g->k > 0, !beta_is_zero(g), true};
    for (size_t i = 0; i < OPERANDS; i++) {
        if (!used[i])
            x[i] = (operand){.data = g->y};
        else if (check_operand(names->caller, &x[i], g->type) != SB_OK)
            return SB_ERROR_ARGUMENT;
    }
    if (check_output(names->caller, x, used) != SB_OK)
        return SB_ERROR_ARGUMENT;

    sbi_product_batch batch = {g->batch,
                               {g->m, g->n, g->k, g->alpha, g->beta, matrix_of(&x[A], g->type),
                                matrix_of(&x[B], g->type), matrix_of(&x[C], g->type),
                                matrix_of(&x[Y], g->type)},
                               x[A].strides[0],
                               x[B].strides[0],
                               x[C].strides[0],
                               x[Y].strides[0]};
    if (!sbi_multiply_batch(batch))
        return sbi_fail(SB_ERROR_MEMORY, "%s: no memory for scratch", names->caller);
    return SB_OK;
}

sb_status sb_gemm(const sb_gemm_args *args)
{
    static const names names = {"sb_gemm", {"a", "b", "c", "y"}};
    if (sbi_check_struct("sb_gemm", "args", args, sizeof *args) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (sb_type_size(args->type) == 0)
        return sbi_fail(SB_ERROR_ARGUMENT, "sb_gemm: %d is not an sb_type", (int)args->type);
    return gemm(&names, args);
}

/* A row-major array as the typed functions take it. */
typedef struct {
    const char *name; /* of the leading dimension */
    ptrdiff_t leading;
    sb_transpose transpose;
} layout;

static bool set_strides(const char *caller, layout x, size_t rows, size_t columns,
                        sb_matrix_strides *strides)
{
    bool transposed = x.transpose == SB_TRANSPOSE;
    size_t length = transposed ? rows : columns;
    if (!transposed && x.transpose != SB_NO_TRANSPOSE) {
        sbi_fail(SB_ERROR_ARGUMENT, "%s: %d is not an sb_transpose", caller, (int)x.transpose);
        return false;
    }
    if (x.leading < 0 || (size_t)x.leading < length) {
        sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is %td, less than the %zu elements of a row", caller,
                 x.name, x.leading, length);
        return false;
    }
    *strides = (sb_matrix_strides){0, transposed ? 1 : x.leading, transposed ? x.leading : 1};
    return true;
}

static sb_status gemm_row_major(const names *names, sb_gemm_args *g, layout a, layout b, layout y,
                                bool adds_in_place)
{
    if (!set_strides(names->caller, a, g->m, g->k, &g->a_strides) ||
        !set_strides(names->caller, b, g->k, g->n, &g->b_strides) ||
        !set_strides(names->caller, y, g->m, g->n, &g->y_strides))
        return SB_ERROR_ARGUMENT;
    g->batch = 1;
    g->c_strides = adds_in_place ? g->y_strides : (sb_matrix_strides){0, 0, 1};
    return gemm(names, g);
}

/* Exact. The instruction would flush a subnormal, or trap, in some of the caller's modes. */
static double widen(float x)
{
    sbi_guard guard;
    sbi_guard_enter(&guard);
    volatile float narrow = x;
    volatile double wide = narrow;
    sbi_guard_leave(&guard);
    return wide;
}

sb_status sb_gemm_f32(sb_transpose transpose_a, sb_transpose transpose_b, size_t m, size_t n,
                      size_t k, float alpha, const float *a, ptrdiff_t lda, const float *b,
                      ptrdiff_t ldb, float beta, float *c, ptrdiff_t ldc)
{
    static const names names = {"sb_gemm_f32", {"a", "b", "c", "c"}};
    sb_gemm_args g = {.type = SB_F32,
                      .m = m,
                      .n = n,
                      .k = k,
                      .alpha = widen(alpha),
                      .beta = widen(beta),
                      .a = a,
                      .b = b,
                      .c = c,
                      .y = c};
    return gemm_row_major(&names, &g, (layout){"lda", lda, transpose_a},
                          (layout){"ldb", ldb, transpose_b}, (layout){"ldc", ldc, SB_NO_TRANSPOSE},
                          true);
}

sb_status sb_gemm_f64(sb_transpose transpose_a, sb_transpose transpose_b, size_t m, size_t n,
                      size_t k, double alpha, const double *a, ptrdiff_t lda, const double *b,
                      ptrdiff_t ldb, double beta, double *c, ptrdiff_t ldc)
{
    static const names names = {"sb_gemm_f64", {"a", "b", "c", "c"}};
    sb_gemm_args g = {.type = SB_F64,
                      .m = m,
                      .n = n,
                      .k = k,
                      .alpha = alpha,
                      .beta = beta,
                      .a = a,
                      .b = b,
                      .c = c,
                      .y = c};
    return gemm_row_major(&names, &g, (layout){"lda", lda, transpose_a},
                          (layout){"ldb", ldb, transpose_b}, (layout){"ldc", ldc, SB_NO_TRANSPOSE},
                          true);
}

sb_status sb_linear_f32(size_t m, size_t n, size_t k, const float *x, ptrdiff_t ldx,
                        const float *weight, ptrdiff_t ldw, const float *bias, float *y,
                        ptrdiff_t ldy)
{
    static const names names = {"sb_linear_f32", {"x", "weight", "bias", "y"}};
    sb_gemm_args g = {.type = SB_F32,
                      .m = m,
                      .n = n,
                      .k = k,
                      .alpha = 1,
                      .beta = bias != NULL ? 1.0 : 0.0,
                      .a = x,
                      .b = weight,
                      .c = bias,
                      .y = y};
    return gemm_row_major(&names, &g, (layout){"ldx", ldx, SB_NO_TRANSPOSE},
                          (layout){"ldw", ldw, SB_TRANSPOSE}, (layout){"ldy", ldy, SB_NO_TRANSPOSE},
                          false);
}
