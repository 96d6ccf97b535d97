/* Element-wise kernels as values: look-up by name, and calls with strides.
 * Include <samebits.h>, not this file. */
#ifndef SAMEBITS_KERNEL_H
#define SAMEBITS_KERNEL_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What fixes a function's bits; see samebits.h. */
typedef enum sb_class { SB_CORRECTLY_ROUNDED = 0, SB_RECIPE = 1, SB_FAST = 2 } sb_class;

/* The library owns these and may add members at the end: use them by pointer, never copy one. */
typedef struct sb_kernel {
    const char *name;     /* the C function without "sb_": "exp_fast_f32", "f32_to_bf16" */
    const char *function; /* the mathematics: "exp", "convert" */
    sb_class result_class;
    sb_type input_type;
    sb_type output_type;
    int arity;                /* 1 or 2 inputs */
    double max_ulp;           /* the error bound; 0.5 when correctly rounded */
    void (*contiguous)(void); /* the C function itself; cast it to its own type to call it */
} sb_kernel;

/* Every element-wise kernel. Null past the end. The order may change between releases. */
SB_API size_t sb_kernel_count(void);
SB_API const sb_kernel *sb_kernel_at(size_t index);

/* The kernel with this name, or null. */
SB_API const sb_kernel *sb_find_kernel(const char *name);

/* y[i * y_stride] = f(x[i * x_stride]) for i < n: the strided form of any one-input kernel.
 * An input stride of 0 repeats one value. y may be an input with the same stride and element size;
 * it must not overlap one in any other way. Fails as samebits.h says, and on a kernel that is null
 * or has another arity. */
SB_API sb_status sb_apply(const sb_kernel *kernel, size_t n, const void *x, ptrdiff_t x_stride,
                          void *y, ptrdiff_t y_stride);

/* The same for two inputs: y[i * y_stride] = f(a[i * a_stride], b[i * b_stride]).
 * A stride of 0 broadcasts a scalar as either argument. */
SB_API sb_status sb_apply2(const sb_kernel *kernel, size_t n, const void *a, ptrdiff_t a_stride,
                           const void *b, ptrdiff_t b_stride, void *y, ptrdiff_t y_stride);

#ifdef __cplusplus
}
#endif

#endif
