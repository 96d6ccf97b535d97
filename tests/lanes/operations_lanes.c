/* Lane unit: every lane operation. The build sets LANES_DEPTH and LANE_SUITE, the object's name. */
#include "tests/lanes/operations.h"

#include "src/base/lanes/across.h"
#include "src/base/lanes/lanes.h"
#include "src/base/lanes/lookup.h"
#include "src/base/lanes/pairs.h"
#include "src/base/lanes/words.h"

/* A unit has the column operations in one type, so each depth tests another. */
#if LANES_DEPTH == 1
#define REAL_BITS 64
#define COLUMN_TYPE f64
#else
#define REAL_BITS 32
#define COLUMN_TYPE f32
#endif
#include "src/base/lanes/columns.h"

SBI_INLINE vreal copied_column(const real *all, size_t i, ptrdiff_t stride, size_t column)
{
    real columns[8][MAX_LANES];
    copy_columns(8, all + LANE_CASES + (ptrdiff_t)i * stride, stride, columns[0], MAX_LANES);
    return load(columns[column]);
}

SBI_INLINE vreal column_sums(const real *all, size_t i, ptrdiff_t stride, size_t row)
{
    static const real factors[2][4] = {{1.5F, -3, 0.1F, 7}, {-0.3F, 2, 11, 0.7F}};
    vreal first = load(all + i), second = splat((real)0);
    vreal *const sums[8] = {&first, &second};
    mul_add_columns(4, all + LANE_CASES + (ptrdiff_t)i * stride, stride, 2, factors[0], 4, sums);
    return row == 0 ? first : second;
}

#if REAL_BITS == 32
SBI_INLINE vf32 half_column(sb_type type, const uint16_t *halves, size_t i, ptrdiff_t stride,
                            size_t column)
{
    float columns[8][MAX_LANES];
    const uint16_t *first = halves + LANE_CASES / 2 + (ptrdiff_t)(i % (LANE_CASES / 4)) * stride;
    copy_columns_of(type, 8, first, stride, columns[0], MAX_LANES);
    return load(columns[column]);
}

