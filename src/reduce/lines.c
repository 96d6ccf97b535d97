#include "src/reduce/lines.h"

enum { STAGE_BYTES = 8192, STAGED_WIDTH = 64 /* of columns */ };
_Static_assert(SBI_SHORTEST_ROW * sizeof(float) * STAGED_WIDTH <= STAGE_BYTES,
               "a short line of floats must fit in one block");

static bool is_readable(const sbi_view *x, bool by_columns)
{
    return x->data == NULL || (by_columns ? x->row : x->column) == 1;
}

static bool suits_columns(const sbi_lines *lines)
{
    size_t along = sbi_magnitude(lines->x.column) + sbi_magnitude(lines->y.column);
    size_t across = sbi_magnitude(lines->x.row) + sbi_magnitude(lines->y.row);
    if (lines->width < SBI_FEWEST_COLUMNS)
        return false;
    if (sbi_are_short_columns(lines))
        return true;
    return across < along && !(is_readable(&lines->x, false) && is_readable(&lines->y, false));
}

/* Where the blocks of x are to be read. Lines that repeat one element need one copy of it. */
SBI_INLINE sbi_view place_of(const sbi_view *x, bool by_columns, char *buffer)
{
    if (is_readable(x, by_columns))
        return *x;
    return by_columns ? sbi_view_of(buffer, x->type, 1, x->column == 0 ? 0 : STAGED_WIDTH)
                      : sbi_view_of(buffer, x->type, 0, 1);
}

SBI_INLINE void fetch(const sbi_lines *block, sbi_view *to, const sbi_view *x, bool by_columns,
                      size_t i, size_t j)
{
    if (is_readable(x, by_columns))
        to->data = sbi_at(*x, j, i);
    else if (!by_columns)
        sbi_copy_run(x->size, block->n, to->data, 1, sbi_at(*x, j, i), x->column);
    else
        for (size_t k = 0; k < (x->column == 0 ? 1 : block->n); k++)
            sbi_copy_run(x->size, block->width, sbi_at(*to, 0, k), 1, sbi_at(*x, j, i + k), x->row);
}

SBI_INLINE void visit_blocks(const sbi_lines *lines, bool by_columns, sbi_visitor *visit,
                             void *context)
{
    bool direct = is_readable(&lines->x, by_columns) && is_readable(&lines->y, by_columns);
    size_t length = by_columns ? SBI_COLUMN_BLOCK : SBI_ROW_BLOCK;
    size_t width = by_columns ? lines->width : 1;
    if (!direct) {
        width = by_columns ? STAGED_WIDTH : 1;
        length = STAGE_BYTES / width / (size_t)lines->x.size;
    }

    /* All lines advance together, so that interleaved ones share what is in the cache. */
    char buffers[2][STAGE_BYTES] SBI_ALIGNED;
    sbi_lines block = {0, 0, place_of(&lines->x, by_columns, buffers[0]),
                       place_of(&lines->y, by_columns, buffers[1])};
    for (size_t i = 0; i < lines->n; i += length) {
        block.n = sbi_least(length, lines->n - i);
        for (size_t j = 0; j < lines->width; j += width) {
            block.width = sbi_least(width, lines->width - j);
            fetch(&block, &block.x, &lines->x, by_columns, i, j);
            fetch(&block, &block.y, &lines->y, by_columns, i, j);
            visit(context, &block, i, j);
        }
    }
}

void sbi_visit_blocks(const sbi_lines *lines, sbi_visitor *row, sbi_visitor *columns, void *context)
{
    if (columns != NULL && suits_columns(lines))
        visit_blocks(lines, true, columns, context);
    else
        visit_blocks(lines, false, row, context);
}
