/* What the lane units offer, inside the guard. */
#ifndef SBI_LAYERS_LOOPS_H
#define SBI_LAYERS_LOOPS_H

#include "kernels/layers/parameters.h"

typedef struct {
    size_t (*lanes)(void);
    void (*evaluate)(const sbi_step *step, size_t n, void *y, const void *a, const void *b,
                     const void *c);
    void (*run_chains)(const sbi_chains *chains);

    /* Each sets to[i * to_stride + j], for i < rows and j < n. The first takes it from
     * from[i * from_stride + j]. The second takes it from from[j * from_stride + i], and needs at
     * least 4 rows, each a vector long. */
    void (*copy)(size_t rows, size_t n, void *to, ptrdiff_t to_stride, const void *from,
                 ptrdiff_t from_stride);
    void (*transpose)(size_t rows, size_t n, void *to, ptrdiff_t to_stride, const void *from,
                      ptrdiff_t from_stride);
} sbi_layer_loops;

#endif
