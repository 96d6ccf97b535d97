/* The driver of exact sums. */
#include <pthread.h>

#include "src/reduce/plan.h"

typedef struct {
    sbi_terms terms;
    sbi_exact *sum;
    sbi_exact *squares;
    size_t n;
    pthread_mutex_t lock;
} exact_job;

static void add_block(void *context, const sbi_lines *block, size_t i, size_t j)
{
    (void)i;
    (void)j;
    const exact_job *job = context;
    const sbi_exact_loops *loops = sbi_exact_rows[sbi_variant()];
    loops->add(job->sum, block->type, job->terms, block->n, block->x.at, block->y.at);
    if (job->squares != NULL)
        loops->add(job->squares, block->type, SBI_SQUARES, block->n, block->x.at, NULL);
}

static void add_stretch(void *context, const sbi_lines *stretch, size_t i, size_t j)
{
    (void)i;
    (void)j;
    exact_job *job = context;
    if (stretch->n == job->n) {
        sbi_visit_blocks(stretch, add_block, NULL, job);
        return;
    }
    sbi_exact sum;
    sbi_exact squares;
    sbi_exact_clear(&sum);
    sbi_exact_clear(&squares);
    exact_job own = {.terms = job->terms, .sum = &sum, .squares = job->squares ? &squares : NULL};
    sbi_visit_blocks(stretch, add_block, NULL, &own);
    pthread_mutex_lock(&job->lock);
    sbi_exact_merge(job->sum, &sum);
    if (job->squares != NULL)
        sbi_exact_merge(job->squares, &squares);
    pthread_mutex_unlock(&job->lock);
}

void sbi_add_line(const sbi_lines *line, sbi_terms terms, sbi_exact *sum, sbi_exact *squares)
{
    exact_job job = {terms, sum, squares, line->n, PTHREAD_MUTEX_INITIALIZER};
    sbi_visit_stretches(line, add_stretch, &job);
}

double sbi_line_result(const sbi_goal *goal, const sbi_lines *line, bool threaded)
{
    sbi_exact sum;
    sbi_exact squares;
    sbi_exact_clear(&sum);
    sbi_exact_clear(&squares);
    exact_job job = {
        .terms = goal->terms, .sum = &sum, .squares = goal->variance ? &squares : NULL};
    if (threaded)
        sbi_add_line(line, job.terms, job.sum, job.squares);
    else
        sbi_visit_blocks(line, add_block, NULL, &job);
    return sbi_exact_result(goal, &sum, &squares);
}
