/* Levels 2 and 3: their checks, and each routine as updates or as a triangular call. */
#include "src/blas/plan.h"

/* ---- Checks ---- */

static void blame(sbi_blas_call *c, int place)
{
    if (place != 0 && (c->fault == 0 || place < c->fault))
        c->fault = place;
}

#define NEED(c, name, condition) (SBI_LIKELY(condition) ? (void)0 : blame(c, (c)->routine->at.name))

/* R, for conjugated but not transposed, is OpenBLAS's. */
static bool is_transposition(char letter)
{
    return letter == 'N' || letter == 'T' || letter == 'C' || letter == 'R';
}

/* Checks all but the leading dimensions, and says whether anything was at fault. */
static bool is_refused(sbi_blas_call *c)
{
    NEED(c, side, c->side == 'L' || c->side == 'R');
    NEED(c, uplo, c->uplo == 'L' || c->uplo == 'U');
    NEED(c, trans, is_transposition(c->trans));
    NEED(c, transb, is_transposition(c->transb));
    NEED(c, diag, c->diag == 'N' || c->diag == 'U');
    NEED(c, m, c->m >= 0);
    NEED(c, n, c->n >= 0);
    NEED(c, k, c->k >= 0);
    NEED(c, kl, c->kl >= 0);
    NEED(c, ku, c->ku >= 0);
    NEED(c, incx, c->incx != 0);
    NEED(c, incy, c->incy != 0);
    return c->fault != 0;
}

/* ---- Operands. Each also checks its leading dimension, which stands at `place`. ---- */

static bool has(const sbi_blas_call *c, unsigned traits)
{
    return (c->routine->traits & traits) != 0;
}

static bool by_rows(const sbi_blas_call *c)
{
    return c->layout == 'R';
}

static bool transposes(char trans)
{
    return trans == 'T' || trans == 'C';
}

static sbi_matrix applied(sbi_matrix x, char trans)
{
    x.conjugate = trans == 'C' || trans == 'R';
    return transposes(trans) ? sbi_flipped(x) : x;
}

/* A matrix that has so many rows and columns once `trans` is applied. */
static sbi_matrix whole(sbi_blas_call *c, void *data, int64_t leading, int place, char trans,
                        int64_t rows, int64_t columns)
{
    if (leading < 1 || leading < (by_rows(c) != transposes(trans) ? columns : rows))
        blame(c, place);
    sbi_matrix x = sbi_row_of(c->routine, data, 0, leading);
    x.row = (ptrdiff_t)c->routine->parts;
    return applied(by_rows(c) ? sbi_flipped(x) : x, trans);
}

#define WHOLE(c, x, ...) whole(c, (c)->x, (c)->ld##x, (c)->routine->at.ld##x, __VA_ARGS__)

static sbi_matrix band(sbi_blas_call *c, int64_t below, int64_t above)
{
    NEED(c, lda, c->lda > below + above);
    sbi_matrix x = sbi_row_of(c->routine, c->a, 0, c->lda - 1);
    x.row = (ptrdiff_t)c->routine->parts;
    x.below = by_rows(c) ? above : below;
    x.above = by_rows(c) ? below : above;
    x.data = sbi_at(sbi_view_of(c->a, c->routine->type, x.row, 0), (size_t)x.above, 0);
    x.compact = true;
    return by_rows(c) ? sbi_flipped(x) : x;
}

static sbi_matrix packed(const sbi_blas_call *c, int64_t n)
{
    bool growing = (c->uplo == 'U') != by_rows(c);
    sbi_matrix x = sbi_row_of(c->routine, c->a, 0, growing ? 0 : n);
    x.row = (ptrdiff_t)c->routine->parts;
    x.column_bend = (signed char)(growing ? x.row : -x.row);
    x.compact = true;
    return by_rows(c) ? sbi_flipped(x) : x;
}

static sbi_matrix triangle_of(const sbi_blas_call *c, sbi_matrix x)
{
    *(c->uplo == 'U' ? &x.below : &x.above) = 0;
    x.mirrored = has(c, SBI_SYMMETRIC | SBI_HERMITIAN);
    x.hermitian = has(c, SBI_HERMITIAN);
    return x;
}

/* A, of n rows, in whichever way the routine stores its triangle. */
static sbi_matrix square(sbi_blas_call *c, int64_t n)
{
    bool upper = c->uplo == 'U';
    return triangle_of(c, has(c, SBI_BANDED)   ? band(c, upper ? 0 : c->k, upper ? c->k : 0)
                          : has(c, SBI_PACKED) ? packed(c, n)
                                               : WHOLE(c, a, 'N', n, n));
}

static sbi_matrix column_of(const sbi_blas_call *c, void *x, int64_t n, int64_t increment)
{
    return sbi_flipped(sbi_row_of(c->routine, x, n, increment));
}

/* ---- Updates ---- */

static sbi_update update_of(const sbi_blas_call *c, int64_t m, int64_t n, int64_t k)
{
    const sbi_routine *r = c->routine;
    return (sbi_update){r->type,
                        r->parts,
                        sbi_scalar_at(r, c->alpha, SBI_REAL_ALPHA),
                        sbi_scalar_at(r, c->beta, SBI_REAL_BETA),
                        .rows = {0, (size_t)m},
                        .columns = {0, (size_t)n},
                        .steps = {0, (size_t)k}};
}

/* With an alpha of 0, the factors are not read. */
static void update(const sbi_call *call, sbi_update *u)
{
    if (sbi_equals(u->alpha, 0) || u->steps.count == 0) {
        u->alpha = (sbi_scalar){0, 0};
        u->steps.count = 0;
    }
    if (u->rows.count == 0 || u->columns.count == 0 ||
        (u->steps.count == 0 && sbi_equals(u->beta, 1)))
        return;
    sbi_plan_update(call, u);
}

