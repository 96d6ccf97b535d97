/* One more lane operation, for a vf32 or a vf64 without NaN:
 *
 *     greatest_lane(v)     which of two zeros it gives differs by target
 */
#ifndef SBI_BASE_LANES_GREATEST_H
#define SBI_BASE_LANES_GREATEST_H

#include "src/base/lanes/lanes.h"

#ifdef __cplusplus

namespace
{

template <class V>
SBI_INLINE Lane<V> greatest_lane(V v)
{
    using T = Lane<V>;
    auto folded = part<T>(v, Index<0>());
    for_each_part<T>([&](auto i) SBI_LAMBDA {
        if constexpr (decltype(i)::value > 0)
            folded = hn::Max(folded, part<T>(v, i));
    });
    return hn::GetLane(hn::MaxOfLanes(Tag<T>(), folded));
}

} // namespace

#else

#define greatest_lane(v) (v)

#endif

#endif
