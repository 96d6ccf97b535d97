#include "src/linalg/plan.h"

enum {
    /* A strip of A, DEPTH_BYTES a row, stays in the first-level cache, and a block of B in the
     * second. With few rows, the block of B stays in the first too. */
    DEPTH_BYTES = 1024,
    B_BYTES = 256 << 10,
    SMALL_B_BYTES = 24 << 10,

    /* Up to SOME_ROWS, reading B is much of the time, and memory is quickest in long runs. So
     * blocks are shallower and wider. */
    SOME_ROWS = 96,
    WIDE_DEPTH_BYTES = 256,
    SHALLOW_PASS_BYTES = 320 << 10, /* the rows of B in a shallow pass, and its chains */

    /* Rows of B this close together are as good as packed. */
    NARROW_BYTES = 512,

    CARRIED_BYTES = 1152 << 10,
    MAX_DEPTH_BYTES = 4096,      /* of packed A */
    THIN_DEPTH_BYTES = 48 << 10, /* of its few rows against a B that is transposed in place */
};

/* The least multiple of `unit` that covers the total in as few pieces as `limit` allows. It is at
 * least one unit. */
static size_t even_piece(size_t total, size_t limit, size_t unit)
{
    if (total <= unit || limit <= unit)
        return unit;
    size_t units = sbi_pieces(total, unit);
    return sbi_pieces(units, sbi_pieces(units, limit / unit)) * unit;
}

/* The bytes of so many rows in whole panels, or the limit if that is less. */
static size_t area_bytes(size_t size, size_t rows, size_t columns, size_t limit)
{
    uint64_t row_bytes = sbi_round_up(sbi_least(columns, limit), SBI_MAX_PANEL) * size;
    uint64_t bytes = sbi_least(rows, limit) * row_bytes;
    return bytes < limit ? (size_t)bytes : limit;
}

static size_t packed_a_bytes(size_t size, size_t m, size_t k)
{
    size_t row_bytes = area_bytes(size, 1, k, MAX_DEPTH_BYTES) + SBI_MAX_PANEL * size;
    size_t thin_row_bytes = area_bytes(size, 1, k, THIN_DEPTH_BYTES) + SBI_MAX_PANEL * size;
    return sbi_most(sbi_least(m, SBI_PACKED_A_ROWS) * row_bytes,
                    sbi_least(m, SBI_TRANSPOSING_ROWS) * thin_row_bytes);
}

size_t sbi_gemm_scratch_bytes(sb_type type, size_t m, size_t n, size_t k)
{
    size_t size = (size_t)sbi_element_size(sbi_working_type(type));
    return packed_a_bytes(size, m, k) + area_bytes(size, k, n, B_BYTES) +
           area_bytes(size, m, n, CARRIED_BYTES);
}

size_t sbi_blocked_scratch_bytes(sb_type type, size_t m, size_t n, size_t k)
{
    size_t size = (size_t)sbi_element_size(sbi_working_type(type));
    size_t sums = (size_t)(k > SBI_STRETCH) + (k > SBI_GROUP);
    return sbi_gemm_scratch_bytes(type, m, n, k) + sums * area_bytes(size, m, n, CARRIED_BYTES);
}

/* How many steps of B are transposed at once. */
static size_t transposed_steps(const sbi_product *p)
{
    return p->b.size == 2 ? 8 : 4;
}

/* Nearly equal blocks of at most this depth and so many bytes of B. Only the chains that wait
 * between blocks limit the rows. */
static void set_blocks(sbi_blocking *blocks, size_t depth, size_t b_bytes)
{
    const sbi_product *p = blocks->product;
    /* Between whole stretches, no chain has to wait. */
    bool by_stretches = p->kind == SB_PRODUCT_BLOCKED && p->k > depth && depth >= SBI_STRETCH;
    blocks->depth = even_piece(p->k, depth, by_stretches ? SBI_STRETCH : transposed_steps(p));
    blocks->columns = even_piece(p->n, b_bytes / (blocks->depth * blocks->size), blocks->lanes);
    blocks->rows = p->m;
    if (p->k > blocks->depth)
        blocks->rows =
            even_piece(p->m, CARRIED_BYTES / (blocks->columns * blocks->size), SBI_TILE_ROWS);
}

