/* One product on one thread, cut into blocks that suit the caches.
 *
 * A block of B stays in the second-level cache while strips of A pass over it, each from the first
 * level. Between blocks along k, the chains wait in scratch, so Y is written once and may be C.
 */
#include "src/core/target.h"
#include "src/linalg/internal.h"
#include "src/linalg/loops.h"
#include "src/linalg/sizes.h"

SBI_VARIANT_TABLE(const sbi_gemm_loops, sbi_gemm_f32);
SBI_VARIANT_TABLE(const sbi_gemm_loops, sbi_gemm_f64);

enum {
    DEPTH_BYTES = 1536,
    B_BLOCK_BYTES = 256 << 10,
    SHALLOW = 8,
    FEW_ROWS = 24,
    STREAM_BYTES = 256 << 10,
    NARROW_BYTES = 512,
    FEW_B_BYTES = 24 << 10,
};

enum {
    MAX_DEPTH_BYTES = 4096,
    MAX_B_BYTES = 512 << 10,
    CARRIED_BYTES = 1152 << 10,
    PACKED_A_ROWS = 48,
};

/* One product, and how it is cut. */
typedef struct {
    const sbi_product *product;
    const sbi_gemm_loops *loops;
    sb_type type; /* of the arithmetic */
    size_t size;  /* of that type */
    size_t lanes;

    bool b_in_place;
    size_t rows; /* of a block */
    size_t columns;
    size_t depth;

    char *packed_a;
    char *packed_b;
    char *carried;
} plan;

typedef struct {
    size_t first;
    size_t count;
} range;

static sb_type arithmetic_of(sb_type type)
{
    return type == SB_F64 ? SB_F64 : SB_F32;
}

static const sbi_gemm_loops *loops_of(size_t variant, sb_type type)
{
    return (type == SB_F64 ? sbi_gemm_f64 : sbi_gemm_f32)[variant];
}

/* rows times columns in whole panels, in bytes, or the limit if that is less. */
static size_t area_bytes(size_t size, size_t rows, size_t columns, size_t limit)
{
    size_t panels = sbi_round_up(sbi_least(columns, limit), SBI_MAX_PANEL);
    return rows > limit / size ? limit : (size_t)sbi_least(rows * panels * size, limit);
}

static size_t packed_a_bytes(size_t size, size_t m, size_t k)
{
    return sbi_least(m, PACKED_A_ROWS) *
           (area_bytes(size, 1, k, MAX_DEPTH_BYTES) + SBI_MAX_PANEL * size);
}

size_t sbi_gemm_scratch_bytes(sb_type type, size_t m, size_t n, size_t k)
{
    size_t size = sb_type_size(arithmetic_of(type));
    return packed_a_bytes(size, m, k) + area_bytes(size, k, n, MAX_B_BYTES) +
           area_bytes(size, m, n, CARRIED_BYTES);
}

/* Cuts columns and k into nearly equal blocks of at most these sizes, and rows likewise. */
static void set_blocks(plan *plan, size_t columns, size_t depth)
{
    const sbi_product *p = plan->product;
    plan->depth = sbi_even_piece(p->k, depth, 4);
    plan->columns = sbi_even_piece(p->n, columns, plan->lanes);
    size_t rows = CARRIED_BYTES / (plan->columns * plan->size);
    plan->rows = p->k <= plan->depth ? p->m : sbi_even_piece(p->m, rows, SBI_TILE_ROWS);
}

static void set_blocks_of_bytes(plan *plan, size_t bytes, size_t depth_bytes)
{
    size_t depth = sbi_even_piece(plan->product->k, depth_bytes / plan->size, 4);
    set_blocks(plan, bytes / (depth * plan->size), depth);
}

static void choose_blocks(plan *plan)
{
    const sbi_product *p = plan->product;
    bool usable = p->b.type == plan->type && p->n % plan->lanes == 0;
    bool few_rows = p->m <= FEW_ROWS;
    bool narrow = sbi_magnitude(p->b.row_stride) * plan->size <= NARROW_BYTES;
    plan->b_in_place = true;
    if (p->b.panel_stride != 0) {
        set_blocks_of_bytes(plan, few_rows ? FEW_B_BYTES : B_BLOCK_BYTES, DEPTH_BYTES);
    } else if (usable && p->b.column_stride == 1 && narrow && p->m <= 4 * FEW_ROWS) {
        set_blocks_of_bytes(plan, B_BLOCK_BYTES, DEPTH_BYTES);
    } else if (usable && p->b.column_stride == 1 && few_rows) {
        set_blocks(plan, STREAM_BYTES / ((SHALLOW + p->m) * plan->size), SHALLOW);
    } else if (usable && p->b.row_stride == 1 && p->m <= SBI_TRANSPOSING_ROWS && p->k % 4 == 0) {
        set_blocks(plan, 4096, MAX_DEPTH_BYTES / plan->size);
    } else {
        plan->b_in_place = false;
        if (few_rows && p->b.row_stride == 1)
            set_blocks_of_bytes(plan, FEW_B_BYTES, DEPTH_BYTES);
        else
            set_blocks_of_bytes(plan, B_BLOCK_BYTES, DEPTH_BYTES);
    }
}

