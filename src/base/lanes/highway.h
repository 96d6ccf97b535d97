/* The lane vocabulary over Highway: arithmetic, comparisons and masks. See lanes.h. */
#ifndef SBI_BASE_LANES_HIGHWAY_H
#define SBI_BASE_LANES_HIGHWAY_H

#include "src/base/lanes/bundle.h"

namespace
{

template <class R>
SBI_INLINE auto as_signed(R r)
{
    return hn::BitCast(Tag<hwy::MakeSigned<hn::TFromV<R>>>(), r);
}

template <class R>
SBI_INLINE auto as_unsigned(R r)
{
    return hn::BitCast(Tag<Bits<hn::TFromV<R>>>(), r);
}

/* x86's minimum and maximum are exactly a < b ? a : b and a > b ? a : b; Arm's differ on NaN and
 * on signed zeros. */
template <class R>
constexpr bool MIN_MAX_SELECT = HWY_ARCH_X86 || std::is_integral_v<hn::TFromV<R>>;

/* Defines an operation from what it does to one register of each operand. `maker` is build for a
 * vector result, and build_mask for a mask. */
#define LANE_OP(maker, name, parameters, ...)                                                      \
    template <class A, class... Rest>                                                              \
    SBI_INLINE auto name(A first, Rest... rest)                                                    \
    {                                                                                              \
        using T = Lane<A>;                                                                         \
        auto on_registers = [] parameters SBI_LAMBDA { return __VA_ARGS__; };                      \
        return maker<T>([&](auto i) SBI_LAMBDA {                                                   \
            return on_registers(part<T>(first, i), part<T>(rest, i)...);                           \
        });                                                                                        \
    }

/* clang-format off */
LANE_OP(build, splat, (auto a), a)
LANE_OP(build, add, (auto a, auto b), hn::Add(a, b))
LANE_OP(build, sub, (auto a, auto b), hn::Sub(a, b))
LANE_OP(build, mul, (auto a, auto b), hn::Mul(a, b))
LANE_OP(build, divide, (auto a, auto b), hn::Div(a, b))
LANE_OP(build, square_root, (auto a), hn::Sqrt(a))
LANE_OP(build, round_even, (auto a), hn::Round(a))
LANE_OP(build, absolute, (auto a), hn::Abs(a))
LANE_OP(build, negate, (auto a), hn::Neg(a))
LANE_OP(build, copy_sign, (auto a, auto b), hn::CopySign(a, b))
LANE_OP(build, mul_add, (auto a, auto b, auto c), hn::MulAdd(a, b, c))
LANE_OP(build, neg_mul_add, (auto a, auto b, auto c), hn::NegMulAdd(a, b, c))
LANE_OP(build, mul_sub, (auto a, auto b, auto c), hn::MulSub(a, b, c))
LANE_OP(build, bit_and, (auto a, auto b), hn::And(a, b))
LANE_OP(build, bit_or, (auto a, auto b), hn::Or(a, b))
LANE_OP(build, bit_xor, (auto a, auto b), hn::Xor(a, b))
LANE_OP(build, bit_clear, (auto a, auto b), hn::AndNot(b, a))
LANE_OP(build, lesser, (auto a, auto b),
        MIN_MAX_SELECT<decltype(a)> ? hn::Min(a, b) : hn::IfThenElse(hn::Lt(a, b), a, b))
LANE_OP(build, greater, (auto a, auto b),
        MIN_MAX_SELECT<decltype(a)> ? hn::Max(a, b) : hn::IfThenElse(hn::Gt(a, b), a, b))
LANE_OP(build, lesser_signed, (auto a, auto b), as_unsigned(hn::Min(as_signed(a), as_signed(b))))
LANE_OP(build, greater_signed, (auto a, auto b), as_unsigned(hn::Max(as_signed(a), as_signed(b))))

LANE_OP(build_mask, eq, (auto a, auto b), hn::Eq(a, b))
LANE_OP(build_mask, lt, (auto a, auto b), hn::Lt(a, b))
LANE_OP(build_mask, le, (auto a, auto b), hn::Le(a, b))
LANE_OP(build_mask, gt, (auto a, auto b), hn::Gt(a, b))
LANE_OP(build_mask, ge, (auto a, auto b), hn::Ge(a, b))
LANE_OP(build_mask, is_nan, (auto a), hn::IsNaN(a))
LANE_OP(build_mask, lt_signed, (auto a, auto b), hn::Lt(as_signed(a), as_signed(b)))
/* clang-format on */

template <class A>
SBI_INLINE auto shift_left(A a, int n)
{
    using T = Lane<A>;
    return build<T>([&](auto i) SBI_LAMBDA { return hn::ShiftLeftSame(part<T>(a, i), n); });
}

template <class A>
SBI_INLINE auto shift_right(A a, int n)
{
    using T = Lane<A>;
    return build<T>([&](auto i) SBI_LAMBDA { return hn::ShiftRightSame(part<T>(a, i), n); });
}

template <class A>
SBI_INLINE auto shift_right_signed(A a, int n)
{
    using T = Lane<A>;
    return build<T>([&](auto i) SBI_LAMBDA {
        return as_unsigned(hn::ShiftRightSame(as_signed(part<T>(a, i)), n));
    });
}

template <class To, class A>
SBI_INLINE auto same_bits_as(A a)
{
    return build<To>([&](auto i)
                         SBI_LAMBDA { return hn::BitCast(Tag<To>(), part<Lane<A>>(a, i)); });
}

template <class A>
SBI_INLINE auto bits_of(A a)
{
    return same_bits_as<Bits<Lane<A>>>(a);
}

template <class A>
SBI_INLINE auto float_of_bits(A a)
{
    return same_bits_as<hwy::MakeFloat<Lane<A>>>(a);
}

template <class M, class A, class B>
SBI_INLINE auto choose(M m, A a, B b)
{
    using T = Lane<A>;
    return build<T>([&](auto i) SBI_LAMBDA {
        return hn::IfThenElse(mask_part<T>(m, i), part<T>(a, i), part<T>(b, i));
    });
}

template <class M, class A>
SBI_INLINE auto keep(M m, A a)
{
    using T = Lane<A>;
    return build<T>(
        [&](auto i) SBI_LAMBDA { return hn::IfThenElseZero(mask_part<T>(m, i), part<T>(a, i)); });
}

template <class M, class A>
SBI_INLINE auto drop(M m, A a)
{
    using T = Lane<A>;
    return build<T>(
        [&](auto i) SBI_LAMBDA { return hn::IfThenZeroElse(mask_part<T>(m, i), part<T>(a, i)); });
}

SBI_INLINE vf32 one_nan(vf32 v)
{
    return choose(is_nan(v), float_of_bits(SBI_NAN_F32), v);
}

SBI_INLINE vf64 one_nan(vf64 v)
{
    return choose(is_nan(v), float_of_bits(SBI_NAN_F64), v);
}

template <class M>
SBI_INLINE M both(M a, M b)
{
    using T = MaskLane<M>;
    return build_mask<T>(
        [&](auto i) SBI_LAMBDA { return hn::And(mask_part<T>(a, i), mask_part<T>(b, i)); });
}

template <class M>
SBI_INLINE M either(M a, M b)
{
    using T = MaskLane<M>;
    return build_mask<T>([&](auto i)
                             SBI_LAMBDA { return hn::Or(mask_part<T>(a, i), mask_part<T>(b, i)); });
}

template <class M>
SBI_INLINE M invert(M m)
{
    using T = MaskLane<M>;
    return build_mask<T>([&](auto i) SBI_LAMBDA { return hn::Not(mask_part<T>(m, i)); });
}

template <class M>
SBI_INLINE bool any(M m)
{
    using T = MaskLane<M>;
    auto some = mask_part<T>(m, Index<0>());
    for_each_part<T>([&](auto i) SBI_LAMBDA { some = hn::Or(some, mask_part<T>(m, i)); });
    return !hn::AllFalse(Tag<T>(), some);
}

template <class M>
SBI_INLINE bool all(M m)
{
    using T = MaskLane<M>;
    auto every = mask_part<T>(m, Index<0>());
    for_each_part<T>([&](auto i) SBI_LAMBDA { every = hn::And(every, mask_part<T>(m, i)); });
    return hn::AllTrue(Tag<T>(), every);
}

SBI_INLINE vu32 lane_index()
{
    return build<uint32_t>([](auto i) SBI_LAMBDA {
        return hn::Iota(Tag<uint32_t>(), static_cast<uint32_t>(i * part_lanes<uint32_t>()));
    });
}

SBI_INLINE m32 first_lanes(size_t n)
{
    return lt_signed(lane_index(), n < LANES ? n : LANES);
}

} // namespace

#include "src/base/lanes/highway_convert.h"
#include "src/base/lanes/highway_memory.h"

#endif
