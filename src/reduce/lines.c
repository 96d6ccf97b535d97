#include "src/reduce/lines.h"

#include <math.h>

#include "src/base/formats.h"
#include "src/base/threads.h"

enum {
    STAGE_BYTES = 8192,
    STAGED_WIDTH = 64,  /* of copied columns */
    FEWEST_COLUMNS = 4, /* fewer leave too many lanes idle */
    SHORTEST_ROW = 24,  /* shorter ones are quicker to transpose than to add across lanes */
    TASK_ELEMENTS = 1 << 16,
    TASKS_PER_THREAD = 4
};

typedef struct {
    char x[STAGE_BYTES] SBI_ALIGNED;
    char y[STAGE_BYTES];
} stage;

SBI_INLINE void gather_sized(size_t size, size_t n, const char *from, ptrdiff_t stride, char *to)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++)
        memcpy(to + i * size, from + (ptrdiff_t)i * stride, size);
}

static void gather(ptrdiff_t size, size_t n, const char *from, ptrdiff_t stride, char *to)
{
    if (size == 2)
        gather_sized(2, n, from, stride, to);
    else if (size == 4)
        gather_sized(4, n, from, stride, to);
    else
        gather_sized(8, n, from, stride, to);
}

static bool is_row(const sbi_operand *operand, ptrdiff_t size)
{
    return operand->at == NULL || operand->along == size;
}

static bool is_columns(const sbi_operand *operand, ptrdiff_t size)
{
    return operand->at == NULL || operand->across == size;
}

static void make_row(const sbi_lines *block, sbi_operand *operand, char *buffer)
{
    ptrdiff_t size = sbi_element_size(block->type);
    if (is_row(operand, size))
        return;
    gather(size, block->n, operand->at, operand->along, buffer);
    *operand = (sbi_operand){buffer, size, 0};
}

static void make_columns(const sbi_lines *block, sbi_operand *operand, char *buffer)
{
    ptrdiff_t size = sbi_element_size(block->type);
    if (is_columns(operand, size))
        return;
    /* Lines that repeat one element, as in a broadcast, need one copy of it. */
    ptrdiff_t along = operand->along == 0 ? 0 : STAGED_WIDTH * size;
    for (size_t i = 0; i < (along == 0 ? 1 : block->n); i++)
        gather(size, block->width, sbi_operand_from(*operand, i, 0).at, operand->across,
               buffer + (ptrdiff_t)i * along);
    *operand = (sbi_operand){buffer, along, size};
}

static bool suits_columns(const sbi_lines *lines)
{
    size_t along = sbi_magnitude(lines->x.along) + sbi_magnitude(lines->y.along);
    size_t across = sbi_magnitude(lines->x.across) + sbi_magnitude(lines->y.across);
    ptrdiff_t size = sbi_element_size(lines->type);
    if (lines->width < FEWEST_COLUMNS)
        return false;
    if (lines->n < SHORTEST_ROW)
        return true;
    return across < along && !(is_row(&lines->x, size) && is_row(&lines->y, size));
}

void sbi_visit_blocks(const sbi_lines *lines, sbi_visitor *row, sbi_visitor *columns, void *context)
{
    ptrdiff_t size = sbi_element_size(lines->type);
    bool by_columns = columns != NULL && suits_columns(lines);
    size_t staged = STAGE_BYTES / (size_t)size;
    size_t length = staged;
    size_t width = 1;
    if (by_columns) {
        bool direct = is_columns(&lines->x, size) && is_columns(&lines->y, size);
        length = direct ? SBI_COLUMN_BLOCK : staged / STAGED_WIDTH;
        width = direct ? lines->width : STAGED_WIDTH;
    } else if (is_row(&lines->x, size) && is_row(&lines->y, size)) {
        length = SBI_ROW_BLOCK;
    }

    /* All lines advance together, so that interleaved ones share what is in the cache. */
    stage buffers;
    for (size_t i = 0; i < lines->n; i += length) {
        for (size_t j = 0; j < lines->width; j += width) {
            sbi_lines block = sbi_block(lines, i, length, j, width);
            (by_columns ? make_columns : make_row)(&block, &block.x, buffers.x);
            (by_columns ? make_columns : make_row)(&block, &block.y, buffers.y);
            (by_columns ? columns : row)(context, &block, i, j);
        }
    }
}

size_t sbi_tasks_for(size_t elements)
{
    if (elements < 2 * (size_t)TASK_ELEMENTS)
        return 1;
    size_t threads = sbi_thread_count();
    return threads == 1 ? 1 : sbi_least(threads * TASKS_PER_THREAD, elements / TASK_ELEMENTS);
}

typedef struct {
    const sbi_lines *lines;
    size_t length;
    sbi_visitor *visit;
    void *context;
} stretches;

static void visit_stretch(void *context, size_t index)
{
    const stretches *job = context;
    size_t start = index * job->length;
    sbi_lines stretch = sbi_block(job->lines, start, job->length, 0, job->lines->width);
    job->visit(job->context, &stretch, start, 0);
}

void sbi_visit_stretches(const sbi_lines *lines, sbi_visitor *visit, void *context)
{
    size_t tasks = sbi_tasks_for(lines->n * lines->width);
    if (tasks == 1) {
        visit(context, lines, 0, 0);
        return;
    }
    size_t length = ((lines->n - 1) / (tasks * SBI_COLUMN_BLOCK) + 1) * SBI_COLUMN_BLOCK;
    stretches job = {lines, length, visit, context};
    sbi_parallel((lines->n - 1) / length + 1, visit_stretch, &job);
}

SBI_INLINE void store_typed(size_t n, const double *values, sb_type type, char *to,
                            ptrdiff_t stride)
{
    for (size_t i = 0; i < n; i++) {
        char *at = to + (ptrdiff_t)i * stride;
        if (type == SB_F64) {
            memcpy(at, &values[i], sizeof(double));
        } else if (type == SB_F32) {
            float value = (float)values[i];
            memcpy(at, &value, sizeof value);
        } else {
            uint16_t half = (type == SB_F16 ? sbi_round_to_f16 : sbi_round_to_bf16)(values[i]);
            memcpy(at, &half, sizeof half);
        }
    }
}

void sbi_store_results(size_t n, const double *values, sb_type type, char *to, ptrdiff_t stride)
{
    if (type == SB_F64 && stride == sizeof(double))
        memcpy(to, values, n * sizeof(double));
    else if (type == SB_F64)
        store_typed(n, values, SB_F64, to, stride);
    else if (type == SB_F32 && stride == sizeof(float))
        store_typed(n, values, SB_F32, to, sizeof(float));
    else if (type == SB_F32)
        store_typed(n, values, SB_F32, to, stride);
    else
        store_typed(n, values, type, to, stride);
}
