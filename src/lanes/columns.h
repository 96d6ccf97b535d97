/* One more lane operation, which transposes as it loads, for floats and doubles:
 *
 *     load_columns(p, stride, &c0, &c1, &c2, &c3)      lane i of cj becomes p[i * stride + j]
 */
#ifndef SBI_LANES_COLUMNS_H
#define SBI_LANES_COLUMNS_H

#include "src/lanes/lanes.h"

#ifndef __cplusplus

#define load_columns(p, stride, c0, c1, c2, c3)                                                    \
    ((void)(stride), *(c0) = (p)[0], *(c1) = (p)[1], *(c2) = (p)[2], *(c3) = (p)[3])

#elif HWY_TARGET == HWY_SVE

namespace
{

template <class T, class V>
SBI_INLINE void load_columns(const T *p, ptrdiff_t stride, V *c0, V *c1, V *c2, V *c3)
{
    T columns[4][MAX_LANES];
    for (size_t i = 0; i < LANES; i++)
        for (size_t j = 0; j < 4; j++)
            columns[j][i] = p[static_cast<ptrdiff_t>(i) * stride + j];
    *c0 = load(columns[0]);
    *c1 = load(columns[1]);
    *c2 = load(columns[2]);
    *c3 = load(columns[3]);
}

} // namespace

#else

namespace
{

/* A register whose 16-byte blocks come from p, p + step, ... The load ports do this part of the
 * transposition, which leaves only the quick shuffles within blocks. */
template <class D, class T>
SBI_INLINE hn::Vec<D> load_blocks(D d, const T *p, ptrdiff_t step)
{
    constexpr ptrdiff_t BLOCKS = hn::MaxLanes(D()) * sizeof(T) / 16;
    if constexpr (BLOCKS == 1) {
        return hn::LoadU(d, p);
    } else {
        hn::Half<D> half;
        return hn::Combine(d, load_blocks(half, p + BLOCKS / 2 * step, step),
                           load_blocks(half, p, step));
    }
}

/* Transposes 2 by 2 elements of type Unit in each block of two registers. */
template <class Unit, class R>
SBI_INLINE void interleave(R a, R b, R *lower, R *upper)
{
    Tag<Unit> units;
    hn::DFromV<R> d;
    *lower =
        hn::BitCast(d, hn::InterleaveLower(units, hn::BitCast(units, a), hn::BitCast(units, b)));
    *upper =
        hn::BitCast(d, hn::InterleaveUpper(units, hn::BitCast(units, a), hn::BitCast(units, b)));
}

template <class T>
SBI_INLINE void load_columns(const T *p, ptrdiff_t stride, Vector<T> *c0, Vector<T> *c1,
                             Vector<T> *c2, Vector<T> *c3)
{
    for_each_part<T>([&](auto i) SBI_LAMBDA {
        const T *first = p + static_cast<ptrdiff_t>(i * part_lanes<T>()) * stride;
        auto rows = [&](ptrdiff_t row, ptrdiff_t column) SBI_LAMBDA {
            constexpr ptrdiff_t ROWS_PER_BLOCK = 16 / sizeof(T);
            return load_blocks(Tag<T>(), first + row * stride + column, ROWS_PER_BLOCK * stride);
        };
        if constexpr (sizeof(T) == 8) {
            interleave<double>(rows(0, 0), rows(1, 0), &c0->parts[i], &c1->parts[i]);
            interleave<double>(rows(0, 2), rows(1, 2), &c2->parts[i], &c3->parts[i]);
        } else {
            Register<T> top_left, top_right, bottom_left, bottom_right;
            interleave<float>(rows(0, 0), rows(1, 0), &top_left, &top_right);
            interleave<float>(rows(2, 0), rows(3, 0), &bottom_left, &bottom_right);
            interleave<double>(top_left, bottom_left, &c0->parts[i], &c1->parts[i]);
            interleave<double>(top_right, bottom_right, &c2->parts[i], &c3->parts[i]);
        }
    });
}

} // namespace

#endif

#endif
