#include "src/linalg/share.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "src/core/target.h"
#include "src/linalg/loops.h"
#include "src/linalg/sizes.h"
#include "src/threads/threads.h"

enum {
    /* Multiply-adds that are worth a thread: some microseconds. Reading an element of B costs about
     * as much as READ_COST of them. */
    THREAD_WORK = 1 << 19,
    READ_COST = 4,
    /* A piece with many rows is cut no narrower than this, since each piece reads all of A. */
    NARROWEST_PIECE = 128,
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

/* Vectors run along the rows of Y. Those should be long, and if they are, contiguous. */
static bool is_better_transposed(const sbi_product *p)
{
    enum { SHORT = 16 };
    if (p->n < SHORT || p->m < SHORT)
        return p->n < p->m;
    return p->y.row_stride == 1 && p->y.column_stride != 1;
}

/* Y' = B' A' has the same chains, since each product in them commutes. */
static void transpose(sbi_product_batch *batch)
{
    sbi_product_batch was = *batch;
    batch->first.m = was.first.n;
    batch->first.n = was.first.m;
    batch->first.a = sbi_transposed(was.first.b);
    batch->first.b = sbi_transposed(was.first.a);
    batch->first.c = sbi_transposed(was.first.c);
    batch->first.y = sbi_transposed(was.first.y);
    batch->a_stride = was.b_stride;
    batch->b_stride = was.a_stride;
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

/* Cuts columns first, since pieces that lie side by side pack nothing of B twice. */
static void cut(shared_batch *shared, size_t threads)
{
    const sbi_product *p = &shared->batch.first;
    size_t count = shared->batch.count;
    shared->piece_rows = p->m;
    shared->piece_columns = p->n;
    if (threads == 1 || count >= threads * PIECES_PER_THREAD)
        return;
    size_t wanted = count % threads == 0 ? 1 : threads;
    size_t across = sbi_least(wanted, sbi_pieces(p->n, NARROWEST_PIECE));
    while (wanted % across != 0 && p->m > SBI_TILE_ROWS)
        across--;
    if (p->m > SBI_TILE_ROWS * 8 && p->n >= across * PIECES_PER_THREAD * 2 * NARROWEST_PIECE)
        shared->piece_columns = sbi_pieces(p->n, across * PIECES_PER_THREAD);
    else
        shared->piece_columns = sbi_pieces(p->n, across);
    shared->piece_columns = sbi_round_up(shared->piece_columns, SBI_MAX_PANEL);
    shared->piece_rows = sbi_round_up(sbi_pieces(p->m, wanted / across), SBI_TILE_ROWS);
}

static void advance(sbi_matrix *x, size_t products, ptrdiff_t stride)
{
    x->data = (const char *)x->data + (ptrdiff_t)products * stride * sbi_element_bytes(x->type);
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
    shared->scratch_bytes =
        sbi_gemm_scratch_bytes(p->y.type, shared->piece_rows, shared->piece_columns, p->k);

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
    join_rows(&batch);
    if (is_better_transposed(&batch.first))
        transpose(&batch);

    int saved_errno = errno;
    shared_batch shared = {.batch = batch, .variant = sbi_variant()};
    size_t threads = threads_worth_using(&batch);
    while (threads > 0 && !multiply_on(threads, &shared))
        threads /= 2;
    errno = saved_errno;
    return threads > 0;
}
