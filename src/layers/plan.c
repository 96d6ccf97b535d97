/* Runs a convolution a box of windows at a time, and in each box a panel of outputs at a time.
 *
 * The part of x that a box covers is staged once, padded and with its channels last, and the chains
 * read their windows there. A panel has one output channel in each lane. */
#include "src/layers/plan.h"

#include "src/reduce/internal.h"

enum {
    /* These two cut the chains of the weight gradient, and so are part of its recipe. */
    BLOCK_ELEMENTS = 1 << 20,
    LEAST_WINDOWS = 512,
    /* Enough to repay packing the weights for each box. */
    WINDOWS = 1024,
    DEPTHWISE_WINDOWS = 256,
};

enum { REGION, WINDOW_TABLE, ELEMENT_TABLE, BY_WINDOW, BY_ELEMENT, BIAS, GATHERED, PARTS };

typedef struct {
    const sbi_correlation *c;
    sbi_arithmetic w;
    bool depthwise;
    size_t channels, outputs; /* of a group; depthwise, all groups are the outputs of one */
    size_t pitch;             /* of a place in the region */
    size_t elements;          /* of a window */
    size_t box[SB_MAX_RANK], boxes;
    size_t panels, units; /* of a group, and of all */
    size_t share, shares; /* the units of a task, and the tasks that cover them */
    size_t panel_bytes;   /* of weights */
    size_t offsets[PARTS];
} plan;

/* A single tap skips what lies between the windows. */
static size_t staged_stride(const sbi_window_axis *axis)
{
    return axis->taps > 1 ? axis->stride : 1;
}

static size_t span_of(const sbi_window_axis *axis, size_t windows)
{
    return (windows - 1) * staged_stride(axis) + (sbi_most(axis->taps, 1) - 1) * axis->dilation + 1;
}

static void choose_box(plan *p)
{
    const sbi_correlation *c = p->c;
    size_t room = p->depthwise ? DEPTHWISE_WINDOWS : WINDOWS;
    if (c->for_weight)
        room = c->exact ? SIZE_MAX
                        : sbi_most(BLOCK_ELEMENTS / (c->groups * p->elements), LEAST_WINDOWS);
    p->boxes = 1;
    for (int axis = SB_MAX_RANK - 1; axis >= 0; axis--) {
        size_t size = axis == 1 ? 1 : c->y.shape[axis], step = sbi_most(sbi_least(size, room), 1);
        p->box[axis] = c->for_weight ? step : sbi_pieces(size, sbi_pieces(size, step));
        p->boxes *= sbi_pieces(size, p->box[axis]);
        room /= size;
    }
}

/* Returns the bytes of a thread's scratch. */
static size_t make_plan(size_t variant, const sbi_correlation *c, plan *p)
{
    *p = (plan){c, sbi_arithmetic_for(variant, c->x.type), .channels = c->weight.shape[1],
                .outputs = c->weight.shape[0]};
    size_t lanes = p->w.lanes, size = p->w.size, line = SBI_CACHE_LINE / size;
    p->depthwise = p->channels == 1 && p->outputs == 1 && !c->exact;
    p->outputs = p->depthwise ? c->groups : p->outputs;
    /* An odd number of cache lines spreads the places over the cache's sets. */
    p->pitch = p->depthwise ? lanes : p->channels + (p->channels % (2 * line) == 0 ? line : 0);
    p->elements = p->channels;
    for (int axis = SBI_PLACES; axis < SB_MAX_RANK; axis++)
        p->elements *= c->axes[axis].taps;
    choose_box(p);
    p->panels = sbi_pieces(p->outputs, lanes);
    p->units = p->depthwise ? p->panels : p->panels * c->groups;
    bool boxes_suffice = !c->for_weight && (p->boxes % c->threads == 0 ||
                                            p->boxes >= c->threads * SBI_PIECES_PER_THREAD);
    p->share = boxes_suffice ? p->units : sbi_pieces(p->units, c->threads);
    p->shares = sbi_pieces(p->units, p->share);

    size_t windows = p->box[0], region = sbi_times(p->box[0], p->pitch), bytes = 0;
    for (int axis = SBI_PLACES; axis < SB_MAX_RANK; axis++) {
        windows *= p->box[axis];
        region = sbi_times(region, span_of(&c->axes[axis], p->box[axis]));
    }
    p->panel_bytes = sbi_count_of(&c->weight) / c->weight.shape[0] * lanes * size;
    size_t totals = c->for_weight && p->boxes > 1 ? p->share : 1;
    p->offsets[REGION] = sbi_add_part(&bytes, region, size);
    p->offsets[WINDOW_TABLE] = sbi_add_part(&bytes, windows, sizeof(sbi_place));
    p->offsets[ELEMENT_TABLE] = sbi_add_part(&bytes, p->elements, sizeof(sbi_place));
    p->offsets[BY_WINDOW] = sbi_add_part(&bytes, windows, lanes * size);
    p->offsets[BY_ELEMENT] = sbi_add_part(&bytes, totals, p->panel_bytes);
    p->offsets[BIAS] = sbi_add_part(&bytes, lanes, size);
    p->offsets[GATHERED] =
        sbi_add_part(&bytes, c->exact ? sbi_most(windows, p->elements) : 0, 2 * size);
    return bytes;
}

