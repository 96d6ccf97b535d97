/* Lane unit: BLAS in d and z. A vector is four registers, so a lone chain keeps four in flight. */
#define LANES_DEPTH 2
#define REAL_BITS 64
#include "src/blas/column.h"
#include "src/blas/outer.h"
#include "src/blas/substitution.h"
#include "src/blas/vectors.h"

SBI_DEFINE const sbi_blas_loops SBI_PER_VARIANT(sbi_blas_f64) = {
    update_plainly, update_column, add_outer, stage, finish,  substitute, real_dot,
    scale,          add_scaled,    rotate,    swap,  largest, magnitudes};
