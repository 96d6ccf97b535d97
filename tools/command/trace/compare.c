/* Pairs the streams of two traces, and walks each pair to where it parts. */
#include "diff.h"

#include "command/output.h"

#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 1 << 14 };

/* An operation, or with a null stream none. */
typedef struct sighting {
    const stream *stream;
    uint64_t number;
    summary operation;
} sighting;

typedef struct comparison {
    const trace *traces;
    parting *found;
    bool has_python;
    /* For each run, recent operations that had no partner, by a hash of their names and inputs. */
    sighting (*loose)[REMEMBERED];
} comparison;

/* Streams of one channel and rank, in the order in which their threads started. */
typedef struct group {
    stream *const *streams;
    size_t count;
} group;

static void note(comparison *c, way w, const sighting pair[2])
{
    size_t side = pair[0].operation.offset < 0;
    double when = (double)pair[side].operation.offset / (double)c->traces[side].size;
    /* Python's own calls of libm, as in imports, say less than the operations of its libraries. */
    when += w != OUTPUTS && c->has_python && is_run(pair[side].stream);
    size_t other = pair[1].operation.offset >= 0;
    if (c->found[w].numbers[0] == 0 || when < c->found[w].when)
        c->found[w] = (parting){w,
                                {pair[side].number, pair[other].number},
                                {pair[0].stream, pair[1].stream},
                                {pair[0].operation.offset, pair[1].operation.offset},
                                when};
}

static int order_of(const stream *a, const stream *b)
{
    if (a == NULL || b == NULL)
        return a == NULL ? 1 : -1;
    int order = strcmp(a->channel, b->channel);
    return order != 0
               ? order
               : (a->process->rank > b->process->rank) - (a->process->rank < b->process->rank);
}

static bool is_same_call(const sighting *a, const sighting *b)
{
    return a->operation.what == b->operation.what && a->operation.inputs == b->operation.inputs &&
           order_of(a->stream, b->stream) == 0;
}

/* Equal inputs and other outputs are a cause wherever in the two runs they stand. */
static void match_loosely(comparison *c, const sighting *s, size_t side)
{
    if (s->operation.offset < 0 || s->operation.kind == TRACE_RANDOM)
        return;
    size_t slot = (s->operation.what ^ s->operation.inputs) % REMEMBERED;
    const sighting *other = &c->loose[!side][slot];
    if (is_same_call(s, other) && s->operation.outputs != other->operation.outputs)
        note(c, OUTPUTS, (sighting[]){side == 0 ? *s : *other, side == 0 ? *other : *s});
    if (!is_same_call(s, &c->loose[side][slot]))
        c->loose[side][slot] = *s;
}

static sighting next_sighting(cursor *c)
{
    const summary *o = next_operation(c);
    return (sighting){c->stream, c->count, o != NULL ? *o : (summary){.offset = -1}};
}

/* No difference ends the walk, since a later operation may still have equal inputs. */
static void compare_streams(comparison *c, const stream *first, const stream *second)
{
    cursor cursors[] = {{.trace = &c->traces[0], .stream = first},
                        {.trace = &c->traces[1], .stream = second}};
    for (bool in_step = true;;) {
        const sighting pair[] = {next_sighting(&cursors[0]), next_sighting(&cursors[1])};
        const summary *a = &pair[0].operation, *b = &pair[1].operation;
        if (a->offset < 0 && b->offset < 0)
            return;
        bool has_both = a->offset >= 0 && b->offset >= 0;
        if (in_step && (!has_both || a->what != b->what)) {
            in_step = false;
            if (has_both || *c->traces[a->offset >= 0].ending != '\0')
                note(c, PATH, pair);
        }
        if (in_step && a->inputs == b->inputs) {
            if (a->outputs != b->outputs)
                note(c, a->kind == TRACE_RANDOM ? DATA : OUTPUTS, pair);
            continue;
        }
        if (in_step)
            note(c, DATA, pair);
        for (size_t side = 0; side < 2; side++)
            if (!in_step || (pair[side].stream != NULL && !pair[side].stream->is_main))
                match_loosely(c, &pair[side], side);
    }
}

/* Whether threads beside the main ones did the same work in both runs, however they shared it. */
static bool pools_agree(const trace traces[2], const group groups[2])
{
    uint64_t sums[2] = {0};
    size_t threads[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < groups[side].count; i++) {
            cursor c = {.trace = &traces[side], .stream = groups[side].streams[i]};
            threads[side] += !c.stream->is_main;
            for (const summary *o; !c.stream->is_main && (o = next_operation(&c)) != NULL;)
                sums[side] +=
                    trace_hash((uint64_t[]){o->what, o->inputs, o->outputs}, 3 * sizeof(uint64_t));
        }
    }
    return (threads[0] > 1 || threads[1] > 1) && sums[0] == sums[1];
}

static const stream *next_stream(group *g, bool only_main)
{
    while (g->count > 0) {
        const stream *s = (g->count--, *g->streams++);
        if (s->is_main || !only_main)
            return s;
    }
    return NULL;
}

static void compare_groups(comparison *c, group groups[2])
{
    bool only_main = pools_agree(c->traces, groups);
    while (groups[0].count > 0 || groups[1].count > 0) {
        const stream *first = next_stream(&groups[0], only_main);
        compare_streams(c, first, next_stream(&groups[1], only_main));
    }
}

static int by_weight(const void *left, const void *right)
{
    const parting *a = left, *b = right;
    if (a->way == OUTPUTS || b->way == OUTPUTS)
        return (int)a->way - (int)b->way;
    return (a->when > b->when) - (a->when < b->when);
}

static const stream *stream_at(const trace *t, size_t index)
{
    return index < t->stream_count ? t->streams[index] : NULL;
}

size_t find_partings(const trace traces[2], parting found[WAYS])
{
    comparison c = {traces, found, false, allocate(2, sizeof *c.loose)};
    for (way w = 0; w < WAYS; w++)
        found[w] = (parting){.way = w};
    for (size_t i = 0; i < traces[0].stream_count; i++)
        c.has_python |= is_python(traces[0].streams[i]);
    for (size_t at[2] = {0}; at[0] < traces[0].stream_count || at[1] < traces[1].stream_count;) {
        const stream *a = stream_at(&traces[0], at[0]), *b = stream_at(&traces[1], at[1]);
        const stream *lowest = order_of(a, b) <= 0 ? a : b;
        group groups[] = {{traces[0].streams + at[0], 0}, {traces[1].streams + at[1], 0}};
        for (size_t side = 0; side < 2; side++)
            for (; order_of(stream_at(&traces[side], at[side]), lowest) == 0; at[side]++)
                groups[side].count++;
        compare_groups(&c, groups);
    }
    free(c.loose);

    size_t count = 0;
    for (way w = 0; w < WAYS; w++)
        if (found[w].numbers[0] != 0)
            found[count++] = found[w];
    qsort(found, count, sizeof *found, by_weight);
    size_t kept = count > 0;
    for (size_t i = 1; i < count; i++) /* what comes after other values only follows from them */
        if (found[i].when <= found[0].when || (found[0].way == PATH && found[i].when < 1))
            found[kept++] = found[i];
    return kept;
}
