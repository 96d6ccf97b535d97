/* More lane operations, which transpose as they load. They work on
 * `real`. Column j is the vector whose lane i is p[i * stride + j], and
 * j runs from 0 to n - 1, where n is a multiple of 4.
 *
 *     copy_columns(n, p, stride, to, to_stride)
 *         store(to + j * to_stride, column j)
 *     mul_add_columns(n, p, stride, rows, x, x_stride, sums)
 *         *sums[r] = mul_add(column j, x[r * x_stride + j], *sums[r])      for each r < rows <= 8
 *
 * The general forms widen elements of a constant `type`: that of `real`, or for floats a half
 * type. Then n is a multiple of 8.
 *
 *     copy_columns_of(type, n, p, stride, to, to_stride)
 *     mul_add_columns_of(type, first, n, length, p, stride, rows, x, x_stride, sums)
 *         for j from `first` on. It fetches ahead along rows of this length, and then along the
 *         next LANES rows.
 *
 * A stride that is a power of two puts a whole column in one set of the cache, which cannot hold
 * it. So no operation has all the registers of a vector work on one column at a time.
 */
#ifndef SBI_BASE_LANES_COLUMNS_H
#define SBI_BASE_LANES_COLUMNS_H

#include "src/base/lanes/real.h"

#if !defined(__cplusplus)

SBI_INLINE void copy_columns(size_t n, const real *p, ptrdiff_t stride, real *to, size_t to_stride)
{
    for (size_t i = 0; i < LANES; i++)
        for (size_t j = 0; j < n; j++)
            to[j * to_stride + i] = (p + j)[(ptrdiff_t)i * stride];
}

SBI_INLINE void copy_columns_of(sb_type type, size_t n, const void *p, ptrdiff_t stride, real *to,
                                size_t to_stride)
{
    if (type == REAL_TYPE) {
        copy_columns(n, (const real *)p, stride, to, to_stride);
        return;
    }
#if REAL_BITS == 32
    for (size_t j = 0; j < n; j++) {
        uint16_t column[MAX_LANES];
        for (size_t i = 0; i < LANES; i++)
            column[i] = ((const uint16_t *)p + j)[(ptrdiff_t)i * stride];
        store(to + j * to_stride, load_as_f32(type, column, whole_span(0)));
    }
#endif
}

SBI_INLINE void mul_add_columns_of(sb_type type, size_t first, size_t n, size_t length,
                                   const void *p, ptrdiff_t stride, size_t rows, const real *x,
                                   ptrdiff_t x_stride, vreal *const *sums)
{
    (void)length;
    for (size_t j = first; j < first + n; j++) {
        real column[MAX_LANES];
        copy_columns_of(type, 1, (const char *)p + j * (size_t)sbi_element_size(type), stride,
                        column, 0);
        UNROLL(8)
        for (size_t r = 0; r < rows; r++)
            *sums[r] = mul_add(load(column), (x + j)[(ptrdiff_t)r * x_stride], *sums[r]);
    }
}

#elif HWY_TARGET == HWY_SVE

#include "src/base/lanes/columns_sve.h"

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

/* Of 64-bit lanes. */
SBI_INLINE Register<uint16_t> evens_then_odds(Register<uint16_t> r)
{
#if HWY_TARGET == HWY_AVX2 && LANES_DEPTH > 0
    return {_mm256_permute4x64_epi64(r.raw, _MM_SHUFFLE(3, 1, 2, 0))};
#else
    Tag<uint64_t> d;
    auto v = hn::BitCast(d, r);
    return hn::BitCast(Tag<uint16_t>(),
                       hn::ConcatLowerLower(d, hn::ConcatOdd(d, v, v), hn::ConcatEven(d, v, v)));
#endif
}

/* Eight columns of the rows that part I covers, widened. */
template <size_t I, class F>
SBI_INLINE void visit_half_columns(sb_type type, Index<I> /*unused*/, const uint16_t *p,
                                   ptrdiff_t stride, F use)
{
    constexpr size_t N = hn::MaxLanes(Tag<float>());
    const uint16_t *first = p + static_cast<ptrdiff_t>(I * N) * stride;
    __asm__("" : "+r"(first));
    Register<uint16_t> a[4], b[4];
    UNROLL(4)
    for (ptrdiff_t r = 0; r < 4; r++)
        a[r] = load_blocks(Tag<uint16_t>(), first + r * stride, 4 * stride);

    if (type == SB_BF16) { /* two neighbours move as one word, and a shift and a mask part them */
        Tag<uint32_t> words;
        interleave<uint32_t>(a[0], a[1], &b[0], &b[1]);
        interleave<uint32_t>(a[2], a[3], &b[2], &b[3]);
        interleave<uint64_t>(b[0], b[2], &a[0], &a[1]);
        interleave<uint64_t>(b[1], b[3], &a[2], &a[3]);
        UNROLL(4)
        for (size_t c = 0; c < 4; c++) {
            auto pair = hn::BitCast(words, a[c]);
            use(2 * c, hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(pair)));
            use(2 * c + 1, hn::BitCast(Tag<float>(), hn::And(pair, hn::Set(words, 0xffff0000))));
        }
        return;
    }
    interleave<uint16_t>(a[0], a[1], &b[0], &b[1]);
    interleave<uint16_t>(a[2], a[3], &b[2], &b[3]);
    interleave<uint32_t>(b[0], b[2], &a[0], &a[1]);
    interleave<uint32_t>(b[1], b[3], &a[2], &a[3]);
    uint16_t columns[8 * N] SBI_ALIGNED;
    UNROLL(4)
    for (size_t c = 0; c < 4; c++)
        hn::Store(evens_then_odds(a[c]), Tag<uint16_t>(), columns + 2 * c * N);
    __asm__("" : "+m"(columns)); /* x86 widens faster from memory than from a register */
    UNROLL(8)
    for (size_t c = 0; c < 8; c++) {
        auto patterns = hn::Load(hn::Half<Tag<uint16_t>>(), columns + c * N);
        hn::Rebind<hwy::float16_t, Tag<float>> halves;
        use(c, hn::PromoteTo(Tag<float>(), hn::BitCast(halves, patterns)));
    }
}

