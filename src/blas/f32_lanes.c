/* Lane unit: BLAS in s and c. A vector is four registers, so a lone chain keeps four in flight. */
#define LANES_DEPTH 4
#define REAL_BITS 32
#include "src/blas/column.h"
#include "src/blas/outer.h"
#include "src/blas/substitution.h"
#include "src/blas/vectors.h"

SBI_DEFINE const sbi_blas_loops SBI_PER_VARIANT(sbi_blas_f32) = {
    update_plainly, update_column, add_outer, stage, finish,  substitute, real_dot,
    scale,          add_scaled,    rotate,    swap,  largest, magnitudes};
