/* One product on one thread, block by block.
 *
 * A block of B stays in cache while strips of A pass over it. Between blocks along k, the chains
 * wait in scratch, so Y is written once and may be C.
 */
#include "src/base/target.h"
#include "src/linalg/blocking.h"
#include "src/linalg/sizes.h"

SBI_VARIANT_TABLE(const sbi_gemm_loops, sbi_gemm_f32);
SBI_VARIANT_TABLE(const sbi_gemm_loops, sbi_gemm_f64);

const sbi_gemm_loops *sbi_gemm_loops_of(size_t variant, sb_type type)
{
    const sbi_gemm_loops *const *loops = type == SB_F64 ? sbi_gemm_f64 : sbi_gemm_f32;
#if defined(__aarch64__)
    /* An SVE vector is no bundle, so on short registers its tiles are smaller than NEON's. */
    if (variant > 0 && loops[variant - 1]->lanes() > loops[variant]->lanes())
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

static sbi_matrix pack_b(const sbi_gemm_loops *loops, size_t k, size_t n, sbi_matrix b, void *to)
{
    size_t lanes = loops->lanes();
    loops->pack(&b, k, n, to, lanes, k * lanes);
    return (sbi_matrix){to, sbi_arithmetic_of(b.type), (ptrdiff_t)lanes, 1, (ptrdiff_t)(k * lanes)};
}

size_t sbi_gemm_packed_bytes(sb_type type, size_t k, size_t n)
{
    return k * sbi_round_up(n, SBI_MAX_PANEL) * sb_type_size(sbi_arithmetic_of(type));
}

sbi_matrix sbi_gemm_pack(size_t variant, size_t k, size_t n, sbi_matrix b, void *memory)
{
    return pack_b(sbi_gemm_loops_of(variant, b.type), k, n, b, memory);
}

static sbi_matrix block_of_b(const sbi_plan *plan, range steps, range columns)
{
    sbi_matrix b = plan->product->b;
    if (b.panel_stride != 0) {
        ptrdiff_t panels = (ptrdiff_t)(columns.first / plan->lanes);
        b.data = (const char *)b.data + panels * b.panel_stride * (ptrdiff_t)plan->size;
        return sbi_submatrix(b, steps.first, 0);
    }
    b = sbi_submatrix(b, steps.first, columns.first);
    if (!plan->b_in_place)
        return pack_b(plan->loops, steps.count, columns.count, b, plan->packed_b);
    b.panel_stride = b.column_stride * (ptrdiff_t)plan->lanes;
    return b;
}

static sbi_matrix block_of_a(const sbi_plan *plan, range rows, range steps)
{
    sbi_matrix a = sbi_submatrix(plan->product->a, rows.first, steps.first);
    if (plan->a_in_place)
        return a;
    /* The spare vector keeps the rows out of each other's sets in the cache. */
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

static sbi_rows_ahead rows_ahead(sbi_matrix x, range rows, size_t column)
{
    if (rows.count == 0)
        return (sbi_rows_ahead){NULL, 0, 0};
    return (sbi_rows_ahead){sbi_submatrix(x, rows.first, column).data, x.row_stride, rows.count};
}

/* A strip fetches the next strip of A, and its share of the next block of B. */
static void look_ahead(const sbi_plan *plan, sbi_strip *strip, size_t step, range b_rows)
{
    const sbi_product *p = plan->product;
    if (plan->fetches[SBI_AHEAD_A])
        strip->ahead[SBI_AHEAD_A] =
            rows_ahead(p->a, range_at(strip->row + strip->rows, SBI_TILE_ROWS, p->m), step);
    if (plan->fetches[SBI_AHEAD_B])
        strip->ahead[SBI_AHEAD_B] = rows_ahead(p->b, b_rows, strip->column);
}

static void multiply_block(const sbi_plan *plan, range rows, range columns, range steps)
{
    const sbi_product *p = plan->product;
    size_t end = steps.first + steps.count;
    sbi_strip strip = {.columns = columns.count,
                       .steps = steps.count,
                       .b = block_of_b(plan, steps, columns),
                       .resume = steps.first > 0,
                       .finish = end == p->k ? p : NULL,
                       .column = columns.first};
    size_t carried_row_bytes = p->k > plan->depth ? plan->columns * plan->size : 0;
    size_t next_end = sbi_least(end + plan->depth, p->k);
    size_t share = sbi_pieces((next_end - end) * SBI_TILE_ROWS, rows.count);
    range b_rows = {end, 0};

    for (size_t done = 0; done < rows.count; done += SBI_PACKED_A_ROWS) {
        range group = range_at(rows.first + done, SBI_PACKED_A_ROWS, rows.first + rows.count);
        sbi_matrix a = block_of_a(plan, group, steps);
        strip.a_stride = a.row_stride;
        for (size_t i = 0; i < group.count; i += strip.rows) {
            strip.rows = strip_rows(group.count - i);
            strip.row = group.first + i;
            strip.a = sbi_submatrix(a, i, 0).data;
            strip.carried = plan->carried + (done + i) * carried_row_bytes;
            b_rows = range_at(b_rows.first + b_rows.count, share, next_end);
            look_ahead(plan, &strip, steps.first, b_rows);
            plan->loops->multiply(&strip);
        }
    }
}

static void multiply(const sbi_gemm_loops *loops, const sbi_product *p, void *scratch)
{
    sbi_plan plan;
    sbi_plan_product(&plan, loops, p, scratch);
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
    const sbi_gemm_loops *loops = sbi_gemm_loops_of(variant, product->y.type);
    sbi_product p = *product;
    if (p.k == 0) /* A and B may then be null, and are never read */
        p.a = p.b = (sbi_matrix){p.y.data, sbi_arithmetic_of(p.y.type), 0, 0, 0};

    /* Only whole panels of B can be read in place, so a last partial one goes by itself. */
    size_t whole = p.n - p.n % loops->lanes();
    if (whole > 0 && whole < p.n && p.m <= SBI_FEW_ROWS && p.b.panel_stride == 0) {
        sbi_product rest = sbi_part_of_product(&p, 0, p.m, whole, p.n - whole);
        multiply(loops, &rest, scratch);
        p.n = whole;
    }
    multiply(loops, &p, scratch);
}
