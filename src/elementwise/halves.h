/* Correctly rounded f16 and bf16, from the correctly rounded f32 loop.
 *
 * Every rounding boundary of a half type is a float. So a second rounding of the f32 result is
 * wrong only if that result is itself a boundary, and those lanes go to the precise stage.
 */
#ifndef SBI_ELEMENTWISE_HALVES_H
#define SBI_ELEMENTWISE_HALVES_H

#include "src/base/lanes/spans.h"
#include "src/base/refine.h"
#include "src/base/sizes.h"
#include "src/elementwise/plan.h"

enum { HALF_CHUNK = 1024 }; /* a multiple of LANES */

/* A boundary has one more bit than the half type keeps. Adding the least normal f16 to a subnormal
 * one puts that bit in the same place; the sum may round, which only adds false alarms. */
SBI_INLINE bool may_be_half_boundary(sb_type type, vf32 y)
{
    if (type == SB_BF16)
        return any(eq(shift_left(bits_of(y), 16), UINT32_C(0x80000000)));
    vf32 size = absolute(y);
    vf32 normal = add(size, keep(lt(size, 0x1p-14F), 0x1p-14F));
    return any(eq(shift_left(bits_of(normal), 19), UINT32_C(0x80000000)));
}

/* Right, except on a boundary. */
SBI_INLINE void store_off_boundary(sb_type type, uint16_t *to, vf32 y)
{
    if (type == SB_F16)
        store_f16(to, y);
    else
        store_u16(to, shift_right(add(bits_of(y), 0x8000), 16));
}

/* Rounds the result y for the arguments a and b. Where it may be a boundary, the floats just below
 * and just above it are rounded: they differ if it is. */
SBI_INLINE void store_half(sb_type type, uint16_t *to, vf32 y, vf32 a, vf32 b,
                           const sbi_refiner *refiner)
{
    if (SBI_LIKELY(!may_be_half_boundary(type, y))) {
        store_off_boundary(type, to, y);
        return;
    }
    uint16_t other[MAX_LANES];
    if (type == SB_F16) {
        store_f16(to, mul(y, 1 + 0x1p-23F));
        store_f16(other, mul(y, 1 - 0x1p-23F));
    } else {
        store_off_boundary(type, to, y);
        store_u16(other, shift_right(add(bits_of(y), 0x7fff), 16));
    }
    if (!all(eq(load_u16(to), load_u16(other)))) {
        float arguments[2][MAX_LANES];
        store(arguments[0], a);
        store(arguments[1], b);
        sbi_refine(*refiner, type, LANES, arguments[0], arguments[1], other, to);
    }
}

/* Widens a chunk, runs the f32 loop on it, and rounds again; so the kernel is compiled once. */
SBI_INLINE void map_halves(sb_type type, size_t n, const void *a, const void *b, uint16_t *y,
                           sbi_loop *f32_vectors, const sbi_refiner *refiner)
{
    float wide[3][HALF_CHUNK] SBI_ALIGNED;
    float *wide_a = wide[0], *wide_b = wide[b != NULL], *wide_y = wide[2];
    for (size_t first = 0; first < n; first += HALF_CHUNK) {
        size_t count = sbi_least(n - first, HALF_CHUNK);
        for (size_t i = 0; i < count; i += LANES)
            store(wide_a + i, load_as_f32(type, a, whole_span(first + i)));
        for (size_t i = 0; b != NULL && i < count; i += LANES)
            store(wide_b + i, load_as_f32(type, b, whole_span(first + i)));
        f32_vectors(count, wide_a, wide_b, wide_y);
        for (size_t i = 0; i < count; i += LANES)
            store_half(type, y + first + i, load(wide_y + i), load(wide_a + i), load(wide_b + i),
                       refiner);
    }
}

static SBI_NOINLINE void map_f16(size_t n, const void *a, const void *b, void *y,
                                 sbi_loop *f32_vectors, const sbi_refiner *refiner)
{
    map_halves(SB_F16, n, a, b, (uint16_t *)y, f32_vectors, refiner);
}

static SBI_NOINLINE void map_bf16(size_t n, const void *a, const void *b, void *y,
                                  sbi_loop *f32_vectors, const sbi_refiner *refiner)
{
    map_halves(SB_BF16, n, a, b, (uint16_t *)y, f32_vectors, refiner);
}

#endif
