/* One description for each way in which BLAS stores a matrix or a vector. */
#ifndef SBI_BLAS_MATRIX_H
#define SBI_BLAS_MATRIX_H

#include "src/frame/view.h"

/* More diagonals than any matrix has. */
#define SBI_ALL_DIAGONALS (PTRDIFF_MAX / 4)

/* Element (i, j) is stored if j - i lies from -below to above. It then starts so many reals into
 * the data: i * row + j * column, plus row_bend * i (i + 1) / 2, and the same for j. Only a packed
 * triangle bends, and a band is a matter of strides. */
typedef struct {
    char *data;
    ptrdiff_t row, column;
    ptrdiff_t below, above;
    signed char row_bend, column_bend;
    bool compact;     /* banded or packed, which only the plain loops take */
    bool mirrored;    /* an element that is not stored is (j, i), and else 0 */
    bool hermitian;   /* that one is conjugated, and the diagonal is real */
    bool conjugate;   /* the whole matrix is; it takes effect where a product ends */
    bool takes_alpha; /* a vector in an update of rank one: see outer.h */
} sbi_matrix;

typedef struct {
    size_t first, count;
} sbi_range;

static inline sbi_range sbi_range_of(size_t first, size_t count)
{
    sbi_range range = {first, count};
    return range;
}

static inline size_t sbi_end(sbi_range range)
{
    return range.first + range.count;
}

/* At most `count` of the range, from `first` on. */
static inline sbi_range sbi_within(sbi_range range, size_t first, size_t count)
{
    return sbi_range_of(first, sbi_least(count, sbi_end(range) - first));
}

static inline sbi_matrix sbi_flipped(sbi_matrix x)
{
    sbi_matrix y = {x.data,     x.column,  x.row,      x.above,     x.below,     x.column_bend,
                    x.row_bend, x.compact, x.mirrored, x.hermitian, x.conjugate, x.takes_alpha};
    return y;
}

static inline ptrdiff_t sbi_offset(const sbi_matrix *x, size_t row, size_t column)
{
    ptrdiff_t i = (ptrdiff_t)row;
    ptrdiff_t j = (ptrdiff_t)column;
    ptrdiff_t straight = i * x->row + j * x->column;
    if (!x->compact)
        return straight;
    return straight + (x->row_bend * i * (i + 1) + x->column_bend * j * (j + 1)) / 2;
}

/* Those of the columns that row i has on diagonals -below to above. */
static inline sbi_range sbi_on_diagonals(sbi_range columns, size_t i, ptrdiff_t below,
                                         ptrdiff_t above)
{
    size_t first = sbi_most(columns.first, i > (size_t)below ? i - (size_t)below : 0);
    size_t end = sbi_least(sbi_end(columns), i + (size_t)above + 1);
    return sbi_range_of(first, end > first ? end - first : 0);
}

/* Whether a block is all stored, as a strided array of just what it means. */
static inline bool sbi_is_plain(const sbi_matrix *x, sbi_range rows, sbi_range columns)
{
    ptrdiff_t slack = x->hermitian ? 0 : 1;
    return !x->compact && (ptrdiff_t)(sbi_end(rows) - columns.first) <= x->below + slack &&
           (ptrdiff_t)(sbi_end(columns) - rows.first) <= x->above + slack;
}

#endif
