/* Compiled once for each target, as VECTOR_LOOP. Eight chains hide the latency of an addition. */
#include "peers.h"

#include <hwy/highway.h>

namespace hn = hwy::HWY_NAMESPACE;

template <bool DOT, class T>
static T eight_chains(size_t n, const T *x, const T *y)
{
    const hn::ScalableTag<T> d;
    hn::Vec<decltype(d)> sums[8];
    for (auto &sum : sums)
        sum = hn::Zero(d);
    for (size_t i = 0; i < n;) {
#pragma GCC unroll 8
        for (auto &sum : sums) {
            auto v = hn::LoadU(d, x + i);
            sum = DOT ? hn::MulAdd(v, hn::LoadU(d, y + i), sum) : hn::Add(v, sum);
            i += hn::Lanes(d);
        }
    }
    auto total = hn::Zero(d);
    for (auto sum : sums)
        total = hn::Add(total, sum);
    return hn::GetLane(hn::SumOfLanes(d, total));
}

template <class T>
static T typed(size_t n, const void *x, const void *y)
{
    auto *loop = y == nullptr ? eight_chains<false, T> : eight_chains<true, T>;
    return loop(n, static_cast<const T *>(x), static_cast<const T *>(y));
}

double VECTOR_LOOP(sb_type type, size_t n, const void *x, const void *y)
{
    return type == SB_F32 ? typed<float>(n, x, y) : typed<double>(n, x, y);
}
