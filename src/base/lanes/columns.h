/* Two more lane operations, which transpose as they load. They work on
 * `real`. Column j is the vector whose lane i is p[i * stride + j], and
 * j runs from 0 to n - 1, where n is a multiple of 4.
 *
 *     copy_columns(n, p, stride, to, to_stride)
 *         store(to + j * to_stride, column j)
 *     mul_add_columns(n, p, stride, rows, x, x_stride, sums)
 *         *sums[r] = mul_add(column j, x[r * x_stride + j], *sums[r])      for each r < rows <= 8
 *
 * A stride that is a power of two puts a whole column in one set of the cache, which cannot hold
 * it. So neither operation has all the registers of a vector work on one column at a time.
 */
#ifndef SBI_BASE_LANES_COLUMNS_H
#define SBI_BASE_LANES_COLUMNS_H

#include "src/base/lanes/real.h"

#if !defined(__cplusplus) || defined(__ARM_FEATURE_SVE)

SBI_INLINE void copy_columns(size_t n, const real *p, ptrdiff_t stride, real *to, size_t to_stride)
{
    for (size_t i = 0; i < LANES; i++)
        for (size_t j = 0; j < n; j++)
            to[j * to_stride + i] = (p + j)[(ptrdiff_t)i * stride];
}

SBI_INLINE void mul_add_columns(size_t n, const real *p, ptrdiff_t stride, size_t rows,
                                const real *x, ptrdiff_t x_stride, vreal *const *sums)
{
    for (size_t j = 0; j < n; j++) {
        real column[MAX_LANES];
        copy_columns(1, p + j, stride, column, 0);
        UNROLL(8)
        for (size_t r = 0; r < rows; r++)
            *sums[r] = mul_add(load(column), (x + j)[(ptrdiff_t)r * x_stride], *sums[r]);
    }
}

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

/* Four columns of the rows that part I of a vector covers. */
template <class T, size_t I>
SBI_INLINE void load_part_columns(Index<I> /*unused*/, const T *p, ptrdiff_t stride,
                                  Register<T> (&columns)[4])
{
    const T *first = p + static_cast<ptrdiff_t>(I * part_lanes<T>()) * stride;
    /* Else the compiler keeps a pointer for each row, and most of them on the stack. */
    __asm__("" : "+r"(first));
    auto rows = [&](ptrdiff_t row, ptrdiff_t column) SBI_LAMBDA {
        constexpr ptrdiff_t ROWS_PER_BLOCK = 16 / sizeof(T);
        return load_blocks(Tag<T>(), first + row * stride + column, ROWS_PER_BLOCK * stride);
    };
    if constexpr (sizeof(T) == 8) {
        interleave<double>(rows(0, 0), rows(1, 0), &columns[0], &columns[1]);
        interleave<double>(rows(0, 2), rows(1, 2), &columns[2], &columns[3]);
    } else {
        Register<T> top_left, top_right, bottom_left, bottom_right;
        interleave<float>(rows(0, 0), rows(1, 0), &top_left, &top_right);
        interleave<float>(rows(2, 0), rows(3, 0), &bottom_left, &bottom_right);
        interleave<double>(top_left, bottom_left, &columns[0], &columns[1]);
        interleave<double>(top_right, bottom_right, &columns[2], &columns[3]);
    }
}

template <class T>
SBI_INLINE void copy_columns(size_t n, const T *p, ptrdiff_t stride, T *to, size_t to_stride)
{
    for_each_part<T>([&](auto i) SBI_LAMBDA {
        UNROLL(4)
        for (size_t j = 0; j < n; j += 4) {
            Register<T> columns[4];
            load_part_columns(i, p + j, stride, columns);
            UNROLL(4)
            for (size_t c = 0; c < 4; c++)
                hn::StoreU(columns[c], Tag<T>(), to + (j + c) * to_stride + i * part_lanes<T>());
        }
    });
}

template <class T>
SBI_INLINE void mul_add_columns(size_t n, const T *p, ptrdiff_t stride, size_t rows, const T *x,
                                ptrdiff_t x_stride, Vector<T> *const *sums)
{
    auto four_steps = [&](auto i, size_t j) SBI_LAMBDA {
        Register<T> columns[4];
        load_part_columns(i, p + j, stride, columns);
        UNROLL(4)
        for (size_t c = 0; c < 4; c++) {
            UNROLL(8)
            for (size_t r = 0; r < 8; r++) {
                if (r >= rows)
                    continue;
                auto factor = hn::Set(Tag<T>(), (x + j + c)[static_cast<ptrdiff_t>(r) * x_stride]);
                sums[r]->parts[i] = hn::MulAdd(columns[c], factor, sums[r]->parts[i]);
            }
        }
    };

    /* Where they would crowd a set, each part runs this far behind the one before. */
    constexpr size_t LAG = 1024 / sizeof(T);
    if (stride % (2 * LAG) != 0) {
        for (size_t j = 0; j < n; j += 4)
            for_each_part<T>([&](auto i) SBI_LAMBDA { four_steps(i, j); });
        return;
    }
    for (size_t lead = 0; lead < n + (PARTS<T> - 1) * LAG; lead += 4) {
        for_each_part<T>([&](auto i) SBI_LAMBDA {
            if (lead - i * LAG < n)
                four_steps(i, lead - i * LAG);
        });
    }
}

} // namespace

#endif

#endif
