/* For callers that bring REGISTER_LANES numbers in one register: 2, or with AVX2 also 4 or 8.
 *
 * Eight floats are depth 1, and the others depth 0. There a vector of 64-bit lanes is one register.
 * One of 32-bit lanes is half a register, which the other half repeats; so `load` and `store` touch
 * MAX_LANES of those, twice LANES.
 *
 *     from_register<T>(r)  to_register<R>(v)     where r and R are the compiler's own vectors */
#ifndef SBI_BASE_LANES_SINGLE_H
#define SBI_BASE_LANES_SINGLE_H

#define LANES_DEPTH (REGISTER_LANES / 8)
#include "src/base/lanes/lanes.h"

namespace
{

template <class T, class R>
SBI_INLINE Vector<T> from_register(R r)
{
    using Lanes = hn::CappedTag<T, REGISTER_LANES>;
    T numbers[REGISTER_LANES];
    memcpy(numbers, &r, sizeof r);
    auto lanes = hn::LoadU(Lanes(), numbers);
    if constexpr (sizeof(T) == 8 || LANES_DEPTH == 1)
        return {{lanes}};
    else
        return {{hn::Combine(Tag<T>(), lanes, lanes)}};
}

template <class R, class T>
SBI_INLINE R to_register(Vector<T> v)
{
    T numbers[MAX_LANES];
    store(numbers, v);
    R r;
    memcpy(&r, numbers, sizeof r);
    return r;
}

} // namespace

#endif
