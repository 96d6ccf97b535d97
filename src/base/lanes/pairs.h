/* One more lane operation, for tables whose rows hold two doubles:
 *
 *     gather_pair(table, row, &second)     returns table[2 * row], and stores table[2 * row + 1]
 *
 * On x86 one 16-byte load a lane and a transposition are quicker than two gathers. */
#ifndef SBI_BASE_LANES_PAIRS_H
#define SBI_BASE_LANES_PAIRS_H

#include "src/base/lanes/lanes.h"

#if defined(__cplusplus) && defined(__x86_64__)

namespace
{

/* The rows at offsets[0], offsets[2], ..., one in each 16-byte block. */
template <class D>
SBI_INLINE hn::Vec<D> load_alternate_rows(D d, const double *table, const uint64_t *offsets)
{
    if constexpr (hn::MaxLanes(D()) == 2) {
        return hn::LoadU(d, table + offsets[0]);
    } else {
        hn::Half<D> half;
        return hn::Combine(d, load_alternate_rows(half, table, offsets + hn::Lanes(half)),
                           load_alternate_rows(half, table, offsets));
    }
}

SBI_INLINE vf64 gather_pair(const double *table, vu64 row, vf64 *second)
{
    uint64_t offsets[MAX_LANES] SBI_ALIGNED;
    store(offsets, add(row, row));
#if HWY_TARGET == HWY_AVX3
    /* Else the compiler takes the offsets out by shuffles, which crowd the port of the inserts. */
    __asm__("" : "+m"(offsets));
#endif
    return build<double>([&](auto i) SBI_LAMBDA {
        Tag<double> d;
        auto even = load_alternate_rows(d, table, offsets + i * hn::Lanes(d));
        auto odd = load_alternate_rows(d, table, offsets + i * hn::Lanes(d) + 1);
        second->parts[i] = hn::InterleaveUpper(d, even, odd);
        return hn::InterleaveLower(d, even, odd);
    });
}

} // namespace

#else

SBI_INLINE vf64 gather_pair(const double *table, vu64 row, vf64 *second)
{
    *second = gather(table + 1, add(row, row));
    return gather(table, add(row, row));
}

#endif

#endif
