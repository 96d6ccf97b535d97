/* Lane unit: the layers in f32. A vector is two registers. */
#define LANES_DEPTH 2
#define REAL_BITS 32
#include "src/layers/unit.h"

SBI_DEFINE const sbi_layer_loops SBI_PER_VARIANT(sbi_layers_f32) = {lanes, evaluate, run_chains,
                                                                    copy, transpose};
