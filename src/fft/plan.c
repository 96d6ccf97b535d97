/* Chooses how the lanes lie, and shares the lines of a batch among threads. */
#include "src/fft/plan.h"

SBI_VARIANT_TABLE(const sbi_fft_loops, sbi_fft_f32);
SBI_VARIANT_TABLE(const sbi_fft_loops, sbi_fft_f64);

enum {
    GRAIN = 8192,
    /* The most scratch for which the lanes run across a batch: about the first cache, or far more
     * where neighbouring lines share cache lines. */
    ACROSS_BYTES = 48 << 10,
    INTERLEAVED_BYTES = 16 << 20,
    PAGE = 4096
};

typedef struct {
    const sbi_fft_job *job;
    const sbi_fft_loops *loops;
    const sbi_fft_loops *alone; /* for one line at a time */
    size_t group, fewest;       /* the most lines that run at once, and the fewest worth it */
    size_t array_bytes;
} schedule;

static void run_lines(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const schedule *s = context;
    const sbi_fft_scratch scratch = {worker->scratch, s->array_bytes};
    size_t line = first, end = first + count;
    for (; s->group > 1 && line + s->fewest <= end; line += s->group)
        s->loops->across_batch(s->job, line, sbi_least(end - line, s->group), scratch);
    for (; line < end; line++)
        s->alone->along_line(s->job, line, scratch);
}

static bool is_interleaved(const sbi_fft_lines *x)
{
    return sbi_magnitude(x->view.plane) < sbi_magnitude(x->view.row);
}

/* Long arrays start in different sets of the cache. */
static size_t staggered(size_t bytes)
{
    return bytes < PAGE / 2 ? sbi_round_up(bytes, SBI_CACHE_LINE)
                            : sbi_round_up(bytes, PAGE) + PAGE / 4 + SBI_CACHE_LINE;
}

sb_status sbi_run_fft(sbi_call *call, const sbi_fft_job *job, size_t batch)
{
    const sb_fft_plan *plan = job->plan;
    const sbi_fft_loops *const *variants = plan->type == SB_F64 ? sbi_fft_f64 : sbi_fft_f32;
    const sbi_fft_loops *loops = variants[call->variant];
    size_t lanes = loops->lanes();
    bool turns = lanes == 1 || sbi_turning_pass(plan, lanes) > 0;
    size_t size = (size_t)sbi_element_size(plan->type), line_bytes = (plan->passes_n + 1) * size;
    size_t limit =
        is_interleaved(&job->x) || is_interleaved(&job->y) ? INTERLEAVED_BYTES : ACROSS_BYTES;
    size_t fewest = turns ? lanes : 2;
    size_t group = batch >= fewest && (!turns || line_bytes <= limit / 4 / lanes) ? lanes : 1;
    schedule s = {job,   loops,  turns ? loops : variants[sbi_one_lane_variant()],
                  group, fewest, staggered(group * line_bytes)};

    size_t work = batch * plan->passes_n;
    sbi_choose_threads(call, work, GRAIN);
    size_t own = 4 * s.array_bytes;
    (void)sbi_add_part(&own, 2 * plan->passes[0].radix * lanes, size); /* it comes first */
    sbi_small_scratch small;
    if (sbi_reserve(call, &small, sbi_pieces(batch, group), own, 0) == NULL)
        return SB_ERROR_MEMORY;
    sbi_share(call, batch, sbi_piece_size(call, work, batch, group), run_lines, &s);
    return SB_OK;
}
