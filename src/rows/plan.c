#include "src/rows/plan.h"

#include "src/base/status.h"
#include "src/base/threads.h"
#include "src/rows/arguments.h"
#include "src/rows/workers.h"

enum {
    BLOCK_ELEMENTS = 4096,   /* in the rows that a thread takes, and stages, at once */
    THREAD_ELEMENTS = 32768, /* worth one more thread */
    INTERLEAVED_ROWS = 16,   /* strided rows are staged this many at once, to use whole lines */
    INTERLEAVED_LIMIT = 1 << 18
};

typedef struct {
    const sbi_row_call *call;
    size_t block_rows;
    size_t pitch; /* of staged rows, in elements */
    bool stages_x;
    bool stages_y;
} plan;

static size_t output_length(const sbi_row_call *call)
{
    return call->reduces ? 1 : call->n;
}

sb_status sbi_check_row_call(const sbi_row_call *call)
{
    size_t size = sb_type_size(call->x_layout.type);
    if (size == 0)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %d is not an sb_type", call->caller,
                        (int)call->x_layout.type);
    const sbi_array_argument arrays[] = {
        {"x",
         call->x,
         size,
         false,
         2,
         {call->rows, call->n},
         {call->x_layout.row_stride, call->x_layout.stride}},
        {"y",
         call->y,
         size,
         true,
         2,
         {call->rows, output_length(call)},
         {call->y_layout.row_stride, call->y_layout.stride}},
    };
    sb_status status = sbi_check_array_argument(call->caller, &arrays[0]);
    return status != SB_OK ? status : sbi_check_array_argument(call->caller, &arrays[1]);
}

static void run_block(const void *context, size_t block, void *scratch)
{
    const plan *p = context;
    const sbi_row_call *call = p->call;
    size_t first = block * p->block_rows;
    size_t rows = sbi_least(call->rows - first, p->block_rows);
    ptrdiff_t pitch_bytes = (ptrdiff_t)(p->pitch * sbi_dense_size(call->x_layout.type));
    char *staged = (char *)scratch + (call->needs_terms ? pitch_bytes : 0);

    /* Empty rows may have null pointers and any strides. */
    const char *x = staged;
    char *y = staged;
    if (call->n > 0)
        x = (const char *)call->x + sbi_row_offset(call->x_layout, first, 0);
    if (output_length(call) > 0)
        y = (char *)call->y + sbi_row_offset(call->y_layout, first, 0);

    if (p->stages_x)
        sbi_stage_in(rows, call->n, x, call->x_layout, staged, p->pitch);
    for (size_t i = 0; i < rows; i++) {
        char *row = p->stages_x || p->stages_y ? staged + (ptrdiff_t)i * pitch_bytes : NULL;
        call->dense_row(call, first + i,
                        p->stages_x ? row : x + sbi_row_offset(call->x_layout, i, 0),
                        p->stages_y ? row : y + sbi_row_offset(call->y_layout, i, 0), scratch);
    }
    if (p->stages_y)
        sbi_stage_out(rows, output_length(call), staged, p->pitch, y, call->y_layout);
}

sb_status sbi_run_row_call(const sbi_row_call *call)
{
    if (call->rows == 0)
        return SB_OK;
    size_t size = sbi_dense_size(call->x_layout.type);
    size_t pitch_bytes = sbi_whole_lines((call->n + 1) * size); /* never a power of two apart */
    plan p = {
        .call = call,
        .pitch = pitch_bytes / size,
        .stages_x = call->n == 0 || !sbi_rows_are_dense(call->x_layout),
        .stages_y = call->n == 0 || !sbi_rows_are_dense(call->y_layout),
    };
    p.block_rows = 1 + BLOCK_ELEMENTS / p.pitch;
    bool strided = call->x_layout.stride != 1 || call->y_layout.stride != 1;
    if (strided && p.block_rows < INTERLEAVED_ROWS && call->n <= INTERLEAVED_LIMIT)
        p.block_rows = INTERLEAVED_ROWS;
    p.block_rows = sbi_least(p.block_rows, call->rows);

    size_t scratch_rows = (p.stages_x || p.stages_y ? p.block_rows : 0) + call->needs_terms;
    size_t useful = call->rows * call->n / THREAD_ELEMENTS;
    const sbi_work work = {
        .items = sbi_pieces(call->rows, p.block_rows),
        .threads = useful > 1 ? sbi_least(sbi_thread_count(), useful) : 1,
        .scratch_bytes = scratch_rows * pitch_bytes,
        .run = run_block,
        .context = &p,
    };
    return sbi_run_work(call->caller, &work);
}