static sb_status check_and_update(const sbi_call *call, sbi_blas_call *c, sbi_update *u)
{
    if (!is_refused(c))
        update(call, u);
    return SB_OK;
}

sb_status sbi_blas_mv(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    bool general = !has(c, SBI_SYMMETRIC | SBI_HERMITIAN);
    int64_t m = general && !transposes(c->trans) ? c->m : c->n;
    int64_t k = general && transposes(c->trans) ? c->m : c->n;
    sbi_update u = update_of(c, k > 0 ? m : 0, 1, k);
    u.a = !general             ? square(c, m)
          : has(c, SBI_BANDED) ? applied(band(c, c->kl, c->ku), c->trans)
                               : WHOLE(c, a, c->trans, m, k);
    u.b = sbi_row_of(c->routine, c->x, k, c->incx);
    u.y = column_of(c, c->y, m, c->incy);
    return check_and_update(call, c, &u);
}

sb_status sbi_blas_gemm(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    sbi_update u = update_of(c, c->m, c->n, c->k);
    u.a = WHOLE(c, a, c->trans, c->m, c->k);
    u.b = sbi_flipped(WHOLE(c, b, c->transb, c->k, c->n));
    u.y = WHOLE(c, c, 'N', c->m, c->n);
    return check_and_update(call, c, &u);
}

sb_status sbi_blas_symm(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    bool left = c->side == 'L';
    sbi_matrix a = square(c, left ? c->m : c->n);
    sbi_matrix b = WHOLE(c, b, 'N', c->m, c->n);
    sbi_update u = update_of(c, c->m, c->n, left ? c->m : c->n);
    u.a = left ? a : b;
    u.b = sbi_flipped(left ? b : a);
    u.y = WHOLE(c, c, 'N', c->m, c->n);
    return check_and_update(call, c, &u);
}

sb_status sbi_blas_ger(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    sbi_update u = update_of(c, c->m, c->n, 1);
    u.a = column_of(c, c->x, c->m, c->incx);
    u.b = column_of(c, c->y, c->n, c->incy);
    u.b.conjugate = has(c, SBI_CONJUGATES);
    u.b.takes_alpha = true;
    u.y = WHOLE(c, a, 'N', c->m, c->n);
    return check_and_update(call, c, &u);
}

/* A rank-two update is one of A B', and then one of B A'. */
static sb_status update_symmetric(const sbi_call *call, sbi_blas_call *c, sbi_update *u)
{
    u->b.conjugate = u->b.conjugate != u->y.hermitian;
    sbi_update second = *u;
    second.a = u->b;
    second.b = u->a;
    second.a.conjugate = u->a.conjugate;
    second.b.conjugate = u->b.conjugate;
    u->b.takes_alpha = second.b.takes_alpha = c->routine->at.incx != 0;
    second.alpha.im = u->y.hermitian ? -u->alpha.im : u->alpha.im;
    second.beta = (sbi_scalar){1, 0};
    (void)check_and_update(call, c, u);
    return has(c, SBI_RANK_TWO) ? check_and_update(call, c, &second) : SB_OK;
}

sb_status sbi_blas_syr(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    sbi_update u = update_of(c, c->n, c->n, 1);
    u.a = column_of(c, c->x, c->n, c->incx);
    u.b = has(c, SBI_RANK_TWO) ? column_of(c, c->y, c->n, c->incy) : u.a;
    u.y = square(c, c->n);
    return update_symmetric(call, c, &u);
}

sb_status sbi_blas_syrk(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    NEED(c, trans,
         c->trans != 'R' &&
             (c->routine->parts == 1 || c->trans != (has(c, SBI_HERMITIAN) ? 'T' : 'C')));
    sbi_update u = update_of(c, c->n, c->n, c->k);
    u.a = WHOLE(c, a, c->trans, c->n, c->k);
    u.b = has(c, SBI_RANK_TWO) ? WHOLE(c, b, c->trans, c->n, c->k) : u.a;
    u.y = triangle_of(c, WHOLE(c, c, 'N', c->n, c->n));
    return update_symmetric(call, c, &u);
}

/* ---- Triangles ---- */

/* On m rows of n elements. A solve scales them by alpha first, and a product last. */
static sb_status triangular(const sbi_call *call, sbi_blas_call *c, sbi_matrix t, sbi_matrix x,
                            int64_t m, int64_t n)
{
    if (is_refused(c) || m == 0 || n == 0)
        return SB_OK;
    sbi_update scaling = update_of(c, m, n, 0);
    scaling.beta = scaling.alpha;
    scaling.y = x;
    sbi_triangular whole = {scaling.type, scaling.parts,  has(c, SBI_SOLVES), c->diag == 'U', t, x,
                            scaling.rows, scaling.columns};
    if (whole.solves)
        update(call, &scaling);
    if (!sbi_equals(scaling.beta, 0))
        sbi_plan_triangular(call, &whole);
    if (!whole.solves)
        update(call, &scaling);
    return SB_OK;
}

sb_status sbi_blas_trmv(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    return triangular(call, c, applied(square(c, c->n), c->trans),
                      sbi_row_of(c->routine, c->x, c->n, c->incx), 1, c->n);
}

sb_status sbi_blas_trmm(sbi_call *call, void *arguments)
{
    sbi_blas_call *c = arguments;
    sbi_matrix t = applied(square(c, c->side == 'L' ? c->m : c->n), c->trans);
    sbi_matrix b = WHOLE(c, b, 'N', c->m, c->n);
    return c->side == 'L' ? triangular(call, c, t, sbi_flipped(b), c->n, c->m)
                          : triangular(call, c, sbi_flipped(t), b, c->m, c->n);
}