SBI_INLINE size_t columns_at_once(sb_type type)
{
    return sbi_element_size(type) == 2 ? 8 : 4;
}

/* Calls use(c, part I of column at + c), in order. */
template <class T, size_t I, class F>
SBI_INLINE void visit_columns(sb_type type, Index<I> i, const void *p, size_t at, ptrdiff_t stride,
                              F use)
{
    if (sbi_element_size(type) != 2) {
        Register<T> columns[4];
        load_part_columns(i, static_cast<const T *>(p) + at, stride, columns);
        UNROLL(4)
        for (size_t c = 0; c < 4; c++)
            use(c, columns[c]);
    } else if constexpr (sizeof(T) == 4) {
        visit_half_columns(type, i, static_cast<const uint16_t *>(p) + at, stride, use);
    }
}

template <class T>
SBI_INLINE void copy_columns_of(sb_type type, size_t n, const void *p, ptrdiff_t stride, T *to,
                                size_t to_stride)
{
    for_each_part<T>([&](auto i) SBI_LAMBDA {
        UNROLL(4)
        for (size_t j = 0; j < n; j += columns_at_once(type))
            visit_columns<T>(type, i, p, j, stride, [&](size_t c, Register<T> column) SBI_LAMBDA {
                hn::StoreU(column, Tag<T>(), to + (j + c) * to_stride + i * part_lanes<T>());
            });
    });
}

template <class T>
SBI_INLINE void copy_columns(size_t n, const T *p, ptrdiff_t stride, T *to, size_t to_stride)
{
    copy_columns_of(REAL_TYPE, n, p, stride, to, to_stride);
}

/* The CPU does not follow so many short runs by itself. A visit takes a quarter of a line from each
 * row, so it fetches for a quarter of them. All but `part` count bytes. */
template <class T>
SBI_INLINE void fetch_rows(bool halves, uintptr_t p, size_t part, size_t pitch, size_t at,
                           size_t length)
{
    constexpr size_t AHEAD = 256, ROWS = hn::MaxLanes(Tag<T>());
    uintptr_t line = p + (part * ROWS + at / 16 % 4) * pitch + at + AHEAD;
    line += at + AHEAD < length ? 0 : LANES * pitch - length;
    /* Halves leave memory the time to deliver the next rows too, which is quickest as one run. */
    uintptr_t next = p + LANES * (pitch + at) + part * ROWS * 16;
    UNROLL(4)
    for (size_t row = 0; row < ROWS; row += 4) {
        __builtin_prefetch(reinterpret_cast<const void *>(line + row * pitch));
        if (halves && pitch == length)
            __builtin_prefetch(reinterpret_cast<const void *>(next + row * 16), 0, 2);
    }
}

template <class T>
SBI_INLINE void mul_add_columns_of(sb_type type, size_t first, size_t n, size_t length,
                                   const void *p, ptrdiff_t stride, size_t rows, const T *x,
                                   ptrdiff_t x_stride, Vector<T> *const *sums)
{
    const auto size = static_cast<size_t>(sbi_element_size(type));
    const size_t pitch = static_cast<size_t>(stride) * size, steps = columns_at_once(type);
    auto advance = [&](auto i, size_t j) SBI_LAMBDA {
        fetch_rows<T>(size == 2, reinterpret_cast<uintptr_t>(p), i, pitch, j * size, length * size);
        visit_columns<T>(type, i, p, j, stride, [&](size_t c, auto column) SBI_LAMBDA {
            UNROLL(8)
            for (size_t r = 0; r < 8; r++) {
                if (r >= rows)
                    continue;
                auto factor = hn::Set(Tag<T>(), (x + j + c)[static_cast<ptrdiff_t>(r) * x_stride]);
                sums[r]->parts[i] = hn::MulAdd(column, factor, sums[r]->parts[i]);
            }
        });
    };

    /* Where they would crowd a set, each part runs this far behind the one before. */
    const size_t lag = 1024 / size;
    if (pitch % (LANES > 16 ? 2048 : 4096) != 0) {
        for (size_t j = first; j < first + n; j += steps)
            for_each_part<T>([&](auto i) SBI_LAMBDA { advance(i, j); });
        return;
    }
    for (size_t lead = 0; lead < n + (PARTS<T> - 1) * lag; lead += steps) {
        for_each_part<T>([&](auto i) SBI_LAMBDA {
            if (lead - i * lag < n)
                advance(i, first + lead - i * lag);
        });
    }
}

} // namespace

#endif

SBI_INLINE void mul_add_columns(size_t n, const real *p, ptrdiff_t stride, size_t rows,
                                const real *x, ptrdiff_t x_stride, vreal *const *sums)
{
    mul_add_columns_of(REAL_TYPE, 0, n, SIZE_MAX / sizeof(real), p, stride, rows, x, x_stride,
                       sums);
}

#endif
