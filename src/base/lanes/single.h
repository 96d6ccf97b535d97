/* Depth 0, for callers that bring one register of numbers. Only AVX2 and NEON have it.
 *
 * A vector of 64-bit lanes is one register. One of 32-bit lanes is half a register, which the other
 * half repeats; so `load` and `store` touch MAX_LANES of those, twice LANES.
 *
 *     load_twice(p)  store_lower(p, v)     touch half a register */
#ifndef SBI_BASE_LANES_SINGLE_H
#define SBI_BASE_LANES_SINGLE_H

#define LANES_DEPTH 0
#include "src/base/lanes/lanes.h"

namespace
{

template <class T>
SBI_INLINE Vector<T> load_twice(const T *p)
{
    auto half = hn::LoadU(hn::Half<Tag<T>>(), p);
    return {{hn::Combine(Tag<T>(), half, half)}};
}

template <class T>
SBI_INLINE void store_lower(T *p, Vector<T> v)
{
    hn::Half<Tag<T>> half;
    hn::StoreU(hn::LowerHalf(half, v.parts[0]), half, p);
}

} // namespace

#endif
