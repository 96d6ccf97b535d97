#include "src/frame/view.h"

#include "src/base/formats.h"
#include "src/base/target.h"
#include "src/frame/conversions.h"

#define DECLARE_CONVERSION(from, to) SBI_VARIANT_TABLE(sbi_loop, sbi_##from##_to_##to);
#define LIST_CONVERSION(from, to) [SBI_TYPE_##from][SBI_TYPE_##to] = sbi_##from##_to_##to,
SBI_CONVERSIONS(DECLARE_CONVERSION)
static sbi_loop *const *const CONVERSIONS[SB_F64 + 1][SB_F64 + 1] = {
    SBI_CONVERSIONS(LIST_CONVERSION)};

/* Strided rows move this many columns at a time, so that where they are interleaved, a cache line
 * is fetched once. */
enum { TILE = 64 };

SBI_INLINE void copy_each(ptrdiff_t size, size_t n, char *to, ptrdiff_t to_stride, const char *from,
                          ptrdiff_t from_stride)
{
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)n; i++)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, (size_t)size);
}

/* A constant size makes each copy one move, and a constant stride spares an addition. */
SBI_INLINE void copy_sized(ptrdiff_t size, size_t n, char *to, ptrdiff_t to_stride,
                           const char *from, ptrdiff_t from_stride)
{
    if (to_stride == 1)
        copy_each(size, n, to, 1, from, from_stride);
    else if (from_stride == 1)
        copy_each(size, n, to, to_stride, from, 1);
    else
        copy_each(size, n, to, to_stride, from, from_stride);
}

SBI_INLINE void copy_run(int size, size_t n, void *to, ptrdiff_t to_stride, const void *from,
                         ptrdiff_t from_stride)
{
    if (to_stride == 1 && from_stride == 1 && n > 0)
        memcpy(to, from, n * (size_t)size);
    else if (size == 2)
        copy_sized(2, n, to, to_stride, from, from_stride);
    else if (size == 4)
        copy_sized(4, n, to, to_stride, from, from_stride);
    else
        copy_sized(8, n, to, to_stride, from, from_stride);
}

void sbi_copy_run(int size, size_t n, void *to, ptrdiff_t to_stride, const void *from,
                  ptrdiff_t from_stride)
{
    copy_run(size, n, to, to_stride, from, from_stride);
}

/* n is at most TILE, unless both are contiguous. */
SBI_INLINE void stage_run(size_t variant, size_t n, sbi_view to, sbi_view from)
{
    if (to.type == from.type) {
        copy_run(to.size, n, to.data, to.column, from.data, from.column);
        return;
    }
    double buffers[2][TILE] SBI_ALIGNED;
    if (from.column != 1)
        sbi_copy_run(from.size, n, buffers[0], 1, from.data, from.column);
    CONVERSIONS[from.type][to.type][variant](n, from.column == 1 ? from.data : (char *)buffers[0],
                                             NULL, to.column == 1 ? to.data : (char *)buffers[1]);
    if (to.column != 1)
        sbi_copy_run(to.size, n, to.data, to.column, buffers[1], 1);
}

void sbi_stage_tiles(size_t variant, size_t rows, size_t n, const sbi_view *to,
                     const sbi_view *from)
{
    size_t run = to->column == 1 && from->column == 1 ? n : TILE;
    const sbi_view *strided = to->column != 1 ? to : from;
    size_t ahead = run == TILE && strided->row == 1 && rows > 1 ? TILE / rows : 0;
    for (size_t j = 0; j < n; j += run) {
        for (size_t i = 0; i < rows; i++) {
            /* Else the first row of a tile would wait for every line, and the others for none. */
            for (size_t k = j + TILE + i * ahead; k < j + TILE + (i + 1) * ahead; k++)
                __builtin_prefetch(sbi_at(*strided, rows - 1, k));
            stage_run(variant, sbi_least(n - j, run), sbi_from(*to, i, j), sbi_from(*from, i, j));
        }
    }
}
