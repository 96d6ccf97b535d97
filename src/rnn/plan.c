/* How a pass is split among tasks, and the one block of memory that serves it. */
#include "src/rnn/plan.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/target.h"
#include "src/base/threads.h"
#include "src/linalg/internal.h"
#include "src/rnn/loops.h"

enum {
    LINE = 64,
    BLOCK_ROWS = 96,
    LEAST_GROUP = 4,            /* fewer rows leave a product waiting for its weights */
    LEAST_SHARED_WORK = 1 << 21 /* multiply-adds in a layer */
};

/* Hands out whole cache lines. Without a base it only counts them, and sticks at an overflow. */
typedef struct {
    char *base;
    size_t used;
} arena;

static void *take(arena *from, size_t count, size_t size)
{
    void *start = from->base != NULL ? from->base + from->used : NULL;
    size_t bytes = sbi_times(count, size);
    if (bytes > PTRDIFF_MAX / 2 || from->used > PTRDIFF_MAX / 2)
        from->used = PTRDIFF_MAX;
    else
        from->used += (bytes + LINE - 1) / LINE * LINE;
    return start;
}

/* Zeroed, with the slack that a cell may touch, since stray bits could take its slow paths. */
static float *take_for_cells(arena *from, size_t rows, size_t columns)
{
    size_t before = from->used;
    float *start = take(from, sbi_times(rows, columns), sizeof(float));
    take(from, SBI_CELL_SLACK, sizeof(float));
    if (start != NULL)
        memset(start, 0, from->used - before);
    return start;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t widest_input(const sbi_rnn_plan *plan)
{
    return larger(plan->network->input_size, plan->network->layers > 1 ? plan->width : 0);
}

static sbi_workspace take_workspace(const sbi_rnn_plan *plan, arena *from)
{
    size_t hidden = plan->network->hidden_size;
    size_t outputs = plan->gates * hidden;
    size_t depth = larger(widest_input(plan), hidden);
    sbi_workspace w;
    w.inputs = take(from, plan->block_rows, widest_input(plan) * sizeof(float));
    w.from_x = take_for_cells(from, plan->block_rows, outputs);
    w.from_h = take_for_cells(from, plan->group_size, outputs);
    w.h = take_for_cells(from, plan->group_size, plan->state_stride);
    w.c = take_for_cells(from, plan->group_size, plan->state_stride);
    w.gates = take_for_cells(from, 2, hidden);
    w.gemm = take(from, sbi_gemm_scratch_bytes(SB_F32, plan->block_rows, outputs, depth), 1);
    return w;
}

static void lay_out(sbi_rnn_plan *plan, arena *from)
{
    size_t hidden = plan->network->hidden_size;
    size_t outputs = plan->gates * hidden;
    size_t batch = plan->pass->batch;
    size_t tasks = plan->directions * plan->groups;
    plan->sequences = take(from, batch, sizeof *plan->sequences);
    plan->mask_rows = take(from, batch, (plan->width + 7) / 8);
    for (size_t i = 0; i < smaller(2, plan->network->layers - 1); i++)
        plan->between[i] = take(from, plan->longest * batch, plan->width * sizeof(float));
    for (size_t d = 0; plan->packs && d < plan->directions; d++) {
        plan->packed[d][0] =
            take(from, sbi_gemm_packed_bytes(SB_F32, widest_input(plan), outputs), 1);
        plan->packed[d][1] = take(from, sbi_gemm_packed_bytes(SB_F32, hidden, outputs), 1);
    }
    plan->workspaces = take(from, tasks, sizeof *plan->workspaces);
    for (size_t task = 0; task < tasks; task++) {
        sbi_workspace workspace = take_workspace(plan, from);
        if (plan->workspaces != NULL)
            plan->workspaces[task] = workspace;
    }
}

static void split(sbi_rnn_plan *plan)
{
    size_t hidden = plan->network->hidden_size;
    size_t batch = plan->pass->batch;
    size_t work = sbi_times(plan->longest * batch,
                            sbi_times(plan->gates * hidden, widest_input(plan) + hidden));
    plan->shared = work >= LEAST_SHARED_WORK;
    size_t threads = plan->shared ? sbi_thread_count() : 1;
    plan->groups = larger(1, smaller(threads / plan->directions, batch / LEAST_GROUP));
    plan->group_size = (batch + plan->groups - 1) / plan->groups;
    plan->block_rows =
        larger(plan->group_size, smaller(BLOCK_ROWS, plan->longest * plan->group_size));
    plan->state_stride = (hidden + SBI_CELL_SLACK - 1) / SBI_CELL_SLACK * SBI_CELL_SLACK;
    plan->packs = plan->longest > 2;
}

static int longest_first(const void *a, const void *b)
{
    size_t first = ((const sbi_sequence *)a)->length, second = ((const sbi_sequence *)b)->length;
    return (first < second) - (first > second);
}

bool sbi_plan_rnn(const sb_rnn *network, const sb_rnn_pass *pass, size_t gates, sbi_rnn_plan *plan)
{
    size_t directions = network->bidirectional ? 2 : 1;
    *plan = (sbi_rnn_plan){.network = network,
                           .pass = pass,
                           .variant = sbi_variant(),
                           .gates = gates,
                           .directions = directions,
                           .width = directions * network->hidden_size,
                           .longest = pass->lengths == NULL ? pass->steps : 0};
    for (size_t i = 0; pass->lengths != NULL && i < pass->batch; i++)
        plan->longest = larger(plan->longest, pass->lengths[i]);
    split(plan);

    arena needed = {NULL, 0};
    lay_out(plan, &needed);
    plan->memory = needed.used < PTRDIFF_MAX / 2 ? malloc(needed.used + LINE) : NULL;
    if (plan->memory == NULL)
        return false;
    arena block = {(char *)plan->memory + (0 - (uintptr_t)plan->memory) % LINE, 0};
    lay_out(plan, &block);

    for (size_t i = 0; i < pass->batch; i++)
        plan->sequences[i] = (sbi_sequence){sbi_length_of(pass, i), i};
    if (pass->lengths != NULL)
        qsort(plan->sequences, pass->batch, sizeof *plan->sequences, longest_first);
    return true;
}

void sbi_rnn_tasks(const sbi_rnn_plan *plan, size_t tasks,
                   void (*task)(void *context, size_t index), void *context)
{
    if (plan->shared) {
        sbi_parallel(tasks, task, context);
        return;
    }
    for (size_t i = 0; i < tasks; i++)
        task(context, i);
}
