/* Correctly rounded f16 and bf16, from the correctly rounded f32 loop.
 *
 * Every rounding boundary of a half type is a float. So a second rounding of the f32 result is
 * wrong only if that result is itself a boundary, and those lanes go to the precise stage.
 */
#ifndef SBI_HALVES_H
#define SBI_HALVES_H

#include "src/elementwise/map.h"
#include "src/elementwise/refine.h"
#include "src/lanes/lanes.h"

enum { HALF_CHUNK_VECTORS = 16 };

SBI_INLINE void widen_halves(sb_type type, size_t n, const uint16_t *from, float *to)
{
    for (size_t i = 0; i < n; i += LANES)
        store(to + i, type == SB_F16 ? load_f16(from + i) : load_bf16(from + i));
}

/* A superset of the boundaries, cheap to find. For f16 it takes in the subnormal ones, at the price
 * of all values that f16 holds exactly. */
SBI_INLINE bool may_be_half_boundary(sb_type type, vf32 y)
{
    if (type == SB_F16)
        return any(eq(shift_left(bits_of(y), 20), 0));
    return any(eq(shift_left(bits_of(y), 16), UINT32_C(0x80000000)));
}

/* Right, except on a boundary. */
SBI_INLINE void store_off_boundary(sb_type type, uint16_t *to, vf32 y)
{
    if (type == SB_F16)
        store_f16(to, y);
    else
        store_u16(to, shift_right(add(bits_of(y), 0x8000), 16));
}

/* Rounds the floats just below and just above y; they differ if a boundary lies between. */
SBI_INLINE void store_near_boundary(sb_type type, uint16_t *to, vf32 y, const sbi_precise *precise,
                                    const float *a, const float *b)
{
    uint16_t other[MAX_LANES];
    if (type == SB_F16) {
        store_f16(to, mul(y, 1 + 0x1p-23F));
        store_f16(other, mul(y, 1 - 0x1p-23F));
    } else {
        store_off_boundary(type, to, y);
        store_u16(other, shift_right(add(bits_of(y), 0x7fff), 16));
    }
    if (SBI_UNLIKELY(!all(eq(load_u16(to), load_u16(other)))))
        sbi_refine(precise, type, LANES, a, b, other, to);
}

SBI_INLINE void map_halves(sb_type type, size_t n, const uint16_t *a, const uint16_t *b,
                           uint16_t *y, sbi_loop *f32_vectors, const sbi_precise *precise)
{
    float wide_a[HALF_CHUNK_VECTORS * MAX_LANES] SBI_ALIGNED;
    float wide_b[HALF_CHUNK_VECTORS * MAX_LANES] SBI_ALIGNED;
    float wide_y[HALF_CHUNK_VECTORS * MAX_LANES] SBI_ALIGNED;
    size_t chunk = HALF_CHUNK_VECTORS * LANES;
    for (size_t first = 0; first < n; first += chunk) {
        size_t count = n - first < chunk ? n - first : chunk;
        widen_halves(type, count, a + first, wide_a);
        if (b != NULL)
            widen_halves(type, count, b + first, wide_b);
        f32_vectors(count, wide_a, wide_b, wide_y);
        for (size_t i = 0; i < count; i += LANES) {
            vf32 result = load(wide_y + i);
            if (SBI_UNLIKELY(may_be_half_boundary(type, result)))
                store_near_boundary(type, y + first + i, result, precise, wide_a + i, wide_b + i);
            else
                store_off_boundary(type, y + first + i, result);
        }
    }
}

static SBI_NOINLINE void map_f16(size_t n, const void *a, const void *b, void *y,
                                 sbi_loop *f32_vectors, const sbi_precise *precise)
{
    map_halves(SB_F16, n, (const uint16_t *)a, (const uint16_t *)b, (uint16_t *)y, f32_vectors,
               precise);
}

static SBI_NOINLINE void map_bf16(size_t n, const void *a, const void *b, void *y,
                                  sbi_loop *f32_vectors, const sbi_precise *precise)
{
    map_halves(SB_BF16, n, (const uint16_t *)a, (const uint16_t *)b, (uint16_t *)y, f32_vectors,
               precise);
}

#endif
