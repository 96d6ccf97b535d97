/* Shares blocks of rows among threads, and stages those that are not dense. */
#include "src/rows/plan.h"

#include "src/rows/loops.h"

SBI_VARIANT_TABLE(const sbi_softmax_loops, sbi_softmax_f32);
SBI_VARIANT_TABLE(const sbi_softmax_loops, sbi_softmax_f64);
SBI_VARIANT_TABLE(sbi_norm_loop, sbi_norm_f32);

enum {
    BLOCK_ELEMENTS = 4096, /* in the rows that a thread takes, and stages, at once */
    GRAIN = 32768,
    INTERLEAVED_ROWS = 16, /* strided rows are staged this many at once, to use whole lines */
    INTERLEAVED_LIMIT = 1 << 18
};

/* A thread's scratch is a row of terms, if the recipe needs one, and then the staged rows. */
typedef struct {
    const sbi_rows *r;
    sb_type type; /* of dense rows */
    size_t pitch; /* of staged rows, in elements */
    size_t terms_bytes;
    bool stages_x, stages_y;
    sbi_norm_parameters norm;
    float *mean, *rstd;
} plan;

SBI_INLINE void run_row(const plan *p, const sbi_call *worker, size_t row, const void *x, void *y)
{
    const sbi_softmax_loops *loops =
        (p->type == SB_F64 ? sbi_softmax_f64 : sbi_softmax_f32)[worker->variant];
    float unwanted = 0;
    if (p->r->recipe == SBI_SOFTMAX)
        (void)loops->softmax(p->r->n, x, y);
    else if (p->r->recipe == SBI_LOG_SOFTMAX)
        loops->log_softmax(p->r->n, x, y, worker->scratch);
    else if (p->r->recipe == SBI_LOGSUMEXP)
        loops->logsumexp(p->r->n, x, y, worker->scratch);
    else
        sbi_norm_f32[worker->variant](&p->norm, p->r->n, x, y,
                                      p->mean != NULL ? p->mean + row : &unwanted,
                                      p->rstd != NULL ? p->rstd + row : &unwanted);
}

static void run_block(void *context, const sbi_call *worker, size_t first, size_t rows)
{
    const plan *p = context;
    const sbi_rows *r = p->r;
    sbi_view staged =
        sbi_view_of(worker->scratch + p->terms_bytes, p->type, (ptrdiff_t)p->pitch, 1);
    if (p->stages_x)
        sbi_stage(worker->variant, rows, r->n, staged, sbi_from(r->x, first, 0));
    for (size_t i = 0; i < rows; i++)
        run_row(p, worker, first + i,
                p->stages_x ? sbi_at(staged, i, 0) : sbi_at(r->x, first + i, 0),
                p->stages_y ? sbi_at(staged, i, 0) : sbi_at(r->y, first + i, 0));
    if (p->stages_y)
        sbi_stage(worker->variant, rows, sbi_output_length(r), sbi_from(r->y, first, 0), staged);
}

sb_status sbi_run_rows(sbi_call *call, const sbi_rows *r, const sb_norm_options *options)
{
    sb_type type = sbi_working_type(r->x.type);
    size_t size = (size_t)sbi_element_size(type);
    size_t pitch_bytes = sbi_round_up((r->n + 1) * size, SBI_CACHE_LINE); /* no power of two */
    plan p = {
        .r = r,
        .type = type,
        .pitch = pitch_bytes / size,
        .terms_bytes = r->recipe == SBI_LOG_SOFTMAX || r->recipe == SBI_LOGSUMEXP ? pitch_bytes : 0,
        .stages_x = r->n == 0 || !sbi_is_dense(r->x, type),
        .stages_y = r->n == 0 || !sbi_is_dense(r->y, type),
    };
    size_t block_rows = 1 + BLOCK_ELEMENTS / p.pitch;
    if ((r->x.column != 1 || r->y.column != 1) && r->n <= INTERLEAVED_LIMIT)
        block_rows = sbi_most(block_rows, INTERLEAVED_ROWS);
    size_t staged_rows = p.stages_x || p.stages_y ? sbi_least(block_rows, r->rows) : 0;
    bool widens = options != NULL && options->parameter_type != SB_F32 &&
                  (options->scale != NULL || options->shift != NULL);

    sbi_choose_threads(call, r->rows * r->n, GRAIN);
    sbi_small_scratch small;
    char *shared = sbi_reserve(call, &small, r->rows, p.terms_bytes + staged_rows * pitch_bytes,
                               widens ? 2 * pitch_bytes : 0);
    if (shared == NULL)
        return SB_ERROR_MEMORY;
    if (options != NULL) {
        p.norm = (sbi_norm_parameters){r->recipe == SBI_LAYER_NORM, options->eps, options->scale,
                                       options->shift};
        p.mean = options->mean;
        p.rstd = options->rstd;
    }
    if (widens) {
        p.norm.scale = sbi_dense_row(call->variant, r->n,
                                     sbi_view_of(options->scale, r->x.type, 0, 1), SB_F32, shared);
        p.norm.shift =
            sbi_dense_row(call->variant, r->n, sbi_view_of(options->shift, r->x.type, 0, 1), SB_F32,
                          shared + pitch_bytes);
    }
    sbi_share(call, r->rows, block_rows, run_block, &p);
    return SB_OK;
}
