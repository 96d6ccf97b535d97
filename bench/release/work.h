/* The calls that bench-release times, on either of two copies of the library. */
#ifndef BENCH_RELEASE_WORK_H
#define BENCH_RELEASE_WORK_H

#include <samebits.h>

/* clang-format off */
#define LIBRARY_FUNCTIONS(X)                                                                       \
    X(last_error) X(type_size) X(type_name) X(target) X(set_threads) X(find_kernel) X(apply)       \
    X(sum_f32) X(sum_f64) X(dot_f32) X(dot_f64) X(reduce) X(softmax) X(softmax_f32) X(log_softmax) \
    X(layer_norm) X(layer_norm_f32) X(rms_norm) X(attention) X(gemm) X(gemm_f32) X(gemm_f64)       \
    X(linear_f32) X(random_bits) X(random_uniform) X(random_normal) X(random_normal_f32)           \
    X(random_truncated_normal) X(dropout) X(lstm_f32) X(gru_f32)
/* clang-format on */

typedef struct library {
#define MEMBER(name) __typeof__(sb_##name) *(name);
    LIBRARY_FUNCTIONS(MEMBER)
#undef MEMBER
} library;

/* The length of each array of a call. */
enum { MOST_ELEMENTS = 1 << 22 };

typedef struct call call;

typedef struct work {
    const char *name;
    sb_status (*run)(const call *c);
    sb_type type;           /* of the inputs */
    size_t m, n, k;         /* each `run` says what it takes these for */
    const char *kernel;     /* element-wise work only */
    sb_reduction operation; /* sb_reduce only */
} work;

struct call {
    work work;
    library sb;
    const sb_kernel *kernel;
    const void *x; /* in [-4, 4] */
    const void *w; /* in [-1/8, 1/8]: weights, or a second input */
    void *y;
};

/* Each ends with a null name. */
extern const work SHORT_WORK[];
extern const work LARGE_WORK[];

#endif
