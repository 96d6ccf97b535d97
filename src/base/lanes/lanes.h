/* The lane vocabulary: all that a kernel may do to a vector. Compiled as C it is one plain lane
 * (portable.h); as C++ it is Highway (highway.h). Every operation gives the same bits in both,
 * except for the sign and payload of a NaN, which one_nan() fixes on the way out.
 *
 * Types. vf32, vu32, vf64 and vu64 all have LANES lanes; m32 and m64 are their masks. On a SIMD
 * target a vector is a bundle of registers: LANES_DEPTH for 32-bit lanes, and twice as many for
 * 64-bit lanes. A lane unit defines LANES_DEPTH before it includes this file. Depth interleaves
 * independent chains, which hides latency, until registers run out. SVE always has depth 1. There
 * LANES is not a constant, and a vector fits in no struct or array: size buffers by MAX_LANES, and
 * return a second result through a pointer. LANES is at most 64. single.h explains depth 0.
 *
 * Any operand may be a scalar, which fills every lane. The first operand (after the mask, if there
 * is one) sets the lane type, and a floating-point scalar must have exactly that type: 1.0F, 1.0.
 *
 * All types    splat(c)  load(p)  store(p, v)      p needs no alignment
 *              load_first(p, n, fill)  store_first(p, n, v)      touch only n <= LANES elements
 *              add  sub  eq  choose(m, a, b)  keep(m, a) = m ? a : 0  drop(m, a) = m ? 0 : a
 *              bit_and  bit_or  bit_xor  bit_clear(a, b) = a & ~b
 * Floats       mul  divide  square_root  round_even  absolute  negate  copy_sign(magnitude, sign)
 *              mul_add(a, b, c) = ab + c   mul_sub = ab - c   neg_mul_add = c - ab     all fused
 *              lt  le  gt  ge  is_nan      false on NaN, like eq; except is_nan
 *              lesser(a, b) = a < b ? a : b   greater(a, b) = a > b ? a : b     so b if unordered
 *              bits_of(v)  one_nan(v)
 * Integers     shift_left(v, n)  shift_right(v, n)  shift_right_signed(v, n)    0 <= n < width
 *              lt_signed  float_of_bits(v)          add, sub and mul wrap around
 * vu32 only    mul  lesser  greater (unsigned)  lesser_signed  greater_signed  lane_index()
 * Masks        both  either  invert  any  all  widen_mask  narrow_mask  first_lanes(n), an m32
 * Conversions  widen(vf32)  narrow(vf64)  signed_to_f32(vu32)  signed_to_f64(vu32)
 *              low_words(vu64)  high_words(vu64)  join_words(high, low)
 *              low_words_unordered(vu64): the same words in any order, cheaper; for any() and all()
 *              load_widened(const float *), a vf64
 * 16 bits      load_u16(p), a vu32   store_u16(p, v), v below 2^16   load_f16(p)  store_f16(p, v)
 *              load_bf16(p)  store_bf16(p, v)      stores round to nearest even, and need one_nan
 * Tables       gather(const float *, vu32)  gather(const double *, vu64)     slow: avoid
 *
 * The other files in this folder add operations that one family needs, each with both halves.
 */
#ifndef SBI_BASE_LANES_LANES_H
#define SBI_BASE_LANES_LANES_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "src/base/compiler.h"
#include "src/base/formats.h"
#include "src/base/target.h"

#ifndef LANES_DEPTH
#error "define LANES_DEPTH (0, 1, 2 or 4) before including lanes.h"
#endif

#ifdef __cplusplus
#include "src/base/lanes/highway.h"
#else
#include "src/base/lanes/portable.h"
#endif

SBI_INLINE vf32 load_bf16(const uint16_t *p)
{
    return float_of_bits(shift_left(load_u16(p), 16));
}

SBI_INLINE void store_bf16(uint16_t *p, vf32 v)
{
    vu32 bits = bits_of(v);
    vu32 odd = bit_and(shift_right(bits, 16), 1);
    store_u16(p, shift_right(add(add(bits, 0x7fff), odd), 16));
}

#endif