/* In each type, one column for each place in eight bytes. */
#define OF_HALF_COLUMNS(X, t)                                                                      \
    X(t##_column_0, f32, store(out->f32 + i, half_column(SB_##t, in->u16, i, 1, 0)))               \
    X(t##_column_2, f32, store(out->f32 + i, half_column(SB_##t, in->u16, i, -1, 2)))              \
    X(t##_column_5, f32, store(out->f32 + i, half_column(SB_##t, in->u16, i, -1, 5)))              \
    X(t##_column_7, f32, store(out->f32 + i, half_column(SB_##t, in->u16, i, 1, 7)))
#else
#define OF_HALF_COLUMNS(X, t)
#endif

/* Operands 0, 1 and 2 of type t, and two masks of its width. */
#define A(t) load(in->t[0] + i)
#define B(t) load(in->t[1] + i)
#define C(t) load(in->t[2] + i)
#define M(u) lt_signed(C(u), 0)
#define N(u) lt_signed(B(u), 0)

/* All three operands of type t as one array, for operations that read more than LANES elements. */
#define ALL(t) ((const lane_##t *)in->t)

typedef float lane_f32;
typedef double lane_f64;
typedef uint32_t lane_u32;
typedef uint64_t lane_u64;

/* The bits of M(u32), without the vocabulary. */
static uint64_t sign_bits(const lane_operands *in, size_t i)
{
    uint64_t bits = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        bits |= (uint64_t)(in->u32[2][i + lane] >> 31) << lane;
    return bits;
}

static const float FOUR_TWICE[] = {1, 2, 3, 4, 1, 2, 3, 4};

/* Whether the operations across lanes agree with a plain loop, on integers, which sum exactly. */
static bool agree_across_lanes(const lane_operands *in, size_t i)
{
    double least = INFINITY, greatest = -INFINITY, total = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        double value = (int32_t)in->u32[0][i + lane];
        least = fmin(least, value);
        greatest = fmax(greatest, value);
        total += value;
    }
    vf64 v = signed_to_f64(A(u32));
    return first_lane(v) == (int32_t)in->u32[0][i] && least_lane(v) == least &&
           lane_total(v) == total && greatest_lane(v) == greatest &&
           greatest_lane(narrow(v)) == (float)greatest;
}

/* X(name, result type, expression). Floats that must keep a NaN's bits go out as integers. */
/* clang-format off */
#define OF_ALL_TYPES(X, t, u, exact, scalar)                                                       \
    X(splat_##t, t, splat(scalar))                                                                 \
    X(add_##t, t, add(A(t), B(t)))                                                                 \
    X(sub_##t, t, sub(A(t), B(t)))                                                                 \
    X(scalar_first_##t, t, sub(scalar, B(t)))                                                      \
    X(scalar_second_##t, t, sub(A(t), scalar))                                                     \
    X(eq_##t, u, keep(eq(A(t), B(t)), ONE_##u))                                                    \
    X(choose_##t, u, exact(choose(M(u), A(t), B(t))))                                              \
    X(keep_##t, u, exact(keep(M(u), A(t))))                                                        \
    X(drop_##t, u, exact(drop(M(u), A(t))))                                                        \
    X(and_##t, u, exact(bit_and(A(t), B(t))))                                                      \
    X(or_##t, u, exact(bit_or(A(t), B(t))))                                                        \
    X(xor_##t, u, exact(bit_xor(A(t), B(t))))                                                      \
    X(clear_##t, u, exact(bit_clear(A(t), B(t))))

#define OF_FLOATS(X, t, u, scalar)                                                                 \
    OF_ALL_TYPES(X, t, u, bits_of, scalar)                                                         \
    X(mul_##t, t, mul(A(t), B(t)))                                                                 \
    X(unfused_##t, t, add(mul(A(t), B(t)), C(t)))                                                  \
    X(divide_##t, t, divide(A(t), B(t)))                                                           \
    X(root_##t, t, square_root(A(t)))                                                              \
    X(round_##t, t, round_even(A(t)))                                                              \
    X(absolute_##t, t, absolute(A(t)))                                                             \
    X(negate_##t, t, negate(A(t)))                                                                 \
    X(copy_sign_##t, t, copy_sign(A(t), B(t)))                                                     \
    X(mul_add_##t, t, mul_add(A(t), B(t), C(t)))                                                   \
    X(mul_sub_##t, t, mul_sub(A(t), B(t), C(t)))                                                   \
    X(neg_mul_add_##t, t, neg_mul_add(A(t), B(t), C(t)))                                           \
    X(lt_##t, u, keep(lt(A(t), B(t)), ONE_##u))                                                    \
    X(le_##t, u, keep(le(A(t), B(t)), ONE_##u))                                                    \
    X(gt_##t, u, keep(gt(A(t), B(t)), ONE_##u))                                                    \
    X(ge_##t, u, keep(ge(A(t), B(t)), ONE_##u))                                                    \
    X(is_nan_##t, u, keep(is_nan(A(t)), ONE_##u))                                                  \
    X(lesser_##t, t, lesser(A(t), B(t)))                                                           \
    X(greater_##t, t, greater(A(t), B(t)))                                                         \
    X(scalar_lesser_##t, t, lesser(scalar, B(t)))                                                  \
    X(lesser_scalar_##t, t, lesser(A(t), scalar))                                                  \
    X(scalar_greater_##t, t, greater(scalar, B(t)))                                                \
    X(greater_scalar_##t, t, greater(A(t), scalar))                                                \
    X(one_nan_##t, u, bits_of(one_nan(A(t))))                                                      \
    X(of_bits_##t, t, float_of_bits(A(u)))                                                         \
    X(gather_##t, t, gather(in->t[0], bit_and(A(u), LANE_TABLE_SIZE - 1)))

#define OF_SHIFTS(X, u, n)                                                                         \
    X(left_##n##_##u, u, shift_left(A(u), n))                                                      \
    X(right_##n##_##u, u, shift_right(A(u), n))                                                    \
    X(right_signed_##n##_##u, u, shift_right_signed(A(u), n))

#define OF_INTEGERS(X, u, last_bit)                                                                \
    OF_ALL_TYPES(X, u, u, , ONE_##u)                                                               \
    OF_SHIFTS(X, u, 0) OF_SHIFTS(X, u, 23) OF_SHIFTS(X, u, last_bit)                               \
    X(lt_signed_##u, u, keep(lt_signed(A(u), B(u)), ONE_##u))                                      \
    X(both_##u, u, keep(both(M(u), N(u)), ONE_##u))                                                \
    X(either_##u, u, keep(either(M(u), N(u)), ONE_##u))                                            \
    X(invert_##u, u, keep(invert(M(u)), ONE_##u))

#define VECTOR_OPERATIONS(X)                                                                       \
    OF_FLOATS(X, f32, u32, 1.5F) OF_FLOATS(X, f64, u64, 1.5)                                       \
    OF_INTEGERS(X, u32, 31) OF_INTEGERS(X, u64, 63)                                                \
    X(mul_u32, u32, mul(A(u32), B(u32)))                                                           \
    X(lesser_u32, u32, lesser(A(u32), B(u32)))                                                     \
    X(greater_u32, u32, greater(A(u32), B(u32)))                                                   \
    X(lesser_signed, u32, lesser_signed(A(u32), B(u32)))                                           \
    X(greater_signed, u32, greater_signed(A(u32), B(u32)))                                         \
    X(widen_mask, u64, keep(widen_mask(M(u32)), A(u64)))                                           \
    X(narrow_mask, u32, keep(narrow_mask(M(u64)), A(u32)))                                         \
    X(widen, f64, widen(A(f32)))                                                                   \
    X(narrow, f32, narrow(A(f64)))                                                                 \
    X(load_widened, f64, load_widened(in->f32[0] + i))                                             \
    X(signed_to_f32, f32, signed_to_f32(A(u32)))                                                   \
    X(signed_to_f64, f64, signed_to_f64(A(u32)))                                                   \
    X(low_words, u32, low_words(A(u64)))                                                           \
    X(high_words, u32, high_words(A(u64)))                                                         \
    X(join_words, u64, join_words(A(u32), B(u32)))                                                 \
    X(mul_low_words, u64, mul_low_words(A(u64), 0xd2511f53))                                       \
    X(swap_words, u64, swap_words(A(u64)))                                                         \
    X(merge_words, u64, merge_words(A(u64), B(u64)))                                               \
    X(bits_of_mask, u32, splat((uint32_t)(bits_of_mask(M(u32)) == sign_bits(in, i))))              \
    X(mask_of_bits, u32, keep(mask_of_bits(sign_bits(in, i) | ~ONE_u64 << (LANES - 1)), ONE_u32))  \
    X(look_up_8, f32, look_up_8(ALL(f32), A(u32)))                                                 \
    X(look_up_4_twice, f32, look_up_4_twice(FOUR_TWICE, A(u32)))                                   \
    X(across_lanes, u32, splat((uint32_t)agree_across_lanes(in, i)))                               \
    X(load_u16, u32, load_u16(in->u16 + i))                                                        \
    X(load_f16, f32, load_f16(in->u16 + i))                                                        \
    X(load_bf16, f32, load_bf16(in->u16 + i))

/* Statements, for operations with several results or with stores of their own. */
#define OF_PAIRS(X, t)                                                                             \
    X(first_of_pairs_##t, t, v##t s; store(out->t + i, load_pairs(ALL(t) + 2 * i, &s)))            \
    X(second_of_pairs_##t, t, v##t s; (void)load_pairs(ALL(t) + 2 * i, &s); store(out->t + i, s))  \
    X(store_pairs_##t, t, if (2 * i < LANE_CASES) store_pairs(out->t + 2 * i, A(t), B(t)))

#define OF_COLUMNS(X, t)                                                                           \
    X(column_0, t, store(out->t + i, copied_column(ALL(t), i, 1, 0)))                              \
    X(column_3, t, store(out->t + i, copied_column(ALL(t), i, -1, 3)))                             \
    X(column_5, t, store(out->t + i, copied_column(ALL(t), i, 1, 5)))                              \
    X(column_6, t, store(out->t + i, copied_column(ALL(t), i, -1, 6)))                             \
    X(column_sums_0, t, store(out->t + i, column_sums(ALL(t), i, 1, 0)))                           \
    X(column_sums_1, t, store(out->t + i, column_sums(ALL(t), i, -1, 1)))

#define ROW bit_and(A(u64), LANE_TABLE_SIZE - 1)
#define STATEMENTS(X)                                                                              \
    OF_PAIRS(X, f32) OF_PAIRS(X, f64) OF_PAIRS(X, u32) OF_PAIRS(X, u64)                            \
    OF_COLUMNS(X, COLUMN_TYPE) OF_HALF_COLUMNS(X, F16) OF_HALF_COLUMNS(X, BF16)                    \
    X(first_of_row, f64, vf64 s; store(out->f64 + i, gather_pair(ALL(f64), ROW, &s)))              \
    X(second_of_row, f64, vf64 s; gather_pair(ALL(f64), ROW, &s); store(out->f64 + i, s))          \
    X(store_u16, u16, store_u16(out->u16 + i, shift_right(A(u32), 16)))                            \
    X(store_f16, u16, store_f16(out->u16 + i, one_nan(A(f32))))                                    \
    X(store_bf16, u16, store_bf16(out->u16 + i, one_nan(A(f32))))
/* clang-format on */

#define ONE_u32 ((uint32_t)1)
#define ONE_u64 ((uint64_t)1)

#define DEFINE_LOOP(name, type, statement)                                                         \
    static void run_##name(const lane_operands *in, lane_results *out)                             \
    {                                                                                              \
        (void)in;                                                                                  \
        for (size_t i = 0; i < LANE_CASES; i += LANES) {                                           \
            statement; /* NOLINT(bugprone-macro-parentheses) */                                    \
        }                                                                                          \
    }
#define DEFINE_STORING_LOOP(name, type, expression)                                                \
    DEFINE_LOOP(name, type, store(out->type + i, expression))
VECTOR_OPERATIONS(DEFINE_STORING_LOOP)
STATEMENTS(DEFINE_LOOP)

#define ENTRY(name, type, expression) {#expression, #type, run_##name},
static const lane_operation OPERATIONS[] = {VECTOR_OPERATIONS(ENTRY) STATEMENTS(ENTRY)};

#define DEFINE_PARTIAL_ACCESS(t)                                                                   \
    static void load_first_##t(const void *from, size_t n, void *vector)                           \
    {                                                                                              \
        store((lane_##t *)vector, load_first((const lane_##t *)from, n, (lane_##t)7));             \
    }                                                                                              \
    static void store_first_##t(void *to, size_t n, const void *vector)                            \
    {                                                                                              \
        store_first((lane_##t *)to, n, load((const lane_##t *)vector));                            \
    }
DEFINE_PARTIAL_ACCESS(f32)
DEFINE_PARTIAL_ACCESS(u32)
DEFINE_PARTIAL_ACCESS(f64)
DEFINE_PARTIAL_ACCESS(u64)

static size_t lane_count(void)
{
    return LANES;
}

static void store_lane_index(uint32_t *vector)
{
    store(vector, lane_index());
}

static void store_first_lanes(size_t n, uint32_t *vector)
{
    store(vector, keep(first_lanes(n), ONE_u32));
}

static void any_and_all(const uint32_t *vector, bool answers[6])
{
    vu32 v = load(vector);
    m32 narrow_ones = eq(v, 1);
    m64 wide_ones = eq(join_words(v, v), ONE_u64 << 32 | 1);
    m32 unordered_ones = eq(low_words_unordered(join_words(bit_xor(v, 1), v)), 1);
    answers[0] = any(narrow_ones);
    answers[1] = all(narrow_ones);
    answers[2] = any(wide_ones);
    answers[3] = all(wide_ones);
    answers[4] = any(unordered_ones);
    answers[5] = all(unordered_ones);
}

SBI_DEFINE const lane_suite SBI_EXPAND_JOIN(LANE_SUITE, SBI_VARIANT) = {
    OPERATIONS,
    SBI_COUNT(OPERATIONS),
    lane_count,
    {load_first_f32, load_first_u32, load_first_f64, load_first_u64},
    {store_first_f32, store_first_u32, store_first_f64, store_first_u64},
    store_lane_index,
    store_first_lanes,
    any_and_all,
};
