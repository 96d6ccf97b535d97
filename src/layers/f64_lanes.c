/* Lane unit: the layers in f64. A vector is two registers. */
#define LANES_DEPTH 1
#define REAL_BITS 64
#include "src/layers/unit.h"

SBI_DEFINE const sbi_layer_loops SBI_PER_VARIANT(sbi_layers_f64) = {lanes, evaluate, run_chains,
                                                                    copy, transpose};
