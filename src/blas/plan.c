/* Threads and scratch for an update or a triangular call. BLAS cannot report a lack of memory, so
 * without scratch the plain loops give the same bits. */
#include "src/blas/plan.h"

#include <math.h>

SBI_VARIANT_TABLE(const sbi_blas_loops, sbi_blas_f32);
SBI_VARIANT_TABLE(const sbi_blas_loops, sbi_blas_f64);

const sbi_blas_loops *sbi_blas_loops_of(size_t variant, sb_type type)
{
    return (type == SB_F64 ? sbi_blas_f64 : sbi_blas_f32)[variant];
}

enum {
    /* In multiply-adds: a grain, and reading an element. */
    GRAIN = 1 << 20,
    READ_COST = 6,
    ROWS_UNIT = 16, /* of a piece */
};

static void choose_threads(sbi_call *call, size_t parts, size_t m, size_t n, size_t k)
{
    sbi_choose_threads(call, sbi_times(m * parts * parts, sbi_times(n + READ_COST, k)), GRAIN);
}

/* A lack of memory leaves the call's scratch null. */
static void reserve(sbi_call *call, sbi_small_scratch *small, size_t tasks, size_t bytes)
{
    if (bytes > 0)
        (void)sbi_reserve(call, small, tasks, bytes, 0);
}

typedef struct {
    const sbi_update *update;
    size_t pieces;
} plan;

/* Where a piece starts, if all are to have the same area of Y. */
static size_t first_row(const plan *p, size_t piece)
{
    const sbi_update *u = p->update;
    double share = (double)piece / (double)p->pieces;
    share = u->y.above == 0 ? sqrt(share) : u->y.below == 0 ? 1 - sqrt(1 - share) : share;
    size_t row = (size_t)(share * (double)u->rows.count);
    return sbi_least(sbi_round_up(row, ROWS_UNIT), u->rows.count);
}

static void update_piece(void *context, const sbi_call *worker, size_t piece, size_t one)
{
    const plan *p = context;
    sbi_update u = *p->update;
    size_t first = first_row(p, piece);
    u.rows = sbi_range_of(first, first_row(p, piece + one) - first);
    sbi_run_update(worker, &u);
}

static void share_update(sbi_call *call, sbi_update *u)
{
    sbi_orient_update(u);
    size_t m = u->rows.count;
    size_t n = u->columns.count;
    size_t k = u->steps.count;
    bool compact = u->a.compact;
    choose_threads(call, u->parts, m, n, compact ? 1 : k);
    if (call->threads == 1 && sbi_update_in_place(call->variant, u))
        return;
    if (n > 1 && !sbi_is_outer(u) && sbi_is_gemm(u) && sbi_share_gemm(call, u) == SB_OK)
        return;

    plan p = {u, sbi_least(call->threads, sbi_pieces(m, ROWS_UNIT))};
    sbi_small_scratch small;
    reserve(call, &small, p.pieces,
            compact || sbi_is_outer(u)
                ? 0
                : sbi_update_scratch_bytes(u->type, u->parts, !sbi_is_gemm(u), m, n, k));
    sbi_share(call, p.pieces, 1, update_piece, &p);
}

void sbi_plan_update(const sbi_call *call, sbi_update *u)
{
    sbi_call own = *call;
    share_update(&own, u);
    sbi_release(&own);
}

/* Cuts the triangle at the greatest power of two within it. One part is done as a triangle before
 * the rectangle between them, and one after. */
static void halve(const sbi_call *worker, sbi_triangular *t, sbi_range columns)
{
    size_t half = t->parts == 1 ? SBI_REAL_LEAF : SBI_COMPLEX_LEAF;
    if (columns.count <= half || t->t.compact) {
        t->columns = columns;
        sbi_blas_loops_of(worker->variant, t->type)->substitute(t);
        return;
    }
    while (2 * half < columns.count)
        half *= 2;
    sbi_range top = {columns.first, half};
    sbi_range bottom = {columns.first + half, columns.count - half};
    sbi_range tip = t->t.above == 0 ? top : bottom;
    sbi_range base = t->t.above == 0 ? bottom : top;
    halve(worker, t, t->solves ? tip : base);
    sbi_update u = {t->type, t->parts, {t->solves ? -1 : 1, 0}, {1, 0}, t->x, t->t, t->x, t->rows,
                    base,    tip};
    sbi_orient_update(&u);
    sbi_run_update(worker, &u);
    halve(worker, t, t->solves ? base : tip);
}

static void substitute_rows(void *context, const sbi_call *worker, size_t first, size_t count)
{
    sbi_triangular t = *(const sbi_triangular *)context;
    t.rows = sbi_range_of(first, count);
    halve(worker, &t, t.columns);
}

void sbi_plan_triangular(const sbi_call *call, const sbi_triangular *t)
{
    sbi_call own = *call;
    size_t m = t->rows.count;
    size_t n = t->columns.count;
    choose_threads(&own, t->parts, m, n / 2, n);
    size_t piece = sbi_round_up(sbi_pieces(m, own.threads), ROWS_UNIT);
    bool is_leaf = n <= (t->parts == 1 ? SBI_REAL_LEAF : SBI_COMPLEX_LEAF) || t->t.compact;
    sbi_small_scratch small;
    reserve(&own, &small, sbi_pieces(m, piece),
            is_leaf ? 0 : sbi_update_scratch_bytes(t->type, t->parts, t->parts == 2, m, n, n));
    sbi_share(&own, m, piece, substitute_rows, (void *)t);
    sbi_release(&own);
}
