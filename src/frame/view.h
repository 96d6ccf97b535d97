/* The strided view through which every family sees its arrays, and staging: copying between a view
 * and the dense rows that loops take. */
#ifndef SBI_FRAME_VIEW_H
#define SBI_FRAME_VIEW_H

#include <stdbool.h>

#include "src/base/compiler.h"
#include "src/base/sizes.h"

/* Element (b, p, i, j) is at data[b * batch + p * plane + i * row + j * column]. A view has no
 * shape, since a call's arrays share their counts. An absent array has null data and no strides. */
typedef struct {
    char *data;
    sb_type type; /* unless the elements are integers */
    int size;     /* of an element, in bytes */
    ptrdiff_t batch, plane, row, column;
} sbi_view;

static inline sbi_view sbi_view_of(const void *data, sb_type type, ptrdiff_t row, ptrdiff_t column)
{
    sbi_view x = {(char *)data, type, (int)sbi_element_size(type), 0, 0, row, column};
    return x;
}

static inline sbi_view sbi_integers_at(const void *data, int size, ptrdiff_t row, ptrdiff_t column)
{
    sbi_view x = {(char *)data, SB_F64, size, 0, 0, row, column};
    return x;
}

static inline sbi_view sbi_stacked(sbi_view matrix, ptrdiff_t batch, ptrdiff_t plane)
{
    matrix.batch = batch;
    matrix.plane = plane;
    return matrix;
}

/* Unsigned, since an empty array may have null data and any strides. */
static inline char *sbi_at(sbi_view x, size_t row, size_t column)
{
    size_t elements = row * (size_t)x.row + column * (size_t)x.column;
    return (char *)((uintptr_t)x.data + elements * (size_t)x.size);
}

/* The part of x that starts at this row and column. */
static inline sbi_view sbi_from(sbi_view x, size_t row, size_t column)
{
    x.data = sbi_at(x, row, column);
    return x;
}

/* One matrix of x. */
static inline sbi_view sbi_matrix_of(sbi_view x, size_t batch, size_t plane)
{
    x.data = sbi_at(sbi_integers_at(x.data, x.size, x.batch, x.plane), batch, plane);
    return sbi_stacked(x, 0, 0);
}

static inline sbi_view sbi_transposed(sbi_view x)
{
    sbi_view y = {x.data, x.type, x.size, x.batch, x.plane, x.column, x.row};
    return y;
}

/* Whether a loop over this type can take each row where it is. */
static inline bool sbi_is_dense(sbi_view x, sb_type type)
{
    return x.type == type && x.column == 1;
}

/* Copies n elements of 2, 4 or 8 bytes. */
SBI_EXTERN void sbi_copy_run(int size, size_t n, void *to, ptrdiff_t to_stride, const void *from,
                             ptrdiff_t from_stride);

SBI_EXTERN void sbi_stage_tiles(size_t variant, size_t rows, size_t n, const sbi_view *to,
                                const sbi_view *from);

/* Copies rows of n elements, rounding once if the types differ. Needs the guard. */
SBI_INLINE void sbi_stage(size_t variant, size_t rows, size_t n, sbi_view to, sbi_view from)
{
    if (rows == 1 && to.type == from.type) {
        sbi_copy_run(to.size, n, to.data, to.column, from.data, from.column);
    } else {
        const sbi_view views[] = {to, from};
        sbi_stage_tiles(variant, rows, n, &views[0], &views[1]);
    }
}

/* The first n elements of x as a dense row of this type: where they are, or else in the buffer. */
SBI_INLINE const void *sbi_dense_row(size_t variant, size_t n, sbi_view x, sb_type type,
                                     void *buffer)
{
    if (x.data == NULL || sbi_is_dense(x, type))
        return x.data;
    sbi_stage(variant, 1, n, sbi_view_of(buffer, type, 0, 1), x);
    return buffer;
}

#endif
