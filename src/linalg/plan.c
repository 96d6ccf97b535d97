/* Picks a batch's layout, and cuts each product into a grid of pieces, which threads take in turn.
 */
#include "src/linalg/internal.h"

#include "src/linalg/exact.h"
#include "src/linalg/loops.h"
#include "src/reduce/internal.h"

enum {
    /* In multiply-adds: a grain; reading an element of B; and writing one of Y by itself. */
    GRAIN = 1 << 19,
    READ_COST = 6,
    SCATTER_COST = 32,

    /* Each piece reads its rows of A and its columns of B, so neither should be very few. */
    NARROWEST_PIECE = 128,
    MANY_ROWS = 48,
};

typedef struct {
    const sbi_product *product;
    size_t rows, columns; /* of a piece */
    size_t across, grid;  /* pieces in a row of the grid, and in all of it */
} plan;

static bool rows_follow_on(sbi_view x, size_t m)
{
    return (size_t)x.batch == m * (size_t)x.row;
}

/* Where all products have one B and their rows follow on, they are one tall product. Returns how
 * many are left. */
static size_t join_rows(size_t batch, sbi_product *p)
{
    if (batch == 1 || p->b.batch != 0)
        return batch;
    if (p->m == 1) {
        p->a.row = p->a.batch;
        p->c.row = p->c.batch;
        p->y.row = p->y.batch;
    } else if (!rows_follow_on(p->a, p->m) || !rows_follow_on(p->c, p->m) ||
               !rows_follow_on(p->y, p->m)) {
        return batch;
    }
    p->m *= batch;
    return 1;
}

/* The time for each k, in multiply-adds, by the column strides. Panels are computed whole. */
static size_t cost(size_t m, size_t n, size_t k, ptrdiff_t a_stride, ptrdiff_t y_stride,
                   size_t lanes)
{
    size_t scattering = y_stride == 1 ? 0 : SCATTER_COST * m * n / (k + 1);
    size_t packing_a = a_stride == 1 ? 0 : 2 * READ_COST * m;
    return (m + READ_COST) * sbi_round_up(n, lanes) + packing_a + scattering;
}

void sbi_orient_product(size_t variant, sbi_product *p)
{
    size_t lanes = sbi_gemm_loops_of(variant, p->y.type)->lanes();
    size_t present = cost(p->m, p->n, p->k, p->a.column, p->y.column, lanes);
    if (cost(p->n, p->m, p->k, p->b.row, p->y.row, lanes) < present - present / 16)
        *p = (sbi_product){p->n,
                           p->m,
                           p->k,
                           p->alpha,
                           p->beta,
                           sbi_transposed(p->b),
                           sbi_transposed(p->a),
                           sbi_transposed(p->c),
                           sbi_transposed(p->y),
                           p->kind};
}

/* Cuts columns before rows, since pieces that lie side by side pack nothing of B twice. */
static plan cut(const sbi_product *p, size_t batch, size_t threads)
{
    if (batch >= threads * SBI_PIECES_PER_THREAD || batch % threads == 0)
        return (plan){p, p->m, p->n, 1, 1};
    size_t across = sbi_least(threads, sbi_pieces(p->n, NARROWEST_PIECE));
    while (p->m > SBI_TILE_ROWS && threads % across != 0)
        across--;
    size_t rows = sbi_round_up(sbi_pieces(p->m, threads / across), SBI_TILE_ROWS);
    if (p->m > MANY_ROWS && p->n / across >= 2 * NARROWEST_PIECE * SBI_PIECES_PER_THREAD)
        across *= SBI_PIECES_PER_THREAD;
    size_t columns = sbi_round_up(sbi_pieces(p->n, across), SBI_MAX_PANEL);
    across = sbi_pieces(p->n, columns);
    return (plan){p, sbi_least(rows, p->m), columns, across, across * sbi_pieces(p->m, rows)};
}

static void multiply_piece(void *context, const sbi_call *worker, size_t index, size_t one)
{
    (void)one;
    const plan *c = context;
    const sbi_product *p = c->product;
    size_t row = index % c->grid / c->across * c->rows;
    size_t column = index % c->across * c->columns;
    sbi_product piece = sbi_part_of_product(p, index / c->grid, row, sbi_least(p->m - row, c->rows),
                                            column, sbi_least(p->n - column, c->columns));
    if (p->kind == SB_PRODUCT_EXACT)
        sbi_exact_gemm(worker->variant, &piece, worker->scratch);
    else
        sbi_gemm(worker->variant, &piece, worker->scratch);
}

static size_t scratch_bytes(const sbi_product *p, size_t m, size_t n)
{
    if (p->kind == SB_PRODUCT_CHAIN)
        return sbi_gemm_scratch_bytes(p->y.type, m, n, p->k);
    return p->kind == SB_PRODUCT_BLOCKED ? sbi_blocked_scratch_bytes(p->y.type, m, n, p->k)
                                         : sbi_exact_gemm_scratch_bytes(p->y.type, m, n, p->k);
}

/* With nothing to scale or add, exact outputs are plain dots. Those are quicker where the product
 * in f64 cannot help: in f64 itself, and for one row or column. */
static bool is_best_as_dots(const sbi_product *p)
{
    return p->kind == SB_PRODUCT_EXACT && p->alpha == 1 && p->beta == 0 && p->k > 0 &&
           (p->y.type == SB_F64 || p->m == 1 || p->n == 1);
}

static void multiply_as_dots(sbi_call *call, size_t batch, const sbi_product *whole)
{
    for (size_t h = 0; h < batch; h++) {
        sbi_product p = sbi_part_of_product(whole, h, 0, whole->m, 0, whole->n);
        sbi_reduce_lines(call, &(sb_reduce_args){.operation = SB_DOT,
                                                 .type = p.y.type,
                                                 .result_type = p.y.type,
                                                 .outer = p.m,
                                                 .n = p.k,
                                                 .inner = p.n,
                                                 .x = p.a.data,
                                                 .x_strides = {p.a.row, p.a.column, 0},
                                                 .y = p.b.data,
                                                 .y_strides = {0, p.b.row, p.b.column},
                                                 .result = p.y.data,
                                                 .result_strides = {p.y.row, 0, p.y.column}});
    }
}

sb_status sbi_multiply_batch(sbi_call *call, size_t batch, sbi_product *p)
{
    batch = join_rows(batch, p);
    if (batch == 1 && sbi_is_tiny(p)) {
        sbi_gemm(call->variant, p, NULL);
        return SB_OK;
    }
    if (SBI_UNLIKELY(is_best_as_dots(p))) {
        multiply_as_dots(call, batch, p);
        return SB_OK;
    }
    sbi_orient_product(call->variant, p);
    sbi_choose_threads(call, sbi_times(batch * (p->m + READ_COST), p->n * (p->k + 1)), GRAIN);
    plan c = cut(p, batch, call->threads);

    sbi_small_scratch small;
    size_t bytes = scratch_bytes(p, c.rows, c.columns);
    if (sbi_reserve(call, &small, batch * c.grid, bytes, 0) == NULL)
        return SB_ERROR_MEMORY;
    sbi_share(call, batch * c.grid, 1, multiply_piece, &c);
    return SB_OK;
}