/* A tensor of this shape in scratch, with its axes in that order and the last `pitch` long. */
static sb_tensor laid_out(const plan *p, sb_tensor like, void *data, const int *order, size_t pitch)
{
    like.data = data;
    like.type = p->w.type;
    size_t stride = 1;
    for (int i = SB_MAX_RANK - 1; i >= 0; i--) {
        like.strides[order[i]] = (ptrdiff_t)stride;
        stride *= i == SB_MAX_RANK - 1 ? pitch : like.shape[order[i]];
    }
    return like;
}

static const int CHANNELS_LAST[] = {0, 2, 3, 4, 1};

/* One box, as a thread sees it. */
typedef struct {
    sb_tensor y;         /* its windows, with every channel */
    sb_tensor x, inside; /* what they cover of x; and that part of the region */
    sb_tensor region;
    size_t windows;
    char *scratch;
} box;

static box box_at(const plan *p, char *scratch, size_t index)
{
    const sbi_correlation *c = p->c;
    box b = {c->y, c->x, .region = c->x, .scratch = scratch};
    size_t lead[SB_MAX_RANK] = {0}; /* of padding, in the region */
    for (int axis = SB_MAX_RANK - 1; axis >= 0; axis -= axis == SBI_PLACES ? 2 : 1) {
        size_t cuts = sbi_pieces(c->y.shape[axis], p->box[axis]),
               first = index % cuts * p->box[axis];
        size_t count = sbi_least(c->y.shape[axis] - first, p->box[axis]);
        index /= cuts;
        b.y = sbi_part_of(b.y, axis, first, count);

        const sbi_window_axis *along = &c->axes[axis];
        size_t skip = along->stride / staged_stride(along), span = span_of(along, count);
        ptrdiff_t start = along->start + (ptrdiff_t)(first * along->stride);
        ptrdiff_t left = (ptrdiff_t)c->x.shape[axis] - start;
        lead[axis] = start < 0 ? sbi_least(sbi_pieces((size_t)-start, skip), span) : 0;
        size_t end = left > 0 ? sbi_least(sbi_pieces((size_t)left, skip), span) : 0;
        b.x = sbi_part_of(b.x, axis, (size_t)start + lead[axis] * skip,
                          end > lead[axis] ? end - lead[axis] : 0);
        b.x.strides[axis] = (ptrdiff_t)((size_t)b.x.strides[axis] * skip);
        b.region.shape[axis] = span;
    }
    b.region.shape[1] = p->pitch;
    b.inside = b.region =
        laid_out(p, b.region, scratch + p->offsets[REGION], CHANNELS_LAST, p->pitch);
    for (int axis = 0; axis < SB_MAX_RANK; axis++)
        b.inside = sbi_part_of(b.inside, axis, lead[axis], b.x.shape[axis]);
    b.windows = sbi_count_of(&b.y) / b.y.shape[1];
    return b;
}

static void stage_region(const plan *p, const box *b, size_t first_channel, size_t count)
{
    sb_tensor x = sbi_part_of(b->x, 1, first_channel, count),
              inside = sbi_part_of(b->inside, 1, 0, count);
    size_t places = sbi_count_of(&b->region) / p->pitch;
    if (sbi_count_of(&x) < places * (p->depthwise ? p->pitch : count))
        memset(b->region.data, 0, places * p->pitch * p->w.size);
    sbi_move(&p->w, &inside, &x);
}

