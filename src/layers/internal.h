/* One formula along vectors, for the Python package's operators. */
#ifndef SBI_LAYERS_INTERNAL_H
#define SBI_LAYERS_INTERNAL_H

#include "kernels/layers/parameters.h"
#include "src/frame/view.h"

/* Only a view's first row counts. y may be an input, and the later inputs may be absent. It is
 * unchecked, takes the guard, and may use threads. */
SBI_EXTERN sb_status sbi_map_step(sbi_step step, size_t n, sbi_view y, const sbi_view inputs[3]);

#endif
