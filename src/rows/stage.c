/* Strided matrices move in tiles, so that a cache line is fetched once when rows are interleaved.
 */
#include "src/rows/stage.h"

#include <string.h>

#include "samebits.h"

enum { TILE = 64 };

SBI_INLINE void copy_each(size_t n, ptrdiff_t size, void *to, ptrdiff_t to_stride, const void *from,
                          ptrdiff_t from_stride)
{
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)n; i++)
        memcpy((char *)to + i * to_stride * size, (const char *)from + i * from_stride * size,
               (size_t)size);
}

/* A run is part of one row: any length if it is contiguous, and else at most TILE. */
static void read_run(size_t n, const void *x, sbi_row_layout layout, void *dense)
{
    if (layout.type == SB_F64) {
        copy_each(n, sizeof(double), dense, 1, x, layout.stride);
    } else if (layout.type == SB_F32 && layout.stride == 1) {
        memcpy(dense, x, n * sizeof(float));
    } else if (layout.type == SB_F32) {
        copy_each(n, sizeof(float), dense, 1, x, layout.stride);
    } else {
        uint16_t halves[TILE];
        if (layout.stride != 1) {
            copy_each(n, sizeof *halves, halves, 1, x, layout.stride);
            x = halves;
        }
        (layout.type == SB_F16 ? sb_f16_to_f32 : sb_bf16_to_f32)(n, x, dense);
    }
}

static void write_run(size_t n, const void *dense, void *y, sbi_row_layout layout)
{
    if (layout.type == SB_F64) {
        copy_each(n, sizeof(double), y, layout.stride, dense, 1);
    } else if (layout.type == SB_F32 && layout.stride == 1) {
        memcpy(y, dense, n * sizeof(float));
    } else if (layout.type == SB_F32) {
        copy_each(n, sizeof(float), y, layout.stride, dense, 1);
    } else {
        uint16_t halves[TILE];
        (layout.type == SB_F16 ? sb_f32_to_f16 : sb_f32_to_bf16)(n, dense,
                                                                 layout.stride == 1 ? y : halves);
        if (layout.stride != 1)
            copy_each(n, sizeof *halves, y, layout.stride, halves, 1);
    }
}

void sbi_stage_in(size_t rows, size_t n, const void *x, sbi_row_layout layout, void *dense,
                  size_t pitch)
{
    size_t run = layout.stride == 1 ? n : TILE;
    for (size_t j = 0; j < n; j += run)
        for (size_t i = 0; i < rows; i++)
            read_run(n - j < run ? n - j : run, (const char *)x + sbi_row_offset(layout, i, j),
                     layout, (char *)dense + (i * pitch + j) * sbi_dense_size(layout.type));
}

void sbi_stage_out(size_t rows, size_t n, const void *dense, size_t pitch, void *y,
                   sbi_row_layout layout)
{
    size_t run = layout.stride == 1 ? n : TILE;
    for (size_t j = 0; j < n; j += run)
        for (size_t i = 0; i < rows; i++)
            write_run(n - j < run ? n - j : run,
                      (const char *)dense + (i * pitch + j) * sbi_dense_size(layout.type),
                      (char *)y + sbi_row_offset(layout, i, j), layout);
}
