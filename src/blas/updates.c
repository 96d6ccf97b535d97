/* One update on one thread, by whichever way is quickest. All give the same bits. */
#include "kernels/linalg/tile.h"
#include "src/blas/plan.h"
#include "src/linalg/internal.h"

enum {
    TINY = 32,        /* multiply-adds */
    DIAGONAL = 48,    /* the most rows of a square that is computed whole for its triangle */
    TILE = 512,       /* real rows and columns of a tile's sums */
    STAGED = 1 << 19, /* reals of each factor */
    PADDING = 16,     /* keeps staged rows out of each other's sets in the cache */
};

bool sbi_is_gemm(const sbi_update *u)
{
    return u->parts == 1 && sbi_has_plain_factors(u) && sbi_is_plain(&u->y, u->rows, u->columns);
}

void sbi_orient_update(sbi_update *u)
{
    bool thin = u->rows.count == 1 || u->columns.count == 1;
    bool has_dense_columns =
        u->y.compact ? u->y.column_bend != 0 : sbi_magnitude(u->y.row) < sbi_magnitude(u->y.column);
    if (thin && !sbi_is_outer(u) ? u->columns.count > 1 : has_dense_columns)
        *u = (sbi_update){u->type, u->parts,          u->alpha,   u->beta, u->b,
                          u->a,    sbi_flipped(u->y), u->columns, u->rows, u->steps};
}

static sbi_view view_of(sb_type type, const sbi_matrix *x, sbi_range rows, sbi_range columns)
{
    return sbi_from(sbi_view_of(x->data, type, x->row, x->column), rows.first, columns.first);
}

static sbi_product gemm_of(const sbi_update *u)
{
    sbi_view y = view_of(u->type, &u->y, u->rows, u->columns);
    return (sbi_product){u->rows.count,
                         u->columns.count,
                         u->steps.count,
                         u->alpha.re,
                         u->beta.re,
                         view_of(u->type, &u->a, u->rows, u->steps),
                         sbi_transposed(view_of(u->type, &u->b, u->columns, u->steps)),
                         y,
                         y,
                         SB_PRODUCT_BLOCKED};
}

sb_status sbi_share_gemm(sbi_call *call, const sbi_update *u)
{
    sbi_product product = gemm_of(u);
    return sbi_multiply_batch(call, 1, &product);
}

bool sbi_update_in_place(size_t variant, const sbi_update *u)
{
    const sbi_blas_loops *loops = sbi_blas_loops_of(variant, u->type);
    size_t work = sbi_times(u->rows.count * u->columns.count, u->steps.count);
    if (sbi_is_outer(u)) {
        loops->add_outer(u);
        return true;
    }
    bool compact = u->a.compact;
    bool whole = !compact && work > 0 && sbi_is_plain(&u->y, u->rows, u->columns) &&
                 sbi_is_plain(&u->b, u->columns, u->steps);
    if (whole && u->columns.count == 1 && loops->update_column(u))
        return true;
    if (compact || work <= TINY)
        loops->update_plainly(u);
    return compact || work <= TINY;
}

/* ---- In tiles: complex numbers, mirrored factors, and squares on Y's diagonal ---- */

typedef struct {
    size_t sums, a, b, gemm, bytes; /* where each starts in scratch */
} layout;

static layout lay_out(sb_type type, size_t parts, size_t m, size_t n, size_t k)
{
    size_t size = (size_t)sbi_element_size(type);
    size_t rows = sbi_least(sbi_most(m, n) * parts, TILE);
    size_t steps = sbi_least(k, SBI_GROUP);
    size_t staged = sbi_least(rows * (steps + PADDING), STAGED);
    layout l = {0};
    l.sums = sbi_add_part(&l.bytes, rows * sbi_least(sbi_least(m, n) * parts, TILE), size);
    l.a = sbi_add_part(&l.bytes, staged, size);
    l.b = sbi_add_part(&l.bytes, staged, size);
    l.gemm = sbi_add_part(&l.bytes, sbi_blocked_scratch_bytes(type, rows, rows, steps), 1);
    return l;
}

size_t sbi_update_scratch_bytes(sb_type type, size_t parts, bool staged, size_t m, size_t n,
                                size_t k)
{
    size_t direct = parts == 1 ? sbi_most(sbi_blocked_scratch_bytes(type, m, n, k),
                                          sbi_blocked_scratch_bytes(type, n, m, k))
                               : 0;
    return sbi_most(direct, staged ? lay_out(type, parts, m, n, k).bytes : 0);
}

/* A block of a factor as a real matrix, with a row for each part. If it must be staged, `is_there`
 * says that the memory holds it already. */
