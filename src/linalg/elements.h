/* For lane units: up to a vector of a matrix's row, of any type and stride. */
#ifndef SBI_LINALG_ELEMENTS_H
#define SBI_LINALG_ELEMENTS_H

#include "src/base/lanes/real.h"
#include "src/linalg/loops.h"

/* Elements in a cache line. */
enum { LINE = 64 / sizeof(real) };

typedef union {
    real whole[MAX_LANES];
    uint16_t half[MAX_LANES];
} lane_buffer;

SBI_INLINE vreal load_typed(sb_type type, const void *p)
{
#if REAL_BITS == 32
    return load_as_f32(type, p, whole_span(0));
#else
    (void)type;
    return load((const real *)p);
#endif
}

SBI_INLINE void store_typed(sb_type type, void *p, vreal v)
{
#if REAL_BITS == 32
    store_as(type, p, 0, v);
#else
    (void)type;
    store((real *)p, v);
#endif
}

/* The first n <= LANES elements of x's first row, and then zeros. */
SBI_INLINE vreal load_row(sbi_view x, size_t n)
{
    if (n == LANES && x.column == 1)
        return load_typed(x.type, x.data);
    if (sbi_is_dense(x, REAL_TYPE))
        return load_first((const real *)x.data, n, (real)0);
    lane_buffer buffer SBI_ALIGNED;
    store(buffer.whole, splat((real)0));
    sbi_copy_run(x.size, n, &buffer, 1, x.data, x.column);
    return load_typed(x.type, &buffer);
}

SBI_INLINE void store_row(sbi_view y, size_t n, vreal v)
{
    if (n == LANES && y.column == 1) {
        store_typed(y.type, y.data, v);
    } else if (sbi_is_dense(y, REAL_TYPE)) {
        store_first((real *)y.data, n, v);
    } else {
        lane_buffer buffer SBI_ALIGNED;
        store_typed(y.type, &buffer, v);
        sbi_copy_run(y.size, n, y.data, y.column, &buffer, 1);
    }
}

#endif
