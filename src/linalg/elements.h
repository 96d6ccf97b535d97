/* For lane units: up to a vector of a matrix's row, of any type and stride. */
#ifndef SBI_LINALG_ELEMENTS_H
#define SBI_LINALG_ELEMENTS_H

#include "src/base/lanes/lanes.h"
#include "src/linalg/loops.h"

/* Elements in a cache line. */
enum { LINE = 64 / sizeof(real) };

static inline size_t at_most(size_t n, size_t limit)
{
    return n < limit ? n : limit;
}

static inline bool has_plain_rows(const sbi_matrix *x)
{
    return x->type == REAL_TYPE && x->column_stride == 1;
}

typedef union {
    real whole[MAX_LANES];
    uint16_t half[MAX_LANES];
} lane_buffer;

SBI_INLINE vreal load_typed(sb_type type, const void *p)
{
#if REAL_BITS == 32
    if (type == SB_F16)
        return load_f16((const uint16_t *)p);
    if (type == SB_BF16)
        return load_bf16((const uint16_t *)p);
#endif
    (void)type;
    return load((const real *)p);
}

SBI_INLINE void store_typed(sb_type type, void *p, vreal v)
{
#if REAL_BITS == 32
    if (type == SB_F16)
        store_f16((uint16_t *)p, v);
    else if (type == SB_BF16)
        store_bf16((uint16_t *)p, v);
    else
#endif
        store((real *)p, v);
    (void)type;
}

static SBI_NOINLINE void copy_elements(sb_type type, size_t n, void *to, ptrdiff_t to_stride,
                                       const void *from, ptrdiff_t from_stride)
{
    if (to_stride == 1 && from_stride == 1)
        memcpy(to, from, n * (size_t)sbi_element_size(type));
    else if (type == REAL_TYPE)
        for (ptrdiff_t j = 0; j < (ptrdiff_t)n; j++)
            ((real *)to)[j * to_stride] = ((const real *)from)[j * from_stride];
    else
        for (ptrdiff_t j = 0; j < (ptrdiff_t)n; j++)
            ((uint16_t *)to)[j * to_stride] = ((const uint16_t *)from)[j * from_stride];
}

/* The first n <= LANES elements of x's first row, and then zeros. */
SBI_INLINE vreal load_row(sbi_matrix x, size_t n)
{
    if (n == LANES && x.column_stride == 1)
        return load_typed(x.type, x.data);
    if (has_plain_rows(&x))
        return load_first((const real *)x.data, n, (real)0);
    lane_buffer buffer SBI_ALIGNED;
    store(buffer.whole, splat((real)0));
    copy_elements(x.type, n, &buffer, 1, x.data, x.column_stride);
    return load_typed(x.type, &buffer);
}

SBI_INLINE void store_row(sbi_matrix y, size_t n, vreal v)
{
    if (n == LANES && y.column_stride == 1) {
        store_typed(y.type, (void *)y.data, v);
    } else if (has_plain_rows(&y)) {
        store_first((real *)y.data, n, v);
    } else {
        lane_buffer buffer SBI_ALIGNED;
        store_typed(y.type, &buffer, v);
        copy_elements(y.type, n, (void *)y.data, y.column_stride, &buffer, 1);
    }
}

#endif