static sbi_view real_factor(const sbi_call *worker, const sbi_update *u, const sbi_matrix *x,
                            sbi_range rows, sbi_range steps, char *memory, bool is_there)
{
    sbi_matrix mirror = sbi_flipped(*x);
    if (!x->hermitian && x->mirrored && sbi_is_plain(&mirror, rows, steps))
        x = &mirror;
    if (sbi_is_plain(x, rows, steps) && (u->parts == 1 || x->row == 2 || rows.count == 1)) {
        sbi_view view = view_of(u->type, x, rows, steps);
        view.row = u->parts == 1 ? view.row : 1;
        return view;
    }
    size_t stride = steps.count + PADDING;
    if (!is_there)
        sbi_blas_loops_of(worker->variant, u->type)
            ->stage(u->parts, x, rows, steps, memory, stride);
    return sbi_view_of(memory, u->type, (ptrdiff_t)stride, 1);
}

/* Adding each group's product to the sums is how the blocked product adds its groups. */
static void update_tile(const sbi_call *worker, const layout *l, const sbi_update *u,
                        bool has_same_rows)
{
    char *scratch = worker->scratch;
    size_t n = u->columns.count * u->parts;
    sbi_view sums = sbi_view_of(scratch + l->sums, u->type, (ptrdiff_t)n, 1);
    for (size_t p = u->steps.first; p < sbi_end(u->steps); p += SBI_GROUP) {
        sbi_range steps = sbi_within(u->steps, p, SBI_GROUP);
        bool has_a = has_same_rows && u->steps.count <= SBI_GROUP;
        sbi_view a = real_factor(worker, u, &u->a, u->rows, steps, scratch + l->a, has_a);
        sbi_view b = real_factor(worker, u, &u->b, u->columns, steps, scratch + l->b, false);
        sbi_product product = {u->rows.count * u->parts,
                               n,
                               steps.count,
                               1,
                               p > u->steps.first,
                               a,
                               sbi_transposed(b),
                               sums,
                               sums,
                               SB_PRODUCT_BLOCKED};
        sbi_orient_product(worker->variant, &product);
        sbi_gemm(worker->variant, &product, scratch + l->gemm);
    }
    sbi_blas_loops_of(worker->variant, u->type)->finish(u, sums.data);
}

/* As few and as equal as the limit allows, in whole panels where they can be. */
static size_t tile_size(size_t total, size_t limit)
{
    return sbi_least(sbi_round_up(sbi_pieces(total, sbi_pieces(total, limit)), 16), limit);
}

static void update_in_tiles(const sbi_call *worker, const sbi_update *u)
{
    layout l = lay_out(u->type, u->parts, u->rows.count, u->columns.count, u->steps.count);
    size_t fit = STAGED / (sbi_least(u->steps.count, SBI_GROUP) + PADDING);
    size_t limit = sbi_least(fit / 32 * 32, TILE) / u->parts;
    size_t m = tile_size(u->rows.count, limit);
    size_t n = tile_size(u->columns.count, limit);
    sbi_update tile = *u;
    for (size_t i = u->rows.first; i < sbi_end(u->rows); i += m) {
        for (size_t j = u->columns.first; j < sbi_end(u->columns); j += n) {
            tile.rows = sbi_within(u->rows, i, m);
            tile.columns = sbi_within(u->columns, j, n);
            update_tile(worker, &l, &tile, j > u->columns.first);
        }
    }
}

/* Rows of a triangular Y are a rectangle and a square on the diagonal, which is halved in turn. */
static void update_triangle(const sbi_call *worker, const sbi_update *u)
{
    sbi_update part = *u;
    if (u->rows.first == u->columns.first && u->rows.count == u->columns.count) {
        size_t half = sbi_round_up(u->rows.count / 2, DIAGONAL / 2);
        part.rows.count = half;
        sbi_run_update(worker, &part);
        part.rows = sbi_within(u->rows, u->rows.first + half, SIZE_MAX);
    } else {
        part.columns = u->y.above == 0
                           ? sbi_range_of(u->columns.first, u->rows.first - u->columns.first)
                           : sbi_within(u->columns, sbi_end(u->rows), SIZE_MAX);
        sbi_run_update(worker, &part);
        part.columns = u->rows;
    }
    sbi_run_update(worker, &part);
}

void sbi_run_update(const sbi_call *worker, const sbi_update *u)
{
    if (sbi_update_in_place(worker->variant, u))
        return;
    bool square = u->rows.first == u->columns.first && u->rows.count == u->columns.count;
    if (worker->scratch == NULL) {
        sbi_blas_loops_of(worker->variant, u->type)->update_plainly(u);
    } else if (sbi_is_gemm(u)) {
        sbi_product product = gemm_of(u);
        sbi_orient_product(worker->variant, &product);
        sbi_gemm(worker->variant, &product, worker->scratch);
    } else if (sbi_is_plain(&u->y, u->rows, u->columns) || (square && u->rows.count <= DIAGONAL)) {
        update_in_tiles(worker, u);
    } else {
        update_triangle(worker, u);
    }
}
