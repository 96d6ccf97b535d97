/* Cuts an (outer, n, inner) view into tiles of neighbouring lines, and shares them among threads.
 */
#include "src/reduce/plan.h"
#include "src/base/threads.h"

/* One of the two axes that results run along; strides are in bytes. */
typedef struct {
    size_t size;
    ptrdiff_t x;
    ptrdiff_t y;
    ptrdiff_t result;
} axis;

/* A sheet is all the lines at one index of the other axis. */
typedef struct {
    sb_reduction operation;
    sbi_goal goal;
    sbi_lines sheet;
    sbi_results results;
    axis sheets;
    size_t tile_width;
    size_t tiles_per_sheet;
    size_t tiles_per_task;
} plan;

/* A stride that is never taken may be anything, so it must not be scaled. */
static axis axis_of(const sb_reduce_args *args, size_t index, size_t size)
{
    bool indices = args->operation == SB_ARGMIN || args->operation == SB_ARGMAX;
    ptrdiff_t input = size > 1 && args->n > 0 ? sbi_element_size(args->type) : 0;
    ptrdiff_t output = indices ? (ptrdiff_t)sizeof(int64_t) : sbi_element_size(args->result_type);
    bool written = size > 1 && (index != 1 || args->operation == SB_CUMSUM);
    return (axis){size, args->x_strides[index] * input,
                  args->operation == SB_DOT ? args->y_strides[index] * input : 0,
                  written ? args->result_strides[index] * output : 0};
}

static bool follows(ptrdiff_t outer, ptrdiff_t inner, size_t inner_size)
{
    return (size_t)outer == (size_t)inner * inner_size;
}

/* Whether tiles should run along a rather than b: where lines lie closest, unless that leaves tiles
 * of a few short lines. */
static bool tiles_better(axis a, axis b, size_t n)
{
    enum { FEW_LINES = 8, FEW_ELEMENTS = 256 };
    size_t fewest = sbi_least(a.size, b.size);
    if (fewest == 1 || (fewest < FEW_LINES && n * fewest < FEW_ELEMENTS))
        return a.size > b.size;
    return sbi_magnitude(a.x) + sbi_magnitude(a.y) < sbi_magnitude(b.x) + sbi_magnitude(b.y);
}

static void reduce_tiles(void *context, size_t task)
{
    const plan *p = context;
    size_t first = task * p->tiles_per_task;
    size_t end = sbi_least(first + p->tiles_per_task, p->sheets.size * p->tiles_per_sheet);
    for (size_t t = first; t < end; t++) {
        ptrdiff_t sheet = (ptrdiff_t)(t / p->tiles_per_sheet);
        size_t j = t % p->tiles_per_sheet * p->tile_width;
        sbi_lines lines = sbi_block(&p->sheet, 0, p->sheet.n, j, p->tile_width);
        if (lines.x.at != NULL)
            lines.x.at += sheet * p->sheets.x;
        if (lines.y.at != NULL)
            lines.y.at += sheet * p->sheets.y;
        sbi_results results = p->results;
        results.at += sheet * p->sheets.result + (ptrdiff_t)j * results.across;

        if (p->operation == SB_CUMSUM)
            sbi_scan_tile(&lines, &results);
        else if (p->operation >= SB_MIN)
            sbi_extreme_tile(p->operation, &lines, &results);
        else
            sbi_sum_tile(&p->goal, &lines, &results);
    }
}

static void run(plan *p)
{
    size_t tasks = sbi_tasks_for(p->sheets.size * p->sheet.width * p->sheet.n);
    bool scan = p->operation == SB_CUMSUM;
    p->tile_width = SBI_TILE;
    /* Where lines lie apart, narrower tiles cost nothing and share better. */
    if (sbi_magnitude(p->sheet.x.across) > sbi_magnitude(p->sheet.x.along))
        p->tile_width = sbi_least(p->tile_width, (p->sheets.size * p->sheet.width - 1) / tasks + 1);
    p->tiles_per_sheet = (p->sheet.width - 1) / p->tile_width + 1;
    size_t tiles = p->sheets.size * p->tiles_per_sheet;

    /* With too few tiles to go round, each shares out stretches of its lines instead. */
    if (tasks == 1 || (tiles < tasks && !scan)) {
        p->tiles_per_task = tiles;
        reduce_tiles(p, 0);
    } else {
        p->tiles_per_task = (tiles - 1) / tasks + 1;
        sbi_parallel((tiles - 1) / p->tiles_per_task + 1, reduce_tiles, p);
    }
}

void sbi_reduce_view(const sb_reduce_args *args)
{
    axis outer = axis_of(args, 0, args->outer);
    axis along = axis_of(args, 1, args->n);
    axis across = axis_of(args, 2, args->inner);
    if (follows(outer.x, across.x, across.size) && follows(outer.y, across.y, across.size) &&
        follows(outer.result, across.result, across.size)) {
        across.size *= outer.size;
        outer.size = 1;
    } else if (tiles_better(outer, across, args->n)) {
        axis inner = across;
        across = outer;
        outer = inner;
    }

    const char *y = args->operation == SB_DOT ? args->y : NULL;
    plan p = {
        .operation = args->operation,
        .sheet = {args->type,
                  args->n,
                  across.size,
                  {args->x, along.x, across.x},
                  {y, along.y, across.y}},
        .results = {args->result_type, args->result, along.result, across.result},
        .sheets = outer,
    };
    if (args->operation < SB_MIN) {
        p.goal = sbi_goal_of(args->operation, (int)args->result_type, args->n, args->correction);
        /* Order does not matter to a sum, and forwards needs no copy. */
        if (along.x < 0 && along.y <= 0) {
            p.sheet = sbi_block(&p.sheet, args->n - 1, 1, 0, across.size);
            p.sheet.n = args->n;
            p.sheet.x.along = -along.x;
            p.sheet.y.along = -along.y;
        }
    }
    run(&p);
}
