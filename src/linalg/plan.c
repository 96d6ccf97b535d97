#include "src/linalg/plan.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "src/base/target.h"
#include "src/base/threads.h"
#include "src/linalg/loops.h"
#include "src/linalg/sizes.h"

enum {
    /* In multiply-adds: some microseconds, which are worth a thread; reading an element of B; and
     * writing one of Y by itself. */
    THREAD_WORK = 1 << 19,
    READ_COST = 6,
    SCATTER_COST = 32,

    /* Each piece reads its rows of A and its columns of B, so neither should be very few. */
    NARROWEST_PIECE = 128,
    MANY_ROWS = 48,
    PIECES_PER_THREAD = 4,
    STACK_SCRATCH = 32 << 10,
    ALIGNMENT = 64,
};

/* Each product of the batch is cut into a grid of pieces, which threads take in turn. */
typedef struct {
    sbi_product_batch batch;
    size_t variant;
    size_t piece_rows;
    size_t piece_columns;
    char *scratch;
    size_t scratch_bytes; /* for each thread */
    atomic_size_t next;
} shared_batch;

/* Where all products have one B and their rows follow on, they are one tall product. */
static void join_rows(sbi_product_batch *batch)
{
    sbi_product *p = &batch->first;
    if (batch->count == 1 || batch->b_stride != 0)
        return;
    if (p->m == 1) {
        p->a.row_stride = batch->a_stride;
        p->c.row_stride = batch->c_stride;
        p->y.row_stride = batch->y_stride;
    } else if ((size_t)batch->a_stride != p->m * (size_t)p->a.row_stride ||
               (size_t)batch->c_stride != p->m * (size_t)p->c.row_stride ||
               (size_t)batch->y_stride != p->m * (size_t)p->y.row_stride) {
        return;
    }
    p->m *= batch->count;
    batch->count = 1;
}

/* The time for each k, in multiply-adds. Panels are computed whole. */
static size_t cost(const sbi_product *p, size_t lanes)
{
    size_t scattering = p->y.column_stride == 1 ? 0 : SCATTER_COST * p->m * p->n / (p->k + 1);
    size_t packing_a = p->a.column_stride == 1 ? 0 : 2 * READ_COST * p->m;
    return (p->m + READ_COST) * sbi_round_up(p->n, lanes) + packing_a + scattering;
}

/* Y' = B' A' has the same chains, since each product in them commutes. */
static void transpose_if_cheaper(sbi_product_batch *batch, size_t lanes)
{
    const sbi_product *p = &batch->first;
    sbi_product other = {p->n,
                         p->m,
                         p->k,
                         p->alpha,
                         p->beta,
                         sbi_transposed(p->b),
                         sbi_transposed(p->a),
                         sbi_transposed(p->c),
                         sbi_transposed(p->y)};
    size_t present = cost(p, lanes);
    if (cost(&other, lanes) < present - present / 16)
        *batch = (sbi_product_batch){batch->count,    other,           batch->b_stride,
                                     batch->a_stride, batch->c_stride, batch->y_stride};
}

static size_t saturating_product(size_t a, size_t b)
{
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static size_t threads_worth_using(const sbi_product_batch *batch)
{
    const sbi_product *p = &batch->first;
    size_t work = saturating_product(saturating_product(batch->count, p->m + READ_COST),
                                     saturating_product(p->n, p->k + 1));
    return work < 2 * (size_t)THREAD_WORK ? 1 : sbi_least(work / THREAD_WORK, sbi_thread_count());
}

/* Cuts columns before rows, since pieces that lie side by side pack nothing of B twice. A large
 * product gets several pieces a thread, so that a slow thread holds the others up less. */
static void cut(shared_batch *shared, size_t threads)
{
    const sbi_product *p = &shared->batch.first;
    size_t count = shared->batch.count;
    size_t pieces = count % threads == 0 || count >= threads * PIECES_PER_THREAD ? 1 : threads;
    size_t across = sbi_least(pieces, sbi_pieces(p->n, NARROWEST_PIECE));
    while (p->m > SBI_TILE_ROWS && pieces % across != 0)
        across--;
    shared->piece_rows = sbi_round_up(sbi_pieces(p->m, pieces / across), SBI_TILE_ROWS);
    if (pieces > 1 && p->m > MANY_ROWS && p->n / across >= 2 * NARROWEST_PIECE * PIECES_PER_THREAD)
        across *= PIECES_PER_THREAD;
    shared->piece_columns = sbi_round_up(sbi_pieces(p->n, across), SBI_MAX_PANEL);
}

static void advance(sbi_matrix *x, size_t products, ptrdiff_t stride)
{
    x->data = (const char *)x->data + (ptrdiff_t)products * stride * sbi_element_size(x->type);
}

static void multiply_pieces(void *context, size_t thread)
{
    shared_batch *shared = context;
    const sbi_product_batch *batch = &shared->batch;
    const sbi_product *p = &batch->first;
    size_t across = sbi_pieces(p->n, shared->piece_columns);
    size_t grid = across * sbi_pieces(p->m, shared->piece_rows);
    for (size_t index = shared->next++; index < batch->count * grid; index = shared->next++) {
        size_t row = index % grid / across * shared->piece_rows;
        size_t column = index % across * shared->piece_columns;
        sbi_product piece =
            sbi_part_of_product(p, row, sbi_least(p->m - row, shared->piece_rows), column,
                                sbi_least(p->n - column, shared->piece_columns));
        advance(&piece.a, index / grid, batch->a_stride);
        advance(&piece.b, index / grid, batch->b_stride);
        advance(&piece.c, index / grid, batch->c_stride);
        advance(&piece.y, index / grid, batch->y_stride);
        sbi_gemm(shared->variant, &piece, shared->scratch + thread * shared->scratch_bytes);
    }
}

static bool multiply_on(size_t threads, shared_batch *shared)
{
    const sbi_product *p = &shared->batch.first;
    cut(shared, threads);
    shared->scratch_bytes = sbi_gemm_scratch_bytes(p->y.type, sbi_least(p->m, shared->piece_rows),
                                                   shared->piece_columns, p->k);

    /* Aligned by hand: glibc's aligned_alloc is slower, and reuses freed blocks badly. */
    char on_stack[STACK_SCRATCH];
    size_t bytes = threads * shared->scratch_bytes + ALIGNMENT;
    char *memory = bytes <= sizeof on_stack ? on_stack : malloc(bytes);
    if (memory == NULL)
        return false;
    shared->scratch = memory + -(uintptr_t)memory % ALIGNMENT;
    sbi_parallel(threads, multiply_pieces, shared);
    shared->scratch = NULL;
    if (memory != on_stack)
        free(memory);
    return true;
}

bool sbi_multiply_batch(sbi_product_batch batch)
{
    size_t variant = sbi_variant();
    join_rows(&batch);
    transpose_if_cheaper(&batch, sbi_gemm_loops_of(variant, batch.first.y.type)->lanes());

    int saved_errno = errno;
    shared_batch shared = {.batch = batch, .variant = variant};
    size_t threads = threads_worth_using(&batch);
    while (threads > 0 && !multiply_on(threads, &shared))
        threads /= 2;
    errno = saved_errno;
    return threads > 0;
}
