/* How the Highway shim holds a vector as several registers, called its parts. Operations see only
 * part() and build(), so they read the same for the structs of fixed-width targets and for SVE's
 * sizeless tuples. */
#ifndef SBI_BASE_LANES_BUNDLE_H
#define SBI_BASE_LANES_BUNDLE_H

#include <type_traits>
#include <utility>

#include <hwy/highway.h>

static_assert(HWY_TARGET == SBI_HIGHWAY_TARGET, "Highway chose another target than the build's");

#define SBI_LAMBDA __attribute__((always_inline))

namespace
{
namespace hn = hwy::HWY_NAMESPACE;

#if LANES_DEPTH == 0
template <class T>
using Tag = hn::CappedTag<T, sizeof(double) * REGISTER_LANES / sizeof(T)>;
#else
template <class T>
using Tag = hn::ScalableTag<T>;
#endif
template <class T>
using Register = hn::Vec<Tag<T>>;
template <class T>
using Bits = hwy::MakeUnsigned<T>;
template <size_t I>
using Index = std::integral_constant<size_t, I>;

#if HWY_TARGET == HWY_SVE
constexpr size_t DEPTH = 1;
#else
constexpr size_t DEPTH = LANES_DEPTH;
#endif
template <class T>
constexpr size_t PARTS = DEPTH == 0 ? 1 : DEPTH * sizeof(T) / 4;

#if HWY_TARGET == HWY_SVE

using vf32 = svfloat32_t;
using vu32 = svuint32_t;
using vf64 = svfloat64x2_t;
using vu64 = svuint64x2_t;

/* There are no tuples of predicates, so a mask of 64-bit lanes is packed like one of 32. */
using m32 = svbool_t;
using m64 = svbool_t;

template <class T, class V, size_t I>
SBI_INLINE Register<T> vector_part(V v, Index<I> /*unused*/)
{
    if constexpr (sizeof(T) == 4)
        return v;
    else
        return svget2(v, I);
}

template <class T, class F>
SBI_INLINE auto build(F make)
{
    if constexpr (sizeof(T) == 4)
        return make(Index<0>());
    else
        return svcreate2(make(Index<0>()), make(Index<1>()));
}

template <class T, size_t I>
SBI_INLINE svbool_t mask_part(svbool_t m, Index<I> /*unused*/)
{
    return sizeof(T) == 4 ? m : I == 0 ? svunpklo(m) : svunpkhi(m);
}

template <class T, class F>
SBI_INLINE svbool_t build_mask(F make)
{
    if constexpr (sizeof(T) == 4)
        return make(Index<0>());
    else
        return svuzp1_b32(make(Index<0>()), make(Index<1>()));
}

template <class M>
using MaskLane = uint32_t;

#else

template <class T>
struct Vector {
    Register<T> parts[PARTS<T>];
};

template <class T>
struct Mask {
    using Lane = T;
    hn::Mask<Tag<T>> parts[PARTS<T>];
};

using vf32 = Vector<float>;
using vu32 = Vector<uint32_t>;
using vf64 = Vector<double>;
using vu64 = Vector<uint64_t>;
using m32 = Mask<uint32_t>;
using m64 = Mask<uint64_t>;

template <class T, size_t I>
SBI_INLINE Register<T> vector_part(const Vector<T> &v, Index<I> /*unused*/)
{
    return v.parts[I];
}

template <class Bundle, class F, size_t... I>
SBI_INLINE Bundle build_parts(F make, std::index_sequence<I...> /*unused*/)
{
    return {{make(Index<I>())...}};
}

template <class T, class F>
SBI_INLINE Vector<T> build(F make)
{
    return build_parts<Vector<T>>(make, std::make_index_sequence<PARTS<T>>());
}

template <class T, size_t I>
SBI_INLINE auto mask_part(const Mask<Bits<T>> &m, Index<I> /*unused*/)
{
    return hn::RebindMask(Tag<T>(), m.parts[I]);
}

template <class T, class F>
SBI_INLINE Mask<Bits<T>> build_mask(F make)
{
    return build_parts<Mask<Bits<T>>>(
        [&](auto i) SBI_LAMBDA { return hn::RebindMask(Tag<Bits<T>>(), make(i)); },
        std::make_index_sequence<PARTS<T>>());
}

template <class M>
using MaskLane = typename M::Lane;

#endif

/* The lane type of a vector, or the type of a scalar. */
template <class A>
using Lane = std::conditional_t<
    std::is_same_v<A, vf32>, float,
    std::conditional_t<
        std::is_same_v<A, vf64>, double,
        std::conditional_t<std::is_same_v<A, vu32>, uint32_t,
                           std::conditional_t<std::is_same_v<A, vu64>, uint64_t, A>>>>;

/* Register I of an operand, which is a vector or a scalar. */
template <class T, class A, size_t I>
SBI_INLINE Register<T> part(const A &operand, Index<I> i)
{
    if constexpr (std::is_arithmetic_v<A> || std::is_enum_v<A>) {
        static_assert(std::is_same_v<A, T> ||
                          (std::is_integral_v<T> && !std::is_floating_point_v<A>),
                      "a floating-point scalar must have the lanes' type");
        return hn::Set(Tag<T>(), static_cast<T>(operand));
    } else {
        return vector_part<T>(operand, i);
    }
}

template <class F, size_t... I>
SBI_INLINE void visit_parts(F visit, std::index_sequence<I...> /*unused*/)
{
    (visit(Index<I>()), ...);
}

template <class T, class F>
SBI_INLINE void for_each_part(F visit)
{
    visit_parts(visit, std::make_index_sequence<PARTS<T>>());
}

/* Lanes in one register. */
template <class T>
SBI_INLINE size_t part_lanes()
{
    return hn::Lanes(Tag<T>());
}

} // namespace

#define LANES (PARTS<double> * part_lanes<double>())
#define MAX_LANES (PARTS<float> * hn::MaxLanes(Tag<float>()))

#endif
