/* Pairs the streams of two traces, and walks each pair to where it parts. */
#include "diff.h"

#include <stdlib.h>
#include <string.h>

static void note(parting *first, const cursor cursors[2], const summary *const operations[2])
{
    size_t side = operations[0] == NULL;
    const cursor *c = &cursors[side];
    double when = (double)operations[side]->offset / (double)c->trace->size;
    if (first->number == 0 || when < first->when)
        *first = (parting){first->way,
                           c->count,
                           {cursors[0].stream, cursors[1].stream},
                           {operations[0] != NULL ? operations[0]->offset : -1,
                            operations[1] != NULL ? operations[1]->offset : -1},
                           when};
}

/* Other data does not end the walk, since a later operation may still have equal inputs. */
static void compare_streams(cursor cursors[2], parting found[WAYS])
{
    for (;;) {
        const summary *const both[] = {next_operation(&cursors[0]), next_operation(&cursors[1])};
        const summary *a = both[0], *b = both[1];
        if (a == NULL || b == NULL) {
            if (a != b && *cursors[a != NULL].trace->ending != '\0')
                note(&found[PATH], cursors, both);
            return;
        }
        if (a->what != b->what) {
            note(&found[PATH], cursors, both);
            return;
        }
        if (a->inputs != b->inputs || (a->outputs != b->outputs && a->kind == TRACE_RANDOM)) {
            note(&found[DATA], cursors, both);
        } else if (a->outputs != b->outputs) {
            note(&found[OUTPUTS], cursors, both);
        }
    }
}

/* Within one channel and rank, streams pair off in the order in which their threads started. */
static int order_of(const stream *a, const stream *b)
{
    if (a == NULL || b == NULL)
        return a == NULL ? 1 : -1;
    int order = strcmp(a->channel, b->channel);
    return order != 0
               ? order
               : (a->process->rank > b->process->rank) - (a->process->rank < b->process->rank);
}

static int by_weight(const void *left, const void *right)
{
    const parting *a = left, *b = right;
    if (a->way == OUTPUTS || b->way == OUTPUTS)
        return (int)a->way - (int)b->way;
    return (a->when > b->when) - (a->when < b->when);
}

size_t find_partings(const trace traces[2], parting found[WAYS])
{
    for (way w = 0; w < WAYS; w++)
        found[w] = (parting){.way = w};
    for (size_t i = 0, j = 0; i < traces[0].stream_count || j < traces[1].stream_count;) {
        const stream *a = i < traces[0].stream_count ? traces[0].streams[i] : NULL;
        const stream *b = j < traces[1].stream_count ? traces[1].streams[j] : NULL;
        int order = order_of(a, b);
        cursor cursors[] = {{.trace = &traces[0], .stream = order <= 0 ? a : NULL},
                            {.trace = &traces[1], .stream = order >= 0 ? b : NULL}};
        compare_streams(cursors, found);
        i += order <= 0;
        j += order >= 0;
    }
    size_t count = 0;
    for (way w = 0; w < WAYS; w++)
        if (found[w].number != 0)
            found[count++] = found[w];
    qsort(found, count, sizeof *found, by_weight);
    size_t kept = count > 0;
    for (size_t i = 1; i < count; i++) /* what comes after other values only follows from them */
        if (found[i].when < found[0].when || found[0].way == PATH)
            found[kept++] = found[i];
    return kept;
}
