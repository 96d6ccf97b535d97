/* How one product is cut into blocks, and where its scratch lies. None of it changes a bit. */
#ifndef SBI_LINALG_PLAN_H
#define SBI_LINALG_PLAN_H

#include "src/linalg/loops.h"

/* An A that cannot be read in place is packed this many rows at a time. */
enum { SBI_PACKED_A_ROWS = 48 };

/* Up to this many rows, packing B would cost more than it saves. */
enum { SBI_FEW_ROWS = 24 };

typedef struct {
    const sbi_product *product;
    const sbi_gemm_loops *loops;
    sb_type type; /* of the arithmetic */
    size_t size;  /* of that type */
    size_t lanes;

    bool starts_at_y;
    bool a_in_place;
    bool b_in_place;
    bool fetches[SBI_AHEAD_KINDS];
    size_t rows; /* of a block */
    size_t columns;
    size_t depth;

    char *packed_a;
    char *packed_b;
    char *carried;
    size_t carried_elements; /* a blocked product has two more such areas, for its sums */
} sbi_blocking;

SBI_EXTERN void sbi_choose_blocks(sbi_blocking *blocks, const sbi_gemm_loops *loops,
                                  const sbi_product *p, void *scratch);

#endif
