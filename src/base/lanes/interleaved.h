/* Three more lane operations, for complex numbers. They work on `real`, and i runs over the lanes.
 *
 *     split_pairs(p, re, im)     re[i] = p[2 * i], im[i] = p[2 * i + 1]
 *     join_pairs(re, im, p)      the reverse
 *     load_reversed(p)           the vector whose lane i is p[LANES - 1 - i]
 */
#ifndef SBI_BASE_LANES_INTERLEAVED_H
#define SBI_BASE_LANES_INTERLEAVED_H

#include "src/base/lanes/real.h"

#ifdef __cplusplus

SBI_INLINE void split_pairs(const real *p, real *re, real *im)
{
    for_each_part<real>([&](auto i) SBI_LAMBDA {
        size_t at = i * part_lanes<real>();
        Register<real> first, second;
        hn::LoadInterleaved2(Tag<real>(), p + 2 * at, first, second);
        hn::StoreU(first, Tag<real>(), re + at);
        hn::StoreU(second, Tag<real>(), im + at);
    });
}

SBI_INLINE void join_pairs(const real *re, const real *im, real *p)
{
    for_each_part<real>([&](auto i) SBI_LAMBDA {
        size_t at = i * part_lanes<real>();
        Tag<real> d;
        hn::StoreInterleaved2(hn::LoadU(d, re + at), hn::LoadU(d, im + at), d, p + 2 * at);
    });
}

SBI_INLINE vreal load_reversed(const real *p)
{
    return build<real>([&](auto i) SBI_LAMBDA {
        Tag<real> d;
        return hn::Reverse(d, hn::LoadU(d, p + LANES - (i + 1) * part_lanes<real>()));
    });
}

#else

SBI_INLINE void split_pairs(const real *p, real *re, real *im)
{
    *re = p[0];
    *im = p[1];
}

SBI_INLINE void join_pairs(const real *re, const real *im, real *p)
{
    p[0] = *re;
    p[1] = *im;
}

#define load_reversed(p) load(p)

#endif

#endif
