/* Plain loops, with no care for rounding: the peers of the reductions. */
#ifndef BENCH_REDUCE_PEERS_H
#define BENCH_REDUCE_PEERS_H

#include <samebits.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The sum of f32 or f64 elements, or their dot if y is not null. */
typedef double plain_loop(sb_type type, size_t n, const void *x, const void *y);

plain_loop scalar_loop;

/* n must be a multiple of 128. */
plain_loop vector_loop_avx2, vector_loop_avx512, vector_loop_neon;

#ifdef __cplusplus
}
#endif

#endif
