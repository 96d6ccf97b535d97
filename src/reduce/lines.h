/* Lines: the runs of elements that each give one result, and ways to cut them up. */
#ifndef SBI_REDUCE_LINES_H
#define SBI_REDUCE_LINES_H

#include <stdbool.h>

#include "samebits/core.h"
#include "src/base/compiler.h"
#include "src/base/sizes.h"

/* Element i of line j is `i * along + j * across` bytes from `at`. */
typedef struct {
    const char *at;
    ptrdiff_t along;
    ptrdiff_t across;
} sbi_operand;

/* `width` lines of n elements. Without a second operand, y is all zeros. */
typedef struct {
    sb_type type;
    size_t n;
    size_t width;
    sbi_operand x;
    sbi_operand y;
} sbi_lines;

/* Where the results of some lines go; strides are in bytes. */
typedef struct {
    sb_type type;
    char *at;
    ptrdiff_t along;
    ptrdiff_t across;
} sbi_results;

static inline sbi_operand sbi_operand_from(sbi_operand operand, size_t i, size_t j)
{
    if (operand.at != NULL)
        operand.at += (ptrdiff_t)i * operand.along + (ptrdiff_t)j * operand.across;
    return operand;
}

/* At most n elements from i on, of at most `width` lines from j on. */
static inline sbi_lines sbi_block(const sbi_lines *lines, size_t i, size_t n, size_t j,
                                  size_t width)
{
    sbi_lines block = {lines->type, sbi_least(n, lines->n - i), sbi_least(width, lines->width - j),
                       sbi_operand_from(lines->x, i, j), sbi_operand_from(lines->y, i, j)};
    return block;
}

/* One line, with strides in elements. y may be null. */
static inline sbi_lines sbi_one_line(sb_type type, size_t n, const void *x, ptrdiff_t x_stride,
                                     const void *y, ptrdiff_t y_stride)
{
    ptrdiff_t size = n > 1 ? sbi_element_size(type) : 0;
    sbi_lines line = {
        type, n, 1, {(const char *)x, x_stride * size, 0}, {(const char *)y, y_stride * size, 0}};
    return line;
}

/* Receives a block that starts at element i of line j. */
typedef void sbi_visitor(void *context, const sbi_lines *block, size_t i, size_t j);

/* The longest line in a block, by its layout. */
enum { SBI_ROW_BLOCK = 8192, SBI_COLUMN_BLOCK = 256 };

/* Covers the lines with blocks that vector loops can read: a `row` is one contiguous line, and
 * `columns`, which may be null, are adjacent lines. Elements are copied where the strides give
 * neither. Each line is visited from its start to its end. */
SBI_EXTERN void sbi_visit_blocks(const sbi_lines *lines, sbi_visitor *row, sbi_visitor *columns,
                                 void *context);

/* Cuts long lines into stretches and visits them on several threads, or visits them whole. */
SBI_EXTERN void sbi_visit_stretches(const sbi_lines *lines, sbi_visitor *visit, void *context);

/* How many tasks this many elements are worth. */
SBI_EXTERN size_t sbi_tasks_for(size_t elements);

/* Stores values that are already rounded to the type, `stride` bytes apart. */
SBI_EXTERN void sbi_store_results(size_t n, const double *values, sb_type type, char *to,
                                  ptrdiff_t stride);

#endif