static sbi_matrix pack_b(const sbi_gemm_loops *loops, size_t k, size_t n, sbi_matrix b, void *to)
{
    size_t lanes = loops->lanes();
    size_t panel = (k + (k == 0)) * lanes;
    loops->pack(&b, k, n, to, lanes, panel);
    return (sbi_matrix){to, arithmetic_of(b.type), (ptrdiff_t)lanes, 1, (ptrdiff_t)panel};
}

size_t sbi_gemm_packed_bytes(sb_type type, size_t k, size_t n)
{
    return k * sbi_round_up(n, SBI_MAX_PANEL) * sb_type_size(arithmetic_of(type));
}

sbi_matrix sbi_gemm_pack(size_t variant, size_t k, size_t n, sbi_matrix b, void *memory)
{
    return pack_b(loops_of(variant, b.type), k, n, b, memory);
}

static sbi_matrix block_of_b(const plan *plan, range steps, range columns)
{
    sbi_matrix b = plan->product->b;
    if (!plan->b_in_place)
        return pack_b(plan->loops, steps.count, columns.count,
                      sbi_submatrix(b, steps.first, columns.first), plan->packed_b);
    ptrdiff_t panel =
        b.panel_stride != 0 ? b.panel_stride : b.column_stride * (ptrdiff_t)plan->lanes;
    ptrdiff_t offset =
        (ptrdiff_t)steps.first * b.row_stride + (ptrdiff_t)(columns.first / plan->lanes) * panel;
    b.data = (const char *)b.data + offset * (ptrdiff_t)plan->size;
    b.panel_stride = panel;
    return b;
}

/* At most PACKED_A_ROWS rows of A, with contiguous steps. */
static sbi_matrix block_of_a(const plan *plan, range rows, range steps)
{
    sbi_matrix a = sbi_submatrix(plan->product->a, rows.first, steps.first);
    if (a.type == plan->type && a.column_stride == 1)
        return a;
    size_t stride = sbi_round_up(steps.count, plan->lanes) + plan->lanes;
    plan->loops->pack(&a, rows.count, steps.count, plan->packed_a, stride, plan->lanes);
    return (sbi_matrix){plan->packed_a, plan->type, (ptrdiff_t)stride, 1, 0};
}

/* A strip of one or two rows would wait on its chains, so the last two strips share their rows. */
static size_t strip_rows(size_t left)
{
    if (left <= SBI_TILE_ROWS)
        return left;
    return left < 2 * SBI_TILE_ROWS ? (left + 1) / 2 : SBI_TILE_ROWS;
}

static void multiply_block(const plan *plan, range rows, range columns, range steps)
{
    const sbi_product *p = plan->product;
    sbi_strip strip = {.columns = columns.count,
                       .steps = steps.count,
                       .b = block_of_b(plan, steps, columns),
                       .carried = plan->carried,
                       .resume = steps.first > 0,
                       .finish = steps.first + steps.count == p->k ? p : NULL,
                       .column = columns.first};
    size_t carried_row = p->k > plan->depth ? plan->columns * plan->size : 0;
    for (size_t done = 0; done < rows.count; done += PACKED_A_ROWS) {
        range group = {rows.first + done, sbi_least(rows.count - done, PACKED_A_ROWS)};
        sbi_matrix a = block_of_a(plan, group, steps);
        strip.a_stride = a.row_stride;
        for (size_t i = 0; i < group.count; i += strip.rows) {
            strip.rows = strip_rows(group.count - i);
            strip.row = group.first + i;
            strip.a = sbi_submatrix(a, i, 0).data;
            strip.carried = plan->carried + (done + i) * carried_row;
            plan->loops->multiply(&strip);
        }
    }
}

static range range_at(size_t first, size_t piece, size_t total)
{
    return (range){first, sbi_least(total - first, piece)};
}

static void multiply(size_t variant, const sbi_product *p, char *scratch)
{
    plan plan = {
        .product = p, .loops = loops_of(variant, p->y.type), .type = arithmetic_of(p->y.type)};
    plan.size = (size_t)sbi_element_bytes(plan.type);
    plan.lanes = plan.loops->lanes();
    plan.packed_a = scratch;
    plan.packed_b = plan.packed_a + packed_a_bytes(plan.size, p->m, p->k);
    plan.carried = plan.packed_b + area_bytes(plan.size, p->k, p->n, MAX_B_BYTES);
    choose_blocks(&plan);

    for (size_t i = 0; i < p->m; i += plan.rows)
        for (size_t j = 0; j < p->n; j += plan.columns)
            for (size_t step = 0; step == 0 || step < p->k; step += plan.depth)
                multiply_block(&plan, range_at(i, plan.rows, p->m), range_at(j, plan.columns, p->n),
                               range_at(step, plan.depth, p->k));
}

void sbi_gemm(size_t variant, const sbi_product *product, void *scratch)
{
    if (product->m == 0 || product->n == 0)
        return;
    sbi_product p = *product;
    if (p.k == 0) /* A and B may then be null, and are never read */
        p.a = p.b = (sbi_matrix){p.y.data, arithmetic_of(p.y.type), 0, 0, 0};

    /* Only whole panels of B can be read in place, so a last partial one goes by itself. */
    size_t whole = p.n - p.n % loops_of(variant, p.y.type)->lanes();
    if (whole > 0 && whole < p.n && p.m <= FEW_ROWS && p.b.panel_stride == 0) {
        sbi_product rest = sbi_part_of_product(&p, 0, p.m, whole, p.n - whole);
        multiply(variant, &rest, scratch);
        p.n = whole;
    }
    multiply(variant, &p, scratch);
}
