/* Operations across the lanes of a vf32 or a vf64, each giving one number:
 *
 *     first_lane(v)
 *     least_lane(v)  greatest_lane(v)     no lane may be NaN; which of two zeros differs by target
 *     lane_total(v)                       a tree of additions, at most six deep
 *
 * The order of lane_total differs by target. Use it only where every order is exact, or under an
 * error bound that holds for every order. */
#ifndef SBI_BASE_LANES_ACROSS_H
#define SBI_BASE_LANES_ACROSS_H

#include "src/base/lanes/lanes.h"

#ifdef __cplusplus

namespace
{

/* Folds COUNT registers of v, from FIRST on, into one. */
template <size_t FIRST, size_t COUNT, class V, class F>
SBI_INLINE Register<Lane<V>> fold_parts(V v, F join)
{
    if constexpr (COUNT == 1)
        return part<Lane<V>>(v, Index<FIRST>());
    else
        return join(fold_parts<FIRST, COUNT / 2>(v, join),
                    fold_parts<FIRST + COUNT / 2, COUNT / 2>(v, join));
}

template <class V, class T = Lane<V>>
SBI_INLINE T first_lane(V v)
{
    return hn::GetLane(part<T>(v, Index<0>()));
}

template <class V, class T = Lane<V>>
SBI_INLINE T least_lane(V v)
{
    auto join = [](auto a, auto b) SBI_LAMBDA { return hn::Min(a, b); };
    return hn::GetLane(hn::MinOfLanes(Tag<T>(), fold_parts<0, PARTS<T>>(v, join)));
}

template <class V, class T = Lane<V>>
SBI_INLINE T greatest_lane(V v)
{
    auto join = [](auto a, auto b) SBI_LAMBDA { return hn::Max(a, b); };
    return hn::GetLane(hn::MaxOfLanes(Tag<T>(), fold_parts<0, PARTS<T>>(v, join)));
}

template <class V, class T = Lane<V>>
SBI_INLINE T lane_total(V v)
{
    auto join = [](auto a, auto b) SBI_LAMBDA { return hn::Add(a, b); };
    return hn::GetLane(hn::SumOfLanes(Tag<T>(), fold_parts<0, PARTS<T>>(v, join)));
}

} // namespace

#else

#define first_lane(v) (v)
#define least_lane(v) (v)
#define greatest_lane(v) (v)
#define lane_total(v) (v)

#endif

#endif
