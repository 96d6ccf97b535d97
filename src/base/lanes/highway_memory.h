/* The lane vocabulary over Highway: loads and stores. */
#ifndef SBI_BASE_LANES_HIGHWAY_MEMORY_H
#define SBI_BASE_LANES_HIGHWAY_MEMORY_H

#include "src/base/lanes/bundle.h"

namespace
{

template <class T>
SBI_INLINE auto load(const T *p)
{
    return build<T>([&](auto i)
                        SBI_LAMBDA { return hn::LoadU(Tag<T>(), p + i * part_lanes<T>()); });
}

template <class T, class V>
SBI_INLINE void store(T *p, V v)
{
    for_each_part<T>(
        [&](auto i) SBI_LAMBDA { hn::StoreU(part<T>(v, i), Tag<T>(), p + i * part_lanes<T>()); });
}

/* One partly filled register. Masked access may fault past the end of a page on NEON, and on AVX2
 * under qemu, so those go lane by lane. */
template <class T>
SBI_INLINE Register<T> load_register_start(const T *p, size_t n, Register<T> fill)
{
    Tag<T> d;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_SVE
    return hn::IfThenElse(hn::FirstN(d, n), hn::MaskedLoad(hn::FirstN(d, n), d, p), fill);
#else
    Tag<Bits<T>> bits;
    for (size_t j = 0; j < n; j++) {
        T value;
        memcpy(&value, p + j, sizeof value);
        auto lane = hn::Eq(hn::Iota(bits, 0), hn::Set(bits, static_cast<Bits<T>>(j)));
        fill = hn::IfThenElse(hn::RebindMask(d, lane), hn::Set(d, value), fill);
    }
    return fill;
#endif
}

template <class T>
SBI_INLINE void store_register_start(T *p, size_t n, Register<T> r)
{
    Tag<T> d;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_SVE
    hn::BlendedStore(r, hn::FirstN(d, n), d, p);
#else
    T lanes[hn::MaxLanes(Tag<T>())] SBI_ALIGNED;
    hn::Store(r, d, lanes);
    size_t done = 0;
    HWY_UNROLL(4)
    for (size_t piece = SBI_COUNT(lanes) / 2; piece > 0; piece /= 2) {
        if (n & piece) {
            memcpy(p + done, lanes + done, piece * sizeof(T));
            done += piece;
        }
    }
#endif
}

template <class T, class F>
SBI_INLINE auto load_first(const T *p, size_t n, F fill)
{
    return build<T>([&](auto i) SBI_LAMBDA {
        size_t start = i * part_lanes<T>();
        if (n >= start + part_lanes<T>())
            return hn::LoadU(Tag<T>(), p + start);
        if (n <= start)
            return part<T>(fill, i);
        return load_register_start(p + start, n - start, part<T>(fill, i));
    });
}

template <class T, class V>
SBI_INLINE void store_first(T *p, size_t n, V v)
{
    for_each_part<T>([&](auto i) SBI_LAMBDA {
        size_t start = i * part_lanes<T>();
        if (n >= start + part_lanes<T>())
            hn::StoreU(part<T>(v, i), Tag<T>(), p + start);
        else if (n > start)
            store_register_start(p + start, n - start, part<T>(v, i));
    });
}

/* Loads elements of a narrower type, and converts them to lanes of type T. */
template <class T, class Narrow>
SBI_INLINE auto load_promoted(const Narrow *p)
{
    return build<T>([&](auto i) SBI_LAMBDA {
        return hn::PromoteTo(Tag<T>(),
                             hn::LoadU(hn::Rebind<Narrow, Tag<T>>(), p + i * part_lanes<T>()));
    });
}

SBI_INLINE vf64 load_widened(const float *p)
{
    return load_promoted<double>(p);
}

SBI_INLINE vu32 load_u16(const uint16_t *p)
{
    return load_promoted<uint32_t>(p);
}

SBI_INLINE void store_u16(uint16_t *p, vu32 v)
{
#if HWY_TARGET == HWY_AVX2 && LANES_DEPTH >= 2
    /* One pack and one permute serve two registers. */
    HWY_UNROLL(2)
    for (size_t i = 0; i < LANES_DEPTH; i += 2) {
        __m256i packed = _mm256_packus_epi32(v.parts[i].raw, v.parts[i + 1].raw);
        _mm256_storeu_si256(reinterpret_cast<__m256i *>(p + 8 * i),
                            _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0)));
    }
#else
    hn::Rebind<uint16_t, Tag<uint32_t>> d;
    for_each_part<uint32_t>([&](auto i) SBI_LAMBDA {
        hn::StoreU(hn::DemoteTo(d, as_signed(part<uint32_t>(v, i))), d, p + i * hn::Lanes(d));
    });
#endif
}

SBI_INLINE vf32 load_f16(const uint16_t *p)
{
    hn::Rebind<uint16_t, Tag<float>> bits;
    hn::Rebind<hwy::float16_t, Tag<float>> halves;
    return build<float>([&](auto i) SBI_LAMBDA {
        auto patterns = hn::LoadU(bits, p + i * hn::Lanes(bits));
        return hn::PromoteTo(Tag<float>(), hn::BitCast(halves, patterns));
    });
}

SBI_INLINE void store_f16(uint16_t *p, vf32 v)
{
    hn::Rebind<uint16_t, Tag<float>> bits;
    hn::Rebind<hwy::float16_t, Tag<float>> halves;
    for_each_part<float>([&](auto i) SBI_LAMBDA {
        auto patterns = hn::BitCast(bits, hn::DemoteTo(halves, part<float>(v, i)));
        hn::StoreU(patterns, bits, p + i * hn::Lanes(bits));
    });
}

template <class T, class I>
SBI_INLINE auto gather(const T *table, I index)
{
    return build<T>([&](auto i) SBI_LAMBDA {
        return hn::GatherIndex(Tag<T>(), table, as_signed(part<Bits<T>>(index, i)));
    });
}

} // namespace

#endif
