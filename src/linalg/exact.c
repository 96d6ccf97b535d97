/* One exact product on one thread.
 *
 * Below f64, a block of Y is the product in f64, which decides nearly every output; see
 * kernels/linalg/enclosure.h. Where the norms leave many open, as with sparse data, the product of
 * the absolute values gives a closer bound. The rest, and all in f64, take the long accumulator. */
#include "src/linalg/exact.h"

#include <string.h>

#include "src/base/formats.h"
#include "src/frame/work.h"
#include "src/linalg/loops.h"
#include "src/reduce/internal.h"

SBI_VARIANT_TABLE(const sbi_exact_gemm_loops, sbi_exact_gemm_lanes);

enum {
    SIDE = 512, /* of a block of Y */
    DEPTH = 256,
    /* An exact dot takes as long as some 30 outputs of a product. */
    OPEN_ONE_IN = 256,
    SPARE = 8, /* keeps the rows of a block out of each other's sets in the cache */
};

/* The rows of scratch that are as long as a block's side. */
enum { ROW_SQUARES, ROW_GRAINS, COLUMN_SQUARES, COLUMN_GRAINS, C, LOW, HIGH, Y, OTHER, LINES };

typedef struct {
    size_t variant;
    size_t a_stride, stride, line;
    double *a, *b, *sums, *sizes, *lines;
    void *for_gemm;
} workspace;

/* Returns the bytes. Without memory, the addresses are only offsets. */
static size_t lay_out(workspace *w, size_t m, size_t n, size_t k, uintptr_t memory)
{
    m = sbi_least(m, SIDE);
    n = sbi_least(n, SIDE);
    k = sbi_least(k, DEPTH);
    w->a_stride = sbi_round_up(k, SBI_MAX_PANEL) + SPARE;
    w->stride = sbi_round_up(n, SBI_MAX_PANEL) + SPARE;
    w->line = sbi_round_up(sbi_most(m, n), SBI_MAX_PANEL);
    size_t bytes = 0;
    w->a = (double *)(memory + sbi_add_part(&bytes, m * w->a_stride, sizeof(double)));
    w->b = (double *)(memory + sbi_add_part(&bytes, k * w->stride, sizeof(double)));
    w->sums = (double *)(memory + sbi_add_part(&bytes, m * w->stride, sizeof(double)));
    w->sizes = (double *)(memory + sbi_add_part(&bytes, m * w->stride, sizeof(double)));
    w->lines = (double *)(memory + sbi_add_part(&bytes, LINES * w->line, sizeof(double)));
    w->for_gemm = (void *)(memory + bytes);
    return bytes + sbi_gemm_scratch_bytes(SB_F64, m, n, k);
}

size_t sbi_exact_gemm_scratch_bytes(sb_type type, size_t m, size_t n, size_t k)
{
    return type == SB_F64 ? 0 : lay_out(&(workspace){0}, m, n, k, 0);
}

static double *line_of(const workspace *w, size_t which)
{
    return w->lines + which * w->line;
}

static sbi_measures measures_at(const workspace *w, size_t squares)
{
    return (sbi_measures){line_of(w, squares), line_of(w, squares + 1)};
}

static sbi_view doubles(const double *data, size_t stride)
{
    return sbi_view_of(data, SB_F64, (ptrdiff_t)stride, 1);
}

/* A block's product in f64, with its measures; or else that of the absolute values. */
static void multiply_widened(const workspace *w, const sbi_product *p, bool sizes)
{
    const sbi_exact_gemm_loops *loops = sbi_exact_gemm_lanes[w->variant];
    for (size_t i = 0; !sizes && i < w->line; i++) {
        line_of(w, ROW_SQUARES)[i] = line_of(w, COLUMN_SQUARES)[i] = 0;
        line_of(w, ROW_GRAINS)[i] = line_of(w, COLUMN_GRAINS)[i] = FLT_MAX;
    }
    sbi_view y = doubles(sizes ? w->sizes : w->sums, w->stride);
    for (size_t step = 0; step < p->k; step += DEPTH) {
        size_t depth = sbi_least(p->k - step, DEPTH);
        const sbi_product part = {p->m,
                                  p->n,
                                  depth,
                                  1,
                                  step > 0,
                                  doubles(w->a, w->a_stride),
                                  doubles(w->b, w->stride),
                                  y,
                                  y,
                                  SB_PRODUCT_CHAIN};
        sbi_stage(w->variant, p->m, depth, part.a, sbi_from(p->a, 0, step));
        sbi_stage(w->variant, depth, p->n, part.b, sbi_from(p->b, step, 0));
        if (sizes) {
            loops->take_sizes(p->m, depth, w->a, w->a_stride);
            loops->take_sizes(depth, p->n, w->b, w->stride);
        } else {
            loops->measure_rows(p->m, depth, w->a, w->a_stride, measures_at(w, ROW_SQUARES));
            loops->measure_columns(depth, p->n, w->b, w->stride, measures_at(w, COLUMN_SQUARES));
        }
        sbi_gemm(w->variant, &part, w->for_gemm);
    }
}

