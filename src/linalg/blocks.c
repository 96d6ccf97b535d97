/* One product on one thread, block by block.
 *
 * A block of B stays in cache while strips of A pass over it. Between blocks along k, the chains
 * wait in scratch, so Y is written once and may be C.
 */
#include "src/base/target.h"
#include "src/linalg/plan.h"

SBI_VARIANT_TABLE(const sbi_gemm_loops, sbi_gemm_f32);
SBI_VARIANT_TABLE(const sbi_gemm_loops, sbi_gemm_f64);

const sbi_gemm_loops *sbi_gemm_loops_of(size_t variant, sb_type type)
{
    const sbi_gemm_loops *const *loops = type == SB_F64 ? sbi_gemm_f64 : sbi_gemm_f32;
#if defined(__aarch64__)
    /* An SVE vector is no bundle, so below 512 bits its tiles are slower than NEON's. */
    if (variant > 0 && sbi_gemm_f32[variant - 1]->lanes() > sbi_gemm_f32[variant]->lanes())
        variant--;
#endif
    return loops[variant];
}

typedef struct {
    size_t first;
    size_t count;
} range;

static range range_at(size_t first, size_t piece, size_t end)
{
    return (range){first, sbi_least(end - first, piece)};
}

static sbi_view pack_b(const sbi_gemm_loops *loops, size_t k, size_t n, sbi_view b, void *to)
{
    size_t lanes = loops->lanes();
    loops->pack(&b, k, n, to, lanes, k * lanes);
    return sbi_stacked(sbi_view_of(to, sbi_working_type(b.type), (ptrdiff_t)lanes, 1), 0,
                       (ptrdiff_t)(k * lanes));
}

size_t sbi_gemm_packed_bytes(sb_type type, size_t k, size_t n)
{
    return k * sbi_round_up(n, SBI_MAX_PANEL) * sb_type_size(sbi_working_type(type));
}

sbi_view sbi_gemm_pack(size_t variant, size_t k, size_t n, sbi_view b, void *memory)
{
    return pack_b(sbi_gemm_loops_of(variant, b.type), k, n, b, memory);
}

static sbi_view block_of_b(const sbi_blocking *blocks, range steps, range columns)
{
    sbi_view b = blocks->product->b;
    if (b.plane != 0) {
        b.data = sbi_matrix_of(b, 0, columns.first / blocks->lanes).data;
        return sbi_from(b, steps.first, 0);
    }
    b = sbi_from(b, steps.first, columns.first);
    if (!blocks->b_in_place)
        return pack_b(blocks->loops, steps.count, columns.count, b, blocks->packed_b);
    b.plane = b.column * (ptrdiff_t)blocks->lanes;
    return b;
}

static sbi_view block_of_a(const sbi_blocking *blocks, range rows, range steps)
{
    sbi_view a = sbi_from(blocks->product->a, rows.first, steps.first);
    if (blocks->a_in_place)
        return a;
    /* The spare vector keeps the rows out of each other's sets in the cache. */
    size_t stride = sbi_round_up(steps.count, blocks->lanes) + blocks->lanes;
    blocks->loops->pack(&a, rows.count, steps.count, blocks->packed_a, stride, blocks->lanes);
    return sbi_view_of(blocks->packed_a, blocks->type, (ptrdiff_t)stride, 1);
}

/* A strip of one or two rows would wait on its chains, so the last two strips share their rows. */
static size_t strip_rows(size_t left)
{
    if (left <= SBI_TILE_ROWS)
        return left;
    return left < 2 * SBI_TILE_ROWS ? (left + 1) / 2 : SBI_TILE_ROWS;
}

static sbi_rows_ahead rows_ahead(sbi_view x, range rows, size_t column)
{
    if (rows.count == 0)
        return (sbi_rows_ahead){NULL, 0, 0};
    return (sbi_rows_ahead){sbi_at(x, rows.first, column), x.row, rows.count};
}

/* A strip fetches the next strip of A, and its share of the next block of B. */
static void look_ahead(const sbi_blocking *blocks, sbi_strip *strip, size_t step, range b_rows)
{
    const sbi_product *p = blocks->product;
    if (blocks->fetches[SBI_AHEAD_A])
        strip->ahead[SBI_AHEAD_A] =
            rows_ahead(p->a, range_at(strip->row + strip->rows, SBI_TILE_ROWS, p->m), step);
    if (blocks->fetches[SBI_AHEAD_B])
        strip->ahead[SBI_AHEAD_B] = rows_ahead(p->b, b_rows, strip->column);
}

