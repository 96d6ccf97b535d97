/* Exact sums of one line. */
#include "src/base/os.h"
#include "src/reduce/plan.h"

typedef struct {
    const sbi_exact_loops *loops;
    const sbi_lines *line;
    sbi_terms terms;
    sbi_exact *sum;
    sbi_exact *squares;
} exact_job;

static void add_block(void *context, const sbi_lines *block, size_t i, size_t j)
{
    (void)i;
    (void)j;
    const exact_job *job = context;
    job->loops->add(job->sum, block->x.type, job->terms, block->n, block->x.data, block->y.data);
    if (job->squares != NULL)
        job->loops->add(job->squares, block->x.type, SBI_SQUARES, block->n, block->x.data, NULL);
}

static void add_piece(void *context, const sbi_call *worker, size_t first, size_t count)
{
    (void)worker;
    exact_job *job = context;
    if (count == job->line->n) {
        sbi_visit_blocks(job->line, add_block, NULL, job);
        return;
    }
    sbi_exact sum;
    sbi_exact squares;
    sbi_exact_clear(&sum);
    sbi_exact_clear(&squares);
    sbi_lines piece = sbi_block(job->line, first, count, 0, 1);
    exact_job own = {job->loops, &piece, job->terms, &sum, job->squares ? &squares : NULL};
    sbi_visit_blocks(&piece, add_block, NULL, &own);
    sbi_lock();
    sbi_exact_merge(job->sum, &sum);
    if (job->squares != NULL)
        sbi_exact_merge(job->squares, &squares);
    sbi_unlock();
}

void sbi_add_line(const sbi_call *call, const sbi_lines *line, sbi_terms terms, sbi_exact *sum,
                  sbi_exact *squares)
{
    exact_job job = {sbi_exact_rows[call->variant], line, terms, sum, squares};
    sbi_share_length(call, line, add_piece, &job);
}

double sbi_line_result(const sbi_call *call, const sbi_goal *goal, const sbi_lines *line)
{
    sbi_exact sum;
    sbi_exact squares;
    sbi_exact_clear(&sum);
    sbi_exact_clear(&squares);
    sbi_add_line(call, line, goal->terms, &sum, goal->variance ? &squares : NULL);
    return sbi_exact_result(goal, &sum, &squares);
}