/* Every sum of one multiple of each step, with the last step the quickest. */
static void fill_table(sbi_place *table, sbi_place first, const size_t *counts,
                       const sbi_place *steps)
{
    for (size_t i = 0; i < counts[0]; i++)
        for (size_t j = 0; j < counts[1]; j++)
            for (size_t k = 0; k < counts[2]; k++) {
                ptrdiff_t a = (ptrdiff_t)i, b = (ptrdiff_t)j, c = (ptrdiff_t)k;
                sbi_place at = {
                    first.in_x + a * steps[0].in_x + b * steps[1].in_x + c * steps[2].in_x,
                    first.packed + a * steps[0].packed + b * steps[1].packed + c * steps[2].packed};
                for (size_t l = 0; l < counts[3];
                     l++, at.in_x += steps[3].in_x, at.packed += steps[3].packed)
                    *table++ = at;
            }
}

/* A panel's weights keep the order that they have in memory, which makes packing a transposition.
 */
static sb_tensor packed_like(const plan *p, const sb_tensor *weight, void *data)
{
    static const int TAPS_FIRST[] = {2, 3, 4, 1, 0}, CHANNELS_FIRST[] = {1, 2, 3, 4, 0};
    return laid_out(p, *weight, data, weight->strides[1] == 1 ? TAPS_FIRST : CHANNELS_FIRST,
                    p->w.lanes);
}

static sbi_chains chains_of(const plan *p, const box *b)
{
    sbi_place *windows = (sbi_place *)(b->scratch + p->offsets[WINDOW_TABLE]);
    sbi_place *elements = (sbi_place *)(b->scratch + p->offsets[ELEMENT_TABLE]);
    sb_tensor results = laid_out(p, b->y, NULL, CHANNELS_LAST, p->w.lanes);
    sb_tensor weights = packed_like(p, &p->c->weight, NULL);
    size_t window_counts[4], tap_counts[4] = {[3] = p->channels};
    sbi_place window_steps[4], tap_steps[4] = {[3] = {1, weights.strides[1]}}, first_tap = {0, 0};
    for (int i = 0; i < 4; i++) {
        int axis = CHANNELS_LAST[i];
        const sbi_window_axis *along = &p->c->axes[axis];
        ptrdiff_t stride = b->region.strides[axis];
        window_counts[i] = b->y.shape[axis];
        window_steps[i] =
            (sbi_place){stride * (ptrdiff_t)staged_stride(along), results.strides[axis]};
        if (i > 0) {
            tap_counts[i - 1] = along->taps;
            tap_steps[i - 1] = (sbi_place){stride * (ptrdiff_t)along->dilation,
                                           weights.strides[axis] * along->tap_step};
            first_tap.packed += weights.strides[axis] * along->first_tap;
        }
    }
    fill_table(windows, (sbi_place){0, 0}, window_counts, window_steps);
    fill_table(elements, first_tap, tap_counts, tap_steps);
    if (p->c->for_weight)
        return (sbi_chains){p->depthwise,
                            p->elements,
                            b->windows,
                            elements,
                            windows,
                            b->region.data,
                            b->scratch + p->offsets[BY_WINDOW],
                            NULL,
                            NULL};
    return (sbi_chains){p->depthwise,
                        b->windows,
                        p->elements,
                        windows,
                        elements,
                        b->region.data,
                        b->scratch + p->offsets[BY_ELEMENT],
                        b->scratch + p->offsets[BIAS],
                        b->scratch + p->offsets[BY_WINDOW]};
}

/* The same sums, correctly rounded, for the first lanes. */
static void run_exactly(const plan *p, const sbi_chains *c, size_t lanes, char *gathered)
{
    const sbi_arithmetic *w = &p->w;
    sbi_view a = sbi_view_of(gathered, w->type, 0, 1), b = sbi_from(a, 0, c->step_count);
    const sbi_view x = sbi_view_of(c->x, w->type, 1, 1), packed = sbi_view_of(c->b, w->type, 1, 1);
    const sb_tensor y = sbi_vector_of(c->y, w->type, 1),
                    addend = sbi_vector_of(c->addend, w->type, lanes);
    for (size_t lane = 0; lane < lanes; lane++) {
        for (size_t k = 0; k < c->step_count; k++)
            memcpy(sbi_at(b, 0, k), sbi_at(packed, lane, (size_t)c->steps[k].packed), w->size);
        double bias = c->addend != NULL ? sbi_get(w, &addend, lane, 0) : 0;
        for (const sbi_place *row = c->rows; row < c->rows + c->row_count; row++) {
            for (size_t k = 0; k < c->step_count; k++)
                memcpy(sbi_at(a, 0, k), sbi_at(x, (size_t)row->in_x, (size_t)c->steps[k].in_x),
                       w->size);
            sbi_set(w, &y, (size_t)row->packed + lane,
                    sbi_scaled_dot(w->variant, c->step_count, a, b, 1, 1, bias));
        }
    }
}