static void take_chains_from_y(const sbi_blocking *blocks, sbi_strip *strip)
{
    sbi_view y = sbi_from(blocks->product->y, strip->row, strip->column);
    blocks->loops->pack(&y, strip->rows, strip->columns, strip->carried, blocks->lanes,
                        strip->rows * blocks->lanes);
    strip->resume = true;
}

static void multiply_block(const sbi_blocking *blocks, range rows, range columns, range steps)
{
    const sbi_product *p = blocks->product;
    size_t end = steps.first + steps.count;
    bool stretched = p->kind == SB_PRODUCT_BLOCKED && p->k > SBI_STRETCH;
    sbi_strip strip = {.columns = columns.count,
                       .steps = steps.count,
                       .b = block_of_b(blocks, steps, columns),
                       .resume = stretched ? steps.first % SBI_STRETCH > 0 : steps.first > 0,
                       .stretched = stretched,
                       .step = steps.first,
                       .sums_apart = p->k > blocks->depth ? blocks->carried_elements : 0,
                       .finish = end == p->k ? p : NULL,
                       .column = columns.first};
    size_t carried_row_bytes = p->k > blocks->depth ? blocks->columns * blocks->size : 0;
    size_t next_end = sbi_least(end + blocks->depth, p->k);
    size_t share = sbi_pieces((next_end - end) * SBI_TILE_ROWS, rows.count);
    range b_rows = {end, 0};

    for (size_t done = 0; done < rows.count; done += SBI_PACKED_A_ROWS) {
        range group = range_at(rows.first + done, SBI_PACKED_A_ROWS, rows.first + rows.count);
        sbi_view a = block_of_a(blocks, group, steps);
        strip.a_stride = a.row;
        for (size_t i = 0; i < group.count; i += strip.rows) {
            strip.rows = strip_rows(group.count - i);
            strip.row = group.first + i;
            strip.a = sbi_at(a, i, 0);
            strip.carried = blocks->carried + (done + i) * carried_row_bytes;
            if (blocks->starts_at_y && steps.first == 0)
                take_chains_from_y(blocks, &strip);
            b_rows = range_at(b_rows.first + b_rows.count, share, next_end);
            look_ahead(blocks, &strip, steps.first, b_rows);
            blocks->loops->multiply(&strip);
        }
    }
}

static void multiply(const sbi_gemm_loops *loops, const sbi_product *p, bool starts_at_y,
                     void *scratch)
{
    sbi_blocking blocks;
    sbi_choose_blocks(&blocks, loops, p, scratch);
    blocks.starts_at_y = starts_at_y;
    for (size_t i = 0; i < p->m; i += blocks.rows)
        for (size_t j = 0; j < p->n; j += blocks.columns)
            for (size_t step = 0; step == 0 || step < p->k; step += blocks.depth)
                multiply_block(&blocks, range_at(i, blocks.rows, p->m),
                               range_at(j, blocks.columns, p->n),
                               range_at(step, blocks.depth, p->k));
}

static void run(size_t variant, const sbi_product *product, bool starts_at_y, void *scratch)
{
    if (product->m == 0 || product->n == 0)
        return;
    const sbi_gemm_loops *loops = sbi_gemm_loops_of(variant, product->y.type);
    sbi_product p = *product;
    if (p.k == 0) /* A and B may then be null, and are never read */
        p.a = p.b = sbi_view_of(p.y.data, sbi_working_type(p.y.type), 0, 0);

    /* Only whole panels of B can be read in place, so a last partial one goes by itself. */
    size_t whole = p.n - p.n % loops->lanes();
    if (whole > 0 && whole < p.n && p.m <= SBI_FEW_ROWS && p.b.plane == 0) {
        sbi_product rest = sbi_part_of_product(&p, 0, 0, p.m, whole, p.n - whole);
        multiply(loops, &rest, starts_at_y, scratch);
        p.n = whole;
    }
    multiply(loops, &p, starts_at_y, scratch);
}

void sbi_gemm(size_t variant, const sbi_product *product, void *scratch)
{
    if (sbi_is_tiny(product))
        sbi_gemm_loops_of(sbi_one_lane_variant(), product->y.type)->multiply_tiny(product);
    else
        run(variant, product, false, scratch);
}

void sbi_resume_gemm(size_t variant, const sbi_product *product, void *scratch)
{
    run(variant, product, true, scratch);
}
