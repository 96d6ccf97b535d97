/* Cuts an (outer, n, inner) view into tiles of neighbouring lines, and shares them among threads.
 */
#include "src/reduce/plan.h"

/* One of the two axes that results run along, with its stride in each array. */
typedef struct {
    size_t size;
    ptrdiff_t x, y, result;
} axis;

/* Tiles run along one of those axes. Each index of the other is a plane. */
typedef struct {
    sb_reduction operation;
    sbi_goal goal;
    sbi_lines lines;
    sbi_view results;
    size_t tile_width;
    size_t tiles_per_plane;
} plan;

/* A stride that is never taken may be anything, so it becomes 0. */
SBI_INLINE axis axis_of(const sb_reduce_args *args, size_t index, size_t size)
{
    bool read = size > 1 && args->n > 0;
    bool written = size > 1 && (index != 1 || args->operation == SB_CUMSUM);
    return (axis){size, read ? args->x_strides[index] : 0,
                  read && args->operation == SB_DOT ? args->y_strides[index] : 0,
                  written ? args->result_strides[index] : 0};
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

static void reduce_tiles(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const plan *p = context;
    for (size_t t = first; t < first + count; t++) {
        size_t plane = t / p->tiles_per_plane;
        size_t j = t % p->tiles_per_plane * p->tile_width;
        const sbi_lines lines = {p->lines.n, sbi_least(p->tile_width, p->lines.width - j),
                                 sbi_from(sbi_matrix_of(p->lines.x, 0, plane), j, 0),
                                 sbi_from(sbi_matrix_of(p->lines.y, 0, plane), j, 0)};
        const sbi_view results = sbi_from(sbi_matrix_of(p->results, 0, plane), j, 0);
        if (p->operation == SB_CUMSUM)
            sbi_scan_tile(worker->variant, &lines, &results);
        else if (p->operation >= SB_MIN)
            sbi_extreme_tile(worker, p->operation, &lines, &results);
        else
            sbi_sum_tile(worker, &p->goal, &lines, &results);
    }
}

static void run(sbi_call *call, plan *p, size_t planes)
{
    size_t lines = planes * p->lines.width, work = lines * p->lines.n;
    sbi_choose_threads(call, work, SBI_REDUCE_GRAIN);
    p->tile_width = SBI_TILE;
    /* Where lines lie apart, narrower tiles cost nothing and share better. */
    if (sbi_magnitude(p->lines.x.row) > sbi_magnitude(p->lines.x.column))
        p->tile_width = sbi_least(SBI_TILE, sbi_piece_size(call, work, lines, 1));
    /* A tile of short sums would be over before it repaid its start. */
    else if (p->operation < SB_MIN && p->results.row == 1 &&
             sbi_is_short_sum(&p->goal, &p->lines, &p->results))
        p->tile_width = sbi_least(8 * SBI_TILE, sbi_piece_size(call, work, lines, SBI_TILE));
    p->tiles_per_plane = sbi_pieces(p->lines.width, p->tile_width);
    size_t tiles = planes * p->tiles_per_plane;

    /* With too few tiles to go round, each shares out its length instead, which a scan cannot. */
    bool too_few = tiles < sbi_piece_count(call, work) && p->operation != SB_CUMSUM;
    sbi_share(call, tiles, too_few ? tiles : sbi_piece_size(call, work, tiles, 1), reduce_tiles, p);
}

void sbi_reduce_lines(sbi_call *call, const sb_reduce_args *args)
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

    const void *y = args->operation == SB_DOT ? args->y : NULL;
    plan p;
    p.operation = args->operation;
    p.lines =
        (sbi_lines){args->n, across.size,
                    sbi_stacked(sbi_view_of(args->x, args->type, across.x, along.x), 0, outer.x),
                    sbi_stacked(sbi_view_of(y, args->type, across.y, along.y), 0, outer.y)};
    p.results =
        sbi_stacked(sbi_view_of(args->result, sbi_result_type(args), across.result, along.result),
                    0, outer.result);
    if (args->operation < SB_MIN) {
        p.goal = sbi_goal_of(args->operation, (int)args->result_type, args->n, args->correction);
        /* Order does not matter to a sum, and forwards needs no copy. */
        if (along.x < 0 && along.y <= 0) {
            p.lines.x.data = sbi_at(p.lines.x, 0, args->n - 1);
            p.lines.y.data = sbi_at(p.lines.y, 0, args->n - 1);
            p.lines.x.column = -along.x;
            p.lines.y.column = -along.y;
        }
    }
    run(call, &p, outer.size);
}
