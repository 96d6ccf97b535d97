/* The lane vocabulary over Highway: between 32-bit and 64-bit lanes. Parts 2i and 2i + 1 of a wide
 * vector hold the lanes of part i of a narrow one. */
#ifndef SBI_BASE_LANES_HIGHWAY_CONVERT_H
#define SBI_BASE_LANES_HIGHWAY_CONVERT_H

#include "src/base/lanes/bundle.h"

namespace
{

/* The lanes of a 32-bit vector that go to part I of a 64-bit one, converted to To. */
template <class To, class R, size_t I>
SBI_INLINE Register<To> promote_half(R r, Index<I> /*unused*/)
{
    hn::Half<hn::DFromV<R>> half;
    if constexpr (I % 2 == 0)
        return hn::PromoteTo(Tag<To>(), hn::LowerHalf(half, r));
    else
        return hn::PromoteTo(Tag<To>(), hn::UpperHalf(half, r));
}

/* Builds a vector of 32-bit lanes, each part from two parts of a wide one. */
template <class To, class V, class F>
SBI_INLINE auto from_pairs(V wide, F merge)
{
    return build<To>([&](auto i) SBI_LAMBDA {
        constexpr size_t I = decltype(i)::value;
        constexpr size_t NEXT = DEPTH == 0 ? 0 : 2 * I + 1;
        return merge(part<Lane<V>>(wide, Index<2 * I>()), part<Lane<V>>(wide, Index<NEXT>()));
    });
}

template <class T, class V, size_t I>
SBI_INLINE Register<T> narrow_source(V v, Index<I> /*unused*/)
{
    return part<T>(v, Index<I / 2>());
}

SBI_INLINE Register<uint32_t> as_words(Register<uint64_t> r)
{
    return hn::BitCast(Tag<uint32_t>(), r);
}

SBI_INLINE vf64 widen(vf32 v)
{
    return build<double>(
        [&](auto i) SBI_LAMBDA { return promote_half<double>(narrow_source<float>(v, i), i); });
}

SBI_INLINE vf32 narrow(vf64 v)
{
    return from_pairs<float>(v, [](auto low, auto high) SBI_LAMBDA {
        hn::Half<Tag<float>> half;
        return hn::Combine(Tag<float>(), hn::DemoteTo(half, high), hn::DemoteTo(half, low));
    });
}

SBI_INLINE vf32 signed_to_f32(vu32 v)
{
    return build<float>([&](auto i) SBI_LAMBDA {
        return hn::ConvertTo(Tag<float>(), as_signed(part<uint32_t>(v, i)));
    });
}

SBI_INLINE vf64 signed_to_f64(vu32 v)
{
    return build<double>([&](auto i) SBI_LAMBDA {
        return promote_half<double>(as_signed(narrow_source<uint32_t>(v, i)), i);
    });
}

SBI_INLINE vu32 low_words(vu64 v)
{
    return from_pairs<uint32_t>(v, [](auto low, auto high) SBI_LAMBDA {
        return hn::ConcatEven(Tag<uint32_t>(), as_words(high), as_words(low));
    });
}

SBI_INLINE vu32 high_words(vu64 v)
{
    return from_pairs<uint32_t>(v, [](auto low, auto high) SBI_LAMBDA {
        return hn::ConcatOdd(Tag<uint32_t>(), as_words(high), as_words(low));
    });
}

SBI_INLINE vu32 low_words_unordered(vu64 v)
{
#if HWY_TARGET == HWY_AVX2 && LANES_DEPTH > 0
    /* Saves the permute across the two halves of the register. */
    return from_pairs<uint32_t>(v, [](auto low, auto high) SBI_LAMBDA {
        __m256 words = _mm256_shuffle_ps(_mm256_castsi256_ps(low.raw),
                                         _mm256_castsi256_ps(high.raw), _MM_SHUFFLE(2, 0, 2, 0));
        return Register<uint32_t>{_mm256_castps_si256(words)};
    });
#else
    return low_words(v);
#endif
}

SBI_INLINE vu64 zero_extend(vu32 v)
{
    return build<uint64_t>([&](auto i) SBI_LAMBDA {
        return promote_half<uint64_t>(narrow_source<uint32_t>(v, i), i);
    });
}

template <class High, class Low>
SBI_INLINE vu64 join_words(High high, Low low)
{
    return bit_or(shift_left(zero_extend(splat(high)), 32), zero_extend(splat(low)));
}

#if HWY_TARGET == HWY_SVE

SBI_INLINE m64 widen_mask(m32 m)
{
    return m;
}

SBI_INLINE m32 narrow_mask(m64 m)
{
    return m;
}

#else

SBI_INLINE m64 widen_mask(m32 m)
{
    vu32 ones = keep(m, ~UINT32_C(0));
    return build_mask<int64_t>([&](auto i) SBI_LAMBDA {
        return hn::MaskFromVec(
            promote_half<int64_t>(as_signed(narrow_source<uint32_t>(ones, i)), i));
    });
}

SBI_INLINE m32 narrow_mask(m64 m)
{
    vu32 ones = low_words(keep(m, ~UINT64_C(0)));
    return build_mask<uint32_t>(
        [&](auto i) SBI_LAMBDA { return hn::MaskFromVec(part<uint32_t>(ones, i)); });
}

#endif

} // namespace

#endif