static void run_chains(const plan *p, const box *b, const sbi_chains *chains, size_t lanes)
{
    if (p->c->exact)
        run_exactly(p, chains, lanes, b->scratch + p->offsets[GATHERED]);
    else
        p->w.loops->run_chains(chains);
}

/* Moves a panel into scratch. Lanes without an output hold zeros. */
static void pack(const plan *p, const sb_tensor *to, const sb_tensor *from, int lane_axis)
{
    size_t lanes = from->shape[lane_axis];
    if (lanes < p->w.lanes)
        memset(to->data, 0, sbi_count_of(from) / lanes * p->w.lanes * p->w.size);
    sbi_move(&p->w, to, from);
}

static void run_box(const plan *p, char *scratch, size_t index, size_t first_unit)
{
    const sbi_correlation *c = p->c;
    const box b = box_at(p, scratch, index);
    sbi_chains chains = chains_of(p, &b);
    for (size_t unit = first_unit; unit < sbi_least(first_unit + p->share, p->units); unit++) {
        size_t group = unit / p->panels, first = unit % p->panels * p->w.lanes;
        size_t count = sbi_least(p->outputs - first, p->w.lanes),
               output = group * p->outputs + first;
        if (p->depthwise)
            stage_region(p, &b, first, count);
        else if (first == 0 || unit == first_unit)
            stage_region(p, &b, group * p->channels, p->channels);

        sb_tensor weight = c->weight, y = sbi_part_of(b.y, 1, output, count);
        weight.data = sbi_at(sbi_view_of(weight.data, weight.type, c->group_stride, 0), group, 0);
        weight.strides[0] = p->depthwise ? c->group_stride : weight.strides[0];
        weight = sbi_part_of(weight, 0, first, count);
        size_t total = c->for_weight && p->boxes > 1 ? unit - first_unit : 0;
        sb_tensor by_element =
            packed_like(p, &weight, scratch + p->offsets[BY_ELEMENT] + total * p->panel_bytes);
        sb_tensor by_window =
            laid_out(p, y, scratch + p->offsets[BY_WINDOW], CHANNELS_LAST, p->w.lanes);
        if (c->for_weight) {
            chains.y = index == 0 ? memset(by_element.data, 0, p->panel_bytes) : by_element.data;
            pack(p, &by_window, &y, 1);
            run_chains(p, &b, &chains, count);
            if (index + 1 == p->boxes)
                sbi_move(&p->w, &weight, &by_element);
        } else {
            sb_tensor bias = sbi_part_of(c->bias, 0, output, count);
            sb_tensor staged = sbi_vector_of(
                memset(scratch + p->offsets[BIAS], 0, p->w.lanes * p->w.size), p->w.type, count);
            if (bias.rank > 0)
                sbi_move(&p->w, &staged, &bias);
            pack(p, &by_element, &weight, 0);
            run_chains(p, &b, &chains, count);
            sbi_move(&p->w, &y, &by_window);
        }
    }
}

static void run_task(void *context, const sbi_call *worker, size_t task, size_t one)
{
    (void)one;
    const plan *p = context;
    if (!p->c->for_weight)
        run_box(p, worker->scratch, task / p->shares, task % p->shares * p->share);
    for (size_t index = 0; p->c->for_weight && index < p->boxes; index++)
        run_box(p, worker->scratch, index, task * p->share);
}

size_t sbi_correlation_bytes(size_t variant, const sbi_correlation *c)
{
    plan p;
    return make_plan(variant, c, &p);
}

void sbi_correlate(const sbi_call *call, const sbi_correlation *c)
{
    plan p;
    (void)make_plan(call->variant, c, &p);
    sbi_share(call, (c->for_weight ? 1 : p.boxes) * p.shares, 1, run_task, &p);
}
