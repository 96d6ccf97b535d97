/* A call to time, and the loops that make it: ours and each peer's. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "bench.h"

#include <samebits.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum contestant {
    OURS,
    SLEEF_1_ULP,
    SLEEF_3_5_ULP,
    LIBMVEC,
    HIGHWAY,
    XNNPACK,
    HARDWARE,
    LIBM,
    MKL_HIGH_ACCURACY,
    MKL_LOW_ACCURACY,
    OURS_IN_F32, /* the f32 twin of a half-precision kernel */
    CONTESTANT_COUNT
} contestant;

extern const char *const CONTESTANT_NAMES[CONTESTANT_COUNT];

typedef struct arrays {
    size_t n; /* for a vector peer, a multiple of its width */
    void *x;
    void *x2; /* the second argument, if any */
    void *y;
} arrays;

typedef void (*any_function)(void);
typedef void (*call_loop)(void *call);

enum { MAX_PIECES = 3 };

typedef struct call {
    arrays data;
    any_function pieces[MAX_PIECES]; /* the library functions that the loop calls */
} call;

/* Completes `storage`, whose data the caller sets, and returns the case that runs it on the current
 * target. The case has no `run` if this contestant lacks the function. */
bench_case make_case(contestant who, const sb_kernel *kernel, call *storage);

/* The loop that a peer needs for a kernel's function and type, or null. */
call_loop scalar_loop(const sb_kernel *kernel);
call_loop vector_loop_avx2(contestant who, const sb_kernel *kernel);
call_loop vector_loop_avx512(contestant who, const sb_kernel *kernel);
call_loop vector_loop_neon(contestant who, const sb_kernel *kernel);
call_loop xnnpack_loop(const sb_kernel *kernel);
call_loop mkl_loop(contestant who, const sb_kernel *kernel, call *storage);

/* Says which of MKL's code paths is timed, if MKL was asked for. */
void print_mkl_note(void);

#ifdef __cplusplus
}
#endif

#endif
