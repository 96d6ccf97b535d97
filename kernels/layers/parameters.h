/* What the layers' kernels take from their callers. */
#ifndef SBI_KERNELS_LAYERS_PARAMETERS_H
#define SBI_KERNELS_LAYERS_PARAMETERS_H

#include <stdbool.h>
#include <stddef.h>

/* The element-wise steps that the recipes are made of, on arrays a, b and c and numbers p, q and r.
 * Nothing is fused. Subtracting +0 and adding -0 change nothing. */
/* clang-format off */
#define SBI_FORMULAS(X)                                                                            \
    X(SUM,               add(a, b))                                                                \
    X(DIFFERENCE,        sub(a, b))                                                                \
    X(PRODUCT,           mul(a, b))                                                                \
    X(QUOTIENT,          divide(a, b))                                                             \
    X(GREATER,           choose(either(gt(a, b), is_nan(a)), a, b))                                \
    X(AFFINE,            add(mul(sub(a, p), q), r))                                                \
    X(OVER,              divide(a, p))                                                             \
    X(ROOT_OVER,         add(divide(square_root(a), p), q))                                        \
    X(PLUS_MULTIPLE,     add(mul(b, p), a))                                                        \
    X(PLUS_PRODUCT,      add(mul(mul(b, p), c), a))                                                \
    X(PLUS_QUOTIENT,     add(divide(mul(b, p), c), a))                                             \
    X(FROM_START,        add(mul(sub(b, a), p), a))                                                \
    X(FROM_END,          add(mul(sub(b, a), p), b))                                                \
    X(CENTRED,           mul(sub(a, b), c))                                                        \
    X(SHIFTED_TIMES,     mul(sub(a, p), b))                                                        \
    X(NORM_BACKWARD,     mul(sub(add(mul(a, p), b), q), r))                                        \
    X(TANH_BACKWARD,     mul(sub(splat((real)1), mul(b, b)), a))                                   \
    X(SIGMOID_BACKWARD,  mul(mul(sub(splat((real)1), b), a), b))                                   \
    X(HARDTANH_BACKWARD, drop(either(le(b, p), ge(b, q)), a))
/* clang-format on */

#define SBI_NAME_FORMULA(name, ...) SBI_##name,
typedef enum { SBI_FORMULAS(SBI_NAME_FORMULA) } sbi_formula;

typedef struct {
    sbi_formula formula;
    double p, q, r;
} sbi_step;

/* Works from the nearer end, so that a weight of 0 or 1 gives that end. */
static inline sbi_step sbi_interpolation(double weight)
{
    bool near_start = weight > -0.5 && weight < 0.5;
    sbi_step step = {near_start ? SBI_FROM_START : SBI_FROM_END, near_start ? weight : weight - 1,
                     0, 0};
    return step;
}

/* A window, or an element of every window. Where a window's element lies in x is the sum of their
 * two offsets. Each also has a vector of its own in a packed array. */
typedef struct {
    ptrdiff_t in_x;
    ptrdiff_t packed;
} sbi_place;

/* One chain for each row and lane: the sum over the steps of x[row + step] * b[step]. A convolution
 * has windows as its rows, and its weight gradient has them as its steps. */
typedef struct {
    bool depthwise; /* each lane has an x of its own, and not only a b */
    size_t row_count, step_count;
    const sbi_place *rows, *steps;
    const void *x, *b;
    const void *addend; /* one vector for all rows; if null, the chains are added to y */
    void *y;
} sbi_chains;

#endif