/* Output (i, j), by the long accumulator. */
static void store_exact(size_t variant, const sbi_product *p, size_t i, size_t j, sbi_view to)
{
    double c = 0;
    if (p->beta != 0)
        sbi_stage(variant, 1, 1, doubles(&c, 0), sbi_from(p->c, i, j));
    double y = sbi_scaled_dot(variant, p->k, sbi_from(p->a, i, 0),
                              sbi_transposed(sbi_from(p->b, 0, j)), p->alpha, p->beta, c);
    sbi_stage(variant, 1, 1, to, doubles(&y, 0));
}

static bool is_open(const workspace *w, size_t size, size_t j)
{
    return size == sizeof(float)
               ? memcmp((float *)line_of(w, Y) + j, (float *)line_of(w, OTHER) + j, sizeof(float))
               : memcmp((uint16_t *)line_of(w, Y) + j, (uint16_t *)line_of(w, OTHER) + j, 2);
}

/* Rounds both ends of row i's enclosures, into the lines Y and OTHER. Returns how many differ. */
static size_t round_row(const workspace *w, const sbi_product *p, size_t i, bool has_sizes)
{
    size_t blocks = p->k / DEPTH;
    double additions = (double)(sbi_least(p->k, DEPTH) + blocks);
    const sbi_exact_row row = {.sums = w->sums + i * w->stride,
                               .sizes = has_sizes ? w->sizes + i * w->stride : NULL,
                               .c = line_of(w, C),
                               .alpha = p->alpha,
                               .beta = p->beta,
                               .per_size = additions * 0x1p-53 * (1.01 + (double)p->k * 0x1p-50),
                               .row_squares = line_of(w, ROW_SQUARES)[i],
                               .row_grain = line_of(w, ROW_GRAINS)[i],
                               .columns = measures_at(w, COLUMN_SQUARES)};
    if (p->beta != 0)
        sbi_stage(w->variant, 1, p->n, doubles(row.c, 0), sbi_from(p->c, i, 0));
    sbi_exact_gemm_lanes[w->variant]->enclose(p->n, &row, line_of(w, LOW), line_of(w, HIGH));
    for (size_t end = 0; end < 2; end++)
        sbi_stage(w->variant, 1, p->n, sbi_view_of(line_of(w, Y + end), p->y.type, 0, 1),
                  doubles(line_of(w, LOW + end), 0));
    size_t open = 0;
    if (memcmp(line_of(w, Y), line_of(w, OTHER), p->n * (size_t)p->y.size) != 0)
        for (size_t j = 0; j < p->n; j++)
            open += is_open(w, (size_t)p->y.size, j);
    return open;
}

/* Y is written a row at a time, once nothing more is needed of that row of C. */
static void multiply_block(const workspace *w, const sbi_product *p)
{
    sbi_view rounded = sbi_view_of(line_of(w, Y), p->y.type, 0, 1);
    bool has_sizes = false;
    size_t refined = 0;
    multiply_widened(w, p, false);
    for (size_t i = 0; i < p->m; i++) {
        size_t open = round_row(w, p, i, has_sizes);
        if (!has_sizes && refined + open > 1 + p->m * p->n / OPEN_ONE_IN) {
            multiply_widened(w, p, true);
            has_sizes = true;
            open = round_row(w, p, i, true);
        }
        refined += open;
        for (size_t j = 0; open > 0; j++) {
            if (is_open(w, (size_t)p->y.size, j)) {
                store_exact(w->variant, p, i, j, sbi_from(rounded, 0, j));
                open--;
            }
        }
        sbi_stage(w->variant, 1, p->n, sbi_from(p->y, i, 0), rounded);
    }
}

void sbi_exact_gemm(size_t variant, const sbi_product *product, void *scratch)
{
    sbi_product p = *product;
    if (p.y.type != SB_F64) {
        p.alpha = (float)p.alpha;
        p.beta = (float)p.beta;
    }
    if (p.y.type == SB_F64 || p.k == 0 || !isfinite(p.alpha)) {
        for (size_t i = 0; i < p.m; i++)
            for (size_t j = 0; j < p.n; j++)
                store_exact(variant, &p, i, j, sbi_from(p.y, i, j));
        return;
    }
    workspace w = {.variant = variant};
    (void)lay_out(&w, p.m, p.n, p.k, (uintptr_t)scratch);
    for (size_t i = 0; i < p.m; i += SIDE) {
        for (size_t j = 0; j < p.n; j += SIDE) {
            sbi_product block = sbi_part_of_product(&p, 0, i, sbi_least(p.m - i, SIDE), j,
                                                    sbi_least(p.n - j, SIDE));
            multiply_block(&w, &block);
        }
    }
}
