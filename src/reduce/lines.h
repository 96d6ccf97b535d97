/* Lines: the runs of elements that each give one result, and their cutting into blocks. */
#ifndef SBI_REDUCE_LINES_H
#define SBI_REDUCE_LINES_H

#include "src/frame/view.h"

/* `width` lines of n elements: each is a row of x, and of y unless that is absent. */
typedef struct {
    size_t n;
    size_t width;
    sbi_view x;
    sbi_view y;
} sbi_lines;

/* At most n elements from i on, of at most `width` lines from j on. */
SBI_INLINE sbi_lines sbi_block(const sbi_lines *lines, size_t i, size_t n, size_t j, size_t width)
{
    sbi_lines block = {sbi_least(n, lines->n - i), sbi_least(width, lines->width - j),
                       sbi_from(lines->x, j, i), sbi_from(lines->y, j, i)};
    return block;
}

/* y may be null. */
SBI_INLINE sbi_lines sbi_one_line(sb_type type, size_t n, const void *x, ptrdiff_t x_stride,
                                  const void *y, ptrdiff_t y_stride)
{
    sbi_lines line = {n, 1, sbi_view_of(x, type, 0, x_stride),
                      sbi_view_of(y, type, 0, y ? y_stride : 0)};
    return line;
}

enum {
    SBI_FEWEST_COLUMNS = 4, /* fewer leave too many lanes idle */
    SBI_SHORTEST_ROW = 24   /* shorter ones are quicker to transpose than to add across lanes */
};

/* Such lines are visited as columns, whatever their strides. */
static inline bool sbi_are_short_columns(const sbi_lines *lines)
{
    return lines->width >= SBI_FEWEST_COLUMNS && lines->n < SBI_SHORTEST_ROW;
}

/* Receives a block that starts at element i of line j. */
typedef void sbi_visitor(void *context, const sbi_lines *block, size_t i, size_t j);

/* The longest line in a block, by its layout. */
enum { SBI_ROW_BLOCK = 8192, SBI_COLUMN_BLOCK = 256 };

/* Covers the lines with blocks that vector loops can read: a `row` is one contiguous line, and
 * `columns`, which may be null, are adjacent lines. Elements are staged where the strides give
 * neither. Each line is visited from its start to its end. */
SBI_EXTERN void sbi_visit_blocks(const sbi_lines *lines, sbi_visitor *row, sbi_visitor *columns,
                                 void *context);

#endif
