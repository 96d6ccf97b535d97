/* The lane vocabulary in plain C, one lane wide: the "scalar" target, and the definition that the
 * SIMD targets are tested against. See lanes.h. */
#ifndef SBI_BASE_LANES_PORTABLE_H
#define SBI_BASE_LANES_PORTABLE_H

#include <string.h>

typedef float vf32;
typedef double vf64;
typedef uint32_t vu32;
typedef uint64_t vu64;
typedef bool m32;
typedef bool m64;

#define LANES ((size_t)1)
#define MAX_LANES 1

/* C has no overloading, so each operation is one function a type, and a _Generic macro that picks
 * by the first operand. The prototypes convert scalar operands just as the shim does. */
/* clang-format off */
#define LANE_OP(result, name, parameters, ...) SBI_INLINE result name parameters { __VA_ARGS__; }

#define LANE_OPS_OF_ALL(T, t)                                                                      \
    LANE_OP(T, lane_load_##t, (const void *p), T v; memcpy(&v, p, sizeof v); return v)             \
    LANE_OP(void, lane_store_##t, (void *p, T v), memcpy(p, &v, sizeof v))                         \
    LANE_OP(T, lane_add_##t, (T a, T b), return a + b)                                             \
    LANE_OP(T, lane_sub_##t, (T a, T b), return a - b)                                             \
    LANE_OP(T, lane_mul_##t, (T a, T b), return a * b)                                             \
    LANE_OP(bool, lane_eq_##t, (T a, T b), return a == b)                                          \
    LANE_OP(T, lane_lesser_##t, (T a, T b), return a < b ? a : b)                                  \
    LANE_OP(T, lane_greater_##t, (T a, T b), return a > b ? a : b)                                 \
    LANE_OP(T, lane_choose_##t, (bool m, T a, T b), return m ? a : b)

#define LANE_OPS_OF_BITS(T, t, to_bits, from_bits)                                                 \
    LANE_OP(T, lane_and_##t, (T a, T b), return from_bits(to_bits(a) & to_bits(b)))                \
    LANE_OP(T, lane_or_##t, (T a, T b), return from_bits(to_bits(a) | to_bits(b)))                 \
    LANE_OP(T, lane_xor_##t, (T a, T b), return from_bits(to_bits(a) ^ to_bits(b)))                \
    LANE_OP(T, lane_clear_##t, (T a, T b), return from_bits(to_bits(a) & ~to_bits(b)))

#define LANE_OPS_OF_FLOATS(T, t, libm, nan)                                                        \
    LANE_OPS_OF_ALL(T, t)                                                                          \
    LANE_OPS_OF_BITS(T, t, sbi_bits_of_##t, sbi_##t##_of_bits)                                     \
    LANE_OP(T, lane_divide_##t, (T a, T b), return a / b)                                          \
    LANE_OP(T, lane_sqrt_##t, (T a), return sqrt##libm(a))                                         \
    LANE_OP(T, lane_round_##t, (T a), return rint##libm(a))                                        \
    LANE_OP(T, lane_abs_##t, (T a), return fabs##libm(a))                                          \
    LANE_OP(T, lane_copy_sign_##t, (T a, T b), return copysign##libm(a, b))                        \
    LANE_OP(T, lane_fma_##t, (T a, T b, T c), return fma##libm(a, b, c))                           \
    LANE_OP(bool, lane_lt_##t, (T a, T b), return a < b)                                           \
    LANE_OP(bool, lane_le_##t, (T a, T b), return a <= b)                                          \
    LANE_OP(T, lane_one_nan_##t, (T a), return isnan(a) ? sbi_##t##_of_bits(nan) : a)

#define LANE_OPS_OF_INTEGERS(T, t, S)                                                              \
    LANE_OPS_OF_ALL(T, t)                                                                          \
    LANE_OPS_OF_BITS(T, t, (T), (T))                                                               \
    LANE_OP(T, lane_shift_right_signed_##t, (T a, int n), return (T)((S)a >> n))                   \
    LANE_OP(bool, lane_lt_signed_##t, (T a, T b), return (S)a < (S)b)

LANE_OPS_OF_FLOATS(float, f32, f, SBI_NAN_F32)
LANE_OPS_OF_FLOATS(double, f64, , SBI_NAN_F64)
LANE_OPS_OF_INTEGERS(uint32_t, u32, int32_t)
LANE_OPS_OF_INTEGERS(uint64_t, u64, int64_t)

#define BY_FLOAT(op, a) _Generic((a), float: lane_##op##_f32, double: lane_##op##_f64)
#define BY_INTEGER(op, a) _Generic((a), uint32_t: lane_##op##_u32, uint64_t: lane_##op##_u64)
#define BY_TYPE(op, a)                                                                             \
    _Generic((a), float: lane_##op##_f32, double: lane_##op##_f64,                                 \
             uint32_t: lane_##op##_u32, uint64_t: lane_##op##_u64)

#define splat(c)                 (c)
#define load(p)                  BY_TYPE(load, *(p))(p)
#define store(p, v)              BY_TYPE(store, *(p))(p, v)
#define load_first(p, n, fill)   ((n) > 0 ? load(p) : (fill))
#define store_first(p, n, v)     ((n) > 0 ? store(p, v) : (void)0)
#define add(a, b)                BY_TYPE(add, a)(a, b)
#define sub(a, b)                BY_TYPE(sub, a)(a, b)
#define mul(a, b)                BY_TYPE(mul, a)(a, b)
#define eq(a, b)                 BY_TYPE(eq, a)(a, b)
#define lesser(a, b)             BY_TYPE(lesser, a)(a, b)
#define greater(a, b)            BY_TYPE(greater, a)(a, b)
#define choose(m, a, b)          BY_TYPE(choose, a)(m, a, b)
#define keep(m, a)               BY_TYPE(choose, a)(m, a, 0)
#define drop(m, a)               BY_TYPE(choose, a)(m, 0, a)
#define bit_and(a, b)            BY_TYPE(and, a)(a, b)
#define bit_or(a, b)             BY_TYPE(or, a)(a, b)
#define bit_xor(a, b)            BY_TYPE(xor, a)(a, b)
#define bit_clear(a, b)          BY_TYPE(clear, a)(a, b)

#define divide(a, b)             BY_FLOAT(divide, a)(a, b)
#define square_root(a)           BY_FLOAT(sqrt, a)(a)
#define round_even(a)            BY_FLOAT(round, a)(a)
#define absolute(a)              BY_FLOAT(abs, a)(a)
#define negate(a)                (-(a))
#define copy_sign(a, b)          BY_FLOAT(copy_sign, a)(a, b)
#define mul_add(a, b, c)         BY_FLOAT(fma, a)(a, b, c)
#define mul_sub(a, b, c)         BY_FLOAT(fma, a)(a, b, -(c))
#define neg_mul_add(a, b, c)     BY_FLOAT(fma, a)(-(a), b, c)
#define lt(a, b)                 BY_FLOAT(lt, a)(a, b)
#define le(a, b)                 BY_FLOAT(le, a)(a, b)
#define gt(a, b)                 BY_FLOAT(lt, a)(b, a)
#define ge(a, b)                 BY_FLOAT(le, a)(b, a)
#define is_nan(a)                (isnan(a) != 0)
#define one_nan(a)               BY_FLOAT(one_nan, a)(a)
#define bits_of(a)               _Generic((a), float: sbi_bits_of_f32, double: sbi_bits_of_f64)(a)

#define shift_left(a, n)         ((a) << (n))
#define shift_right(a, n)        ((a) >> (n))
#define shift_right_signed(a, n) BY_INTEGER(shift_right_signed, a)(a, n)
#define lt_signed(a, b)          BY_INTEGER(lt_signed, a)(a, b)
#define float_of_bits(a)         _Generic((a), uint32_t: sbi_f32_of_bits, uint64_t: sbi_f64_of_bits)(a)
#define gather(table, index)     ((table)[index])

LANE_OP(vu32, lesser_signed, (vu32 a, vu32 b), return (int32_t)a < (int32_t)b ? a : b)
LANE_OP(vu32, greater_signed, (vu32 a, vu32 b), return (int32_t)a > (int32_t)b ? a : b)
LANE_OP(vu32, lane_index, (void), return 0)

LANE_OP(bool, both, (bool a, bool b), return a & b)
LANE_OP(bool, either, (bool a, bool b), return a | b)
LANE_OP(bool, invert, (bool m), return !m)
LANE_OP(bool, any, (bool m), return m)
LANE_OP(bool, all, (bool m), return m)
LANE_OP(m64, widen_mask, (m32 m), return m)
LANE_OP(m32, narrow_mask, (m64 m), return m)
LANE_OP(m32, first_lanes, (size_t n), return n > 0)

LANE_OP(vf64, widen, (vf32 v), return v)
LANE_OP(vf32, narrow, (vf64 v), return (float)v)
LANE_OP(vf64, load_widened, (const float *p), return load(p))
LANE_OP(vf32, signed_to_f32, (vu32 v), return (float)(int32_t)v)
LANE_OP(vf64, signed_to_f64, (vu32 v), return (int32_t)v)
LANE_OP(vu32, low_words, (vu64 v), return (uint32_t)v)
LANE_OP(vu32, low_words_unordered, (vu64 v), return (uint32_t)v)
LANE_OP(vu32, high_words, (vu64 v), return (uint32_t)(v >> 32))
LANE_OP(vu64, join_words, (vu32 high, vu32 low), return (uint64_t)high << 32 | low)

LANE_OP(vu32, load_u16, (const uint16_t *p), return *p)
LANE_OP(void, store_u16, (uint16_t *p, vu32 v), *p = (uint16_t)v)
LANE_OP(vf32, load_f16, (const uint16_t *p), return sbi_widen_f16(*p))
LANE_OP(void, store_f16, (uint16_t *p, vf32 v), *p = sbi_round_to_f16(v))
/* clang-format on */

#endif
