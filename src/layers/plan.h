/* A checked convolution. Its tensors have rank 5, with axes of length 1 where the caller has none.
 */
#ifndef SBI_LAYERS_PLAN_H
#define SBI_LAYERS_PLAN_H

#include "src/layers/tensor.h"

enum { SBI_PLACES = 2 }; /* the first axis of places */

/* Tap k of window j is at place start + j * stride + k * dilation, and has the weight numbered
 * first_tap + k * tap_step. */
typedef struct {
    ptrdiff_t start;
    size_t stride, dilation, taps;
    ptrdiff_t first_tap, tap_step;
} sbi_window_axis;

typedef struct {
    sb_tensor x, y, bias;
    sb_tensor weight; /* the first group's: (its outputs, its inputs, taps...) */
    ptrdiff_t group_stride;
    size_t groups;
    size_t threads; /* that it is cut for */
    sbi_window_axis axes[SB_MAX_RANK];
    bool exact;
    bool for_weight; /* y is a gradient, and the weight is written */
} sbi_correlation;

/* y is not empty, and neither is the weight. The first gives the scratch that each thread needs. */
SBI_EXTERN size_t sbi_correlation_bytes(size_t variant, const sbi_correlation *c);
SBI_EXTERN void sbi_correlate(const sbi_call *call, const sbi_correlation *c);

/* Puts in axes of length 1, up to rank 5, and reads the windows' numbers for those. */
SBI_EXTERN sb_tensor sbi_with_all_places(sb_tensor x);
SBI_EXTERN sb_status sbi_read_windows(const char *function, int rank, const size_t *taps,
                                      const size_t *stride, const size_t *padding,
                                      const size_t *dilation, sbi_window_axis *axes);

#endif