static void choose_for_rows_of_b(sbi_blocking *blocks, bool readable)
{
    const sbi_product *p = blocks->product;
    bool narrow = sbi_magnitude(p->b.row) <= NARROW_BYTES / blocks->size;
    bool some_rows = p->m <= SOME_ROWS;
    blocks->b_in_place = readable && (narrow ? some_rows : p->m <= SBI_FEW_ROWS);
    blocks->fetches[SBI_AHEAD_B] = !blocks->b_in_place && p->b.type == blocks->type;
    if (narrow || !some_rows)
        set_blocks(blocks, DEPTH_BYTES / blocks->size, B_BYTES);
    else if (blocks->b_in_place)
        set_blocks(blocks, SBI_SHALLOW_STEPS,
                   SHALLOW_PASS_BYTES * SBI_SHALLOW_STEPS / (SBI_SHALLOW_STEPS + p->m));
    else if (p->m <= SBI_FEW_ROWS)
        set_blocks(blocks, SBI_SHALLOW_STEPS, SMALL_B_BYTES);
    else
        set_blocks(blocks, WIDE_DEPTH_BYTES / blocks->size, B_BYTES / 2);
}

static bool transposes_in_place(const sbi_blocking *blocks)
{
    const sbi_product *p = blocks->product;
    return p->b.row == 1 && p->m <= SBI_TRANSPOSING_ROWS && p->n % blocks->lanes == 0 &&
           p->k % transposed_steps(p) == 0 &&
           (p->b.type == blocks->type || p->kind == SB_PRODUCT_CHAIN);
}

static void choose_blocks(sbi_blocking *blocks)
{
    const sbi_product *p = blocks->product;
    bool packed = p->b.plane != 0;
    bool readable = p->b.type == blocks->type && p->n % blocks->lanes == 0;
    if (!packed && p->b.column == 1) {
        choose_for_rows_of_b(blocks, readable);
    } else if (!packed && transposes_in_place(blocks)) {
        blocks->b_in_place = true;
        size_t depth = blocks->a_in_place ? p->k : THIN_DEPTH_BYTES / blocks->size;
        set_blocks(blocks, depth, blocks->a_in_place ? SIZE_MAX : 64 * B_BYTES);
    } else {
        blocks->b_in_place = packed;
        if (p->m <= SBI_FEW_ROWS)
            set_blocks(blocks,
                       sbi_least(MAX_DEPTH_BYTES / blocks->size,
                                 SMALL_B_BYTES / (blocks->lanes * blocks->size)),
                       SMALL_B_BYTES);
        else
            set_blocks(blocks, DEPTH_BYTES / blocks->size, B_BYTES);
    }
}

void sbi_choose_blocks(sbi_blocking *blocks, const sbi_gemm_loops *loops, const sbi_product *p,
                       void *scratch)
{
    sb_type type = sbi_working_type(p->y.type);
    size_t size = (size_t)sbi_element_size(type);
    *blocks = (sbi_blocking){.product = p,
                             .loops = loops,
                             .type = type,
                             .size = size,
                             .lanes = loops->lanes(),
                             .a_in_place = p->a.type == type && p->a.column == 1,
                             .packed_a = scratch};
    blocks->packed_b = blocks->packed_a + packed_a_bytes(size, p->m, p->k);
    blocks->carried = blocks->packed_b + area_bytes(size, p->k, p->n, B_BYTES);
    if (p->kind == SB_PRODUCT_BLOCKED)
        blocks->carried_elements = area_bytes(size, p->m, p->n, CARRIED_BYTES) / size;
    choose_blocks(blocks);
    blocks->fetches[SBI_AHEAD_A] =
        blocks->a_in_place && p->m > SOME_ROWS && blocks->columns <= blocks->depth;
}
