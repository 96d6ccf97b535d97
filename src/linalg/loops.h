/* What the lane units give the blocking code. A panel is `lanes` neighbouring columns of B or Y,
 * and a strip is up to SBI_TILE_ROWS neighbouring rows of A or Y. They cross in a tile. */
#ifndef SBI_LINALG_LOOPS_H
#define SBI_LINALG_LOOPS_H

#include "kernels/linalg/tile.h"
#include "src/linalg/internal.h"

enum {
    SBI_TRANSPOSING_ROWS = 4,
    SBI_SHALLOW_STEPS = 8, /* a number of steps that has a loop of its own */
    SBI_MAX_PANEL = 64,    /* a multiple of every target's lanes */
};

/* Rows that will be needed soon. Each tile fetches its own columns of them into cache. */
typedef struct {
    const void *data;
    ptrdiff_t stride;
    size_t rows;
} sbi_rows_ahead;

enum { SBI_AHEAD_A, SBI_AHEAD_B, SBI_AHEAD_KINDS };

/* Some steps of the chains of one strip. A has the arithmetic's type. */
typedef struct {
    size_t rows;
    size_t columns;
    size_t steps;
    const void *a; /* with a column stride of 1 */
    ptrdiff_t a_stride;
    sbi_view b;    /* readable in whole panels, which are its planes */
    void *carried; /* the chains between calls, tile after tile */
    bool resume;   /* whether they have begun */

    /* For the blocked product: the first of these steps, and how many elements after its chains a
     * tile's two sums wait. That is 0 if all of k is here. */
    bool stretched;
    size_t step;
    size_t sums_apart;

    sbi_rows_ahead ahead[SBI_AHEAD_KINDS];

    /* If these are the last steps: the product, and where the strip starts in its Y. */
    const sbi_product *finish;
    size_t row;
    size_t column;
} sbi_strip;

typedef struct {
    size_t (*lanes)(void);

    /* Converts x to the arithmetic's type. Element (i, j) goes to
     * to[i * row_step + j / lanes * panel_step + j % lanes], and zeros fill the last panel. */
    void (*pack)(const sbi_view *x, size_t rows, size_t columns, void *to, size_t row_step,
                 size_t panel_step);

    /* B has a column stride of 1. Or it has a row stride of 1 and is transposed on the way, which
     * needs a multiple of 4 steps and at most SBI_TRANSPOSING_ROWS rows. Only then may it have a
     * half type, with a multiple of 8 steps that are not stretched. */
    void (*multiply)(const sbi_strip *strip);

    /* For a product that sbi_is_tiny(). Null but in the variants of one lane. */
    void (*multiply_tiny)(const sbi_product *product);
} sbi_gemm_loops;

/* Whether choosing blocks and filling panels would take longer than the arithmetic on one lane. */
SBI_INLINE bool sbi_is_tiny(const sbi_product *p)
{
    enum { LONGEST = SBI_STRETCH, ENDING_COST = 3, MOST_WORK = 400 };
    sb_type type = sbi_working_type(p->y.type);
    return (p->m | p->n | p->k) < LONGEST && p->m * p->n * (p->k + ENDING_COST) <= MOST_WORK &&
           p->kind != SB_PRODUCT_EXACT && p->b.plane == 0 && p->a.type == type &&
           p->b.type == type && p->y.type == type && (p->c.type == type || p->c.data == NULL);
}

SBI_EXTERN const sbi_gemm_loops *sbi_gemm_loops_of(size_t variant, sb_type type);

#endif
