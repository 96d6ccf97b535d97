/* Level 1. None of it refuses an argument. */
#include <string.h>

#include "src/base/formats.h"
#include "src/blas/plan.h"
#include "src/reduce/internal.h"

void sbi_set_real(sb_type type, void *p, size_t i, double value)
{
    if (type == SB_F64)
        ((double *)p)[i] = isnan(value) ? sbi_f64_of_bits(SBI_NAN_F64) : value;
    else
        ((float *)p)[i] = isnan(value) ? sbi_f32_of_bits(SBI_NAN_F32) : (float)value;
}

/* Without a y of its own, x stands in. */
static sbi_vectors vectors_of(const sbi_blas_call *c)
{
    sbi_matrix x = sbi_row_of(c->routine, c->x, c->n, c->incx);
    sbi_matrix y = c->routine->at.incy != 0 ? sbi_row_of(c->routine, c->y, c->n, c->incy) : x;
    return (sbi_vectors){c->routine->parts, c->n > 0 ? (size_t)c->n : 0, x.data, y.data, x.column,
                         y.column};
}

static const sbi_blas_loops *loops_of(const sbi_call *call, const sbi_blas_call *c)
{
    return sbi_blas_loops_of(call->variant, c->routine->type);
}

sb_status sbi_blas_dot(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    const sbi_routine *r = c->routine;
    if (r->parts == 1) {
        sbi_vectors v = vectors_of(c);
        loops_of(call, c)->real_dot(&v, c->result);
        return SB_OK;
    }
    sbi_update u = {r->type,
                    r->parts,
                    {1, 0},
                    {0, 0},
                    sbi_row_of(r, c->x, c->n, c->incx),
                    sbi_row_of(r, c->y, c->n, c->incy),
                    sbi_row_of(r, c->result, 1, 1),
                    {0, 1},
                    {0, 1},
                    {0, c->n > 0 ? (size_t)c->n : 0}};
    u.a.conjugate = (r->traits & SBI_CONJUGATES) != 0;
    sbi_plan_update(call, &u);
    return SB_OK;
}

/* dsdot, and sdsdot, which adds alpha. */
sb_status sbi_blas_dsdot(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    sbi_vectors v = vectors_of(c);
    sbi_view x = sbi_view_of(v.x, SB_F32, 0, v.x_stride);
    sbi_view y = sbi_view_of(v.y, SB_F32, 0, v.y_stride);
    if (c->alpha != NULL)
        sbi_set_real(SB_F32, c->result, 0,
                     sbi_scaled_dot(call->variant, v.n, x, y, 1, 1, *(const float *)c->alpha));
    else if (v.n > 0)
        sbi_reduce_lines(call, &(sb_reduce_args){.operation = SB_DOT,
                                                 .type = SB_F32,
                                                 .result_type = SB_F64,
                                                 .outer = 1,
                                                 .n = v.n,
                                                 .inner = 1,
                                                 .x = v.x,
                                                 .x_strides = {0, v.x_stride, 0},
                                                 .y = v.y,
                                                 .y_strides = {0, v.y_stride, 0},
                                                 .result = c->result});
    return SB_OK;
}

typedef struct {
    const sbi_blas_loops *loops;
    sbi_view x; /* a row for each number */
    size_t parts;
} source;

static void fill_magnitudes(void *context, size_t first, size_t count, void *to)
{
    const source *s = context;
    s->loops->magnitudes(&(sbi_vectors){s->parts, count / s->parts,
                                        sbi_at(s->x, first / s->parts, 0), to, s->x.row,
                                        (ptrdiff_t)s->parts});
}

static sb_status reduce(const sbi_call *call, const sbi_blas_call *c, sb_reduction operation)
{
    sb_type type = c->routine->type;
    sbi_vectors v = vectors_of(c);
    sbi_goal goal = sbi_goal_of(operation, (int)type, v.n * v.parts, 0);
    source s = {loops_of(call, c), sbi_view_of(v.x, type, v.x_stride, 1), v.parts};
    if (v.n > 0)
        sbi_set_real(type, c->result, 0,
                     operation == SB_NORM && c->incx == 1
                         ? sbi_reduce_row(call->variant, &goal, type, v.x, NULL)
                         : sbi_reduce_runs(call->variant, &goal, type, fill_magnitudes, &s));
    return SB_OK;
}

sb_status sbi_blas_nrm2(sbi_call *call, void *arguments)
{
    return reduce(call, arguments, SB_NORM);
}

sb_status sbi_blas_asum(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    return c->incx > 0 ? reduce(call, c, SB_SUM) : SB_OK;
}

sb_status sbi_blas_cabs1(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    c->n = c->incx = 1;
    return reduce(call, c, SB_SUM);
}

sb_status sbi_blas_amax(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    sbi_vectors v = vectors_of(c);
    if (v.n > 0 && c->incx > 0)
        *(int64_t *)c->result = (int64_t)loops_of(call, c)->largest(&v) + 1;
    return SB_OK;
}

sb_status sbi_blas_copy(sbi_call *call, void *arguments)
{
    (void)call;
    const sbi_blas_call *c = arguments;
    sbi_vectors v = vectors_of(c);
    size_t size = (size_t)sbi_element_size(c->routine->type);
    if (v.n > 0 && c->incx == 1 && c->incy == 1)
        memmove(v.y, v.x, v.n * v.parts * size);
    else
        for (size_t part = 0; v.n > 0 && part < v.parts; part++)
            sbi_copy_run((int)size, v.n, (char *)v.y + part * size, v.y_stride,
                         (char *)v.x + part * size, v.x_stride);
    return SB_OK;
}

sb_status sbi_blas_swap(sbi_call *call, void *arguments)
{
    sbi_vectors v = vectors_of(arguments);
    loops_of(call, arguments)->swap(&v);
    return SB_OK;
}

sb_status sbi_blas_scal(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    sbi_vectors v = vectors_of(c);
    sbi_scalar alpha = sbi_scalar_at(c->routine, c->alpha, SBI_REAL_ALPHA);
    if (c->incx > 0 && !sbi_equals(alpha, 1))
        loops_of(call, c)->scale(&v, alpha);
    return SB_OK;
}

sb_status sbi_blas_axpy(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    sbi_vectors v = vectors_of(c);
    sbi_scalar alpha = sbi_scalar_at(c->routine, c->alpha, 0);
    if (!sbi_equals(alpha, 0))
        loops_of(call, c)->add_scaled(&v, alpha);
    return SB_OK;
}

/* Alpha and beta are the cosine and the sine. */
sb_status sbi_blas_rot(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    sbi_vectors v = vectors_of(c);
    double cosine = sbi_real_at(c->routine->type, c->alpha, 0);
    double sine = sbi_real_at(c->routine->type, c->beta, 0);
    loops_of(call, c)->rotate(&v, (const double[]){cosine, sine, -sine, cosine});
    return SB_OK;
}

/* A holds a flag, and then the matrix by columns. The flag says which entries go without saying. */
sb_status sbi_blas_rotm(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    sb_type type = c->routine->type;
    sbi_vectors v = vectors_of(c);
    double flag = sbi_real_at(type, c->a, 0);
    if (flag == -2)
        return SB_OK;
    const double h[] = {
        flag == 0 ? 1 : sbi_real_at(type, c->a, 1), flag > 0 ? 1 : sbi_real_at(type, c->a, 3),
        flag > 0 ? -1 : sbi_real_at(type, c->a, 2), flag == 0 ? 1 : sbi_real_at(type, c->a, 4)};
    loops_of(call, c)->rotate(&v, h);
    return SB_OK;
}
