/* Operations across the lanes of a vf64, each giving a double:
 *
 *     first_lane(v)
 *     least_lane(v)     no lane may be NaN
 *     lane_total(v)     a tree of additions, at most six deep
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
template <size_t FIRST, size_t COUNT, class F>
SBI_INLINE Register<double> fold_parts(vf64 v, F join)
{
    if constexpr (COUNT == 1)
        return part<double>(v, Index<FIRST>());
    else
        return join(fold_parts<FIRST, COUNT / 2>(v, join),
                    fold_parts<FIRST + COUNT / 2, COUNT / 2>(v, join));
}

SBI_INLINE double first_lane(vf64 v)
{
    return hn::GetLane(part<double>(v, Index<0>()));
}

SBI_INLINE double least_lane(vf64 v)
{
    auto join = [](auto a, auto b) SBI_LAMBDA { return hn::Min(a, b); };
    return hn::GetLane(hn::MinOfLanes(Tag<double>(), fold_parts<0, PARTS<double>>(v, join)));
}

SBI_INLINE double lane_total(vf64 v)
{
    auto join = [](auto a, auto b) SBI_LAMBDA { return hn::Add(a, b); };
    return hn::GetLane(hn::SumOfLanes(Tag<double>(), fold_parts<0, PARTS<double>>(v, join)));
}

} // namespace

#else

#define first_lane(v) (v)
#define least_lane(v) (v)
#define lane_total(v) (v)

#endif

#endif
