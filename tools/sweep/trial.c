/* Lays out one trial's arrays, calls the subject, and judges what it did. */
#include "harness.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Every byte within MARGIN of an array, and between its elements, holds a marker. Inputs
 * have their own, or a kernel that copies one element too many would pass. */
enum { MARGIN = 256, MARKER = 0xa5, OTHER_MARKER = 0x5a, INPUT_MARKER = 0xb6 };

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool sbi_sweep_arenas_open(harness *h)
{
    size_t page = page_bytes();
    size_t elements = MAX_OFFSET + (MAX_STRIDE * h->options.max_length);
    h->arena_bytes = (elements * sizeof(uint64_t) + MARGIN + MARGIN + page) / page * page;
    for (int array = A; array < ARRAYS; array++) {
        unsigned char *block =
            mmap(NULL, h->arena_bytes + (2 * page), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) {
            return false;
        }
        h->arena[array] = block + page;
        if (mprotect(h->arena[array], h->arena_bytes, PROT_READ | PROT_WRITE) != 0) {
            return false;
        }
    }
    h->got = malloc(h->arena_bytes);
    return h->got != NULL;
}

void sbi_sweep_arenas_close(harness *h)
{
    for (int array = A; array < ARRAYS; array++) {
        if (h->arena[array] != NULL) {
            (void)munmap(h->arena[array] - page_bytes(), h->arena_bytes + (2 * page_bytes()));
        }
    }
    free(h->got);
}

/* One array of a trial, within its marked span. */
typedef struct view {
    unsigned char *span;
    size_t span_bytes;
    unsigned char *first; /* element 0 */
    ptrdiff_t stride;
    size_t size;
    size_t n;
} view;

static view place(const harness *h, const trial *t, int array, int marker)
{
    view v = {h->arena[array], 0, NULL, t->stride[array], h->size[array], t->n};
    if (v.stride == 0) {
        v.n = 1;
    }
    size_t reach = (v.n - 1) * (size_t)labs(v.stride) * v.size;
    size_t before = t->placement == AT_PAGE_START ? 0 : MARGIN + (t->offset[array] * v.size);
    v.span_bytes = before + reach + v.size + (t->placement == AT_PAGE_END ? 0 : MARGIN);
    if (t->placement == AT_PAGE_END) {
        v.span += h->arena_bytes - v.span_bytes;
    }
    v.first = v.span + before + (v.stride < 0 ? reach : 0);
    memset(v.span, marker, v.span_bytes);
    return v;
}

static unsigned char *element_of(const view *v, size_t i)
{
    return v->first + ((ptrdiff_t)(i * v->size) * v->stride);
}

static void scatter(const view *v, const unsigned char *from)
{
    if (v->stride == 1) {
        memcpy(v->first, from, v->n * v->size);
        return;
    }
    for (size_t i = 0; i < v->n; i++) {
        element_store(v->size, element_of(v, i), 0, element_load(v->size, from, i));
    }
}

/* Moves the elements out. Returns the first byte of the span that is then no marker, or null. */
static const unsigned char *take(const view *v, unsigned char *to, int marker)
{
    if (v->stride == 1) {
        memcpy(to, v->first, v->n * v->size);
        memset(v->first, marker, v->n * v->size);
    } else {
        for (size_t i = 0; i < v->n; i++) {
            element_store(v->size, to, i, element_load(v->size, element_of(v, i), 0));
            element_store(v->size, element_of(v, i), 0, UINT64_MAX / 0xff * (uint64_t)marker);
        }
    }
    if (v->span[0] == marker && memcmp(v->span, v->span + 1, v->span_bytes - 1) == 0) {
        return NULL;
    }
    const unsigned char *stray = v->span;
    while (*stray == marker) {
        stray++;
    }
    return stray;
}

static void call_subject(const harness *h, const trial *t, const view *a, const view *b,
                         const view *y)
{
    const sb_sweep_subject *s = &h->subject;
    if (t->check == SB_SWEEP_STRIDE) {
        h->outcome->watch.calls++;
        s->strided(s->context, t->n, a->first, a->stride, s->arity == 2 ? b->first : NULL,
                   b->stride, y->first, y->stride);
        return;
    }
    rng cuts = {t->chunk_seed};
    for (size_t done = 0, n; done < t->n; done += n) {
        n = next_chunk(t, &cuts, done);
        h->outcome->watch.calls++;
        s->contiguous(s->context, n, element_of(a, done),
                      s->arity == 2 ? element_of(b, done) : NULL, element_of(y, done));
    }
}

static const unsigned char *window(const harness *h, const trial *t, int array)
{
    return t->pool->column[array] + (t->start * h->size[array]);
}

static view place_input(const harness *h, const trial *t, int array)
{
    view v = place(h, t, array, INPUT_MARKER);
    scatter(&v, window(h, t, array));
    return v;
}

static void check_input(const harness *h, const trial *t, int array, const view *v)
{
    if (array != t->output && array < h->subject.arity &&
        (take(v, h->got, INPUT_MARKER) != NULL ||
         memcmp(h->got, window(h, t, array), v->n * v->size) != 0)) {
        sbi_sweep_fail(h->outcome, SB_SWEEP_STRAY_WRITE, "wrote to its input, or beside it");
    }
}

/* Leaves the results in h->got. */
static void execute(harness *h, const trial *t, int marker)
{
    view a = place_input(h, t, A);
    view b = h->subject.arity == 2 ? place_input(h, t, B) : a;
    view y = t->output == Y ? place(h, t, Y, marker) : t->output == A ? a : b;
    call_subject(h, t, &a, &b, &y);
    check_input(h, t, A, &a);
    check_input(h, t, B, &b);
    const unsigned char *stray = take(&y, h->got, t->output == Y ? marker : INPUT_MARKER);
    if (stray != NULL) {
        ptrdiff_t size = (ptrdiff_t)y.size;
        ptrdiff_t byte = stray - y.first;
        sbi_sweep_fail(h->outcome, SB_SWEEP_STRAY_WRITE, "wrote outside its output, at y[%td]",
                       (byte < 0 ? byte - size + 1 : byte) / size);
    }
}

void sbi_sweep_execute(harness *h, const trial *t)
{
    execute(h, t, MARKER);
}

static void compare(const harness *h, const trial *t)
{
    if (memcmp(h->got, window(h, t, Y), t->n * h->size[Y]) == 0) {
        return;
    }
    sb_sweep_report *report = &h->outcome->report;
    for (size_t i = 0; i < t->n && is_passing(h); i++) {
        uint64_t expected = pool_at(h, t->pool, Y, t->start + i);
        uint64_t got = element_load(h->size[Y], h->got, i);
        if (!agree(h, expected, got)) {
            report->verdict = SB_SWEEP_DIFFERENT;
            report->position = i;
            for (int array = A; array < h->subject.arity; array++) {
                report->input[array] = pool_at(h, t->pool, array, t->start + i);
            }
            report->expected = expected;
            report->got = got;
        }
    }
}

trial sbi_sweep_trial(sb_sweep_check check, const pool *from, size_t start, size_t n)
{
    return (trial){
        .check = check, .pool = from, .start = start, .n = n, .stride = {1, 1, 1}, .output = Y};
}

/* Notes the trial where the parent finds it after a crash. */
static void announce(const harness *h, const trial *t)
{
    outcome *o = h->outcome;
    o->trial = *t;
    for (int array = A; array <= B; array++) {
        o->alone[array] = pool_at(h, t->pool, array, t->start);
    }
    o->report.checks |= t->check;
    o->report.calls++;
    o->report.elements += t->n;
}

void sbi_sweep_trial_run(harness *h, const trial *t)
{
    if (is_passing(h)) {
        announce(h, t);
        execute(h, t, MARKER);
        compare(h, t);
    }
}

/* A bit for each byte of the first result that equals the marker. */
static unsigned marked_bytes(const harness *h, int marker)
{
    unsigned bytes = 0;
    for (size_t i = 0; i < h->size[Y]; i++) {
        bytes |= (unsigned)(h->got[i] == marker) << i;
    }
    return bytes;
}

uint64_t sbi_sweep_alone(harness *h, uint64_t a, uint64_t b)
{
    if (!is_passing(h)) {
        return 0;
    }
    unsigned char slots[2][sizeof(uint64_t)];
    element_store(h->size[A], slots[A], 0, a);
    element_store(h->size[B], slots[B], 0, b);
    pool single = {1, {slots[A], slots[B], NULL}};
    trial t = sbi_sweep_trial(SB_SWEEP_ALONE, &single, 0, 1);
    announce(h, &t);
    h->outcome->trial.pool = NULL;

    /* A byte of a result may equal one marker by chance, but not both. */
    execute(h, &t, MARKER);
    uint64_t result = element_load(h->size[Y], h->got, 0);
    unsigned unwritten = marked_bytes(h, MARKER);
    if (unwritten != 0) {
        execute(h, &t, OTHER_MARKER);
        unwritten &= marked_bytes(h, OTHER_MARKER);
    }
    if (unwritten != 0) {
        sbi_sweep_fail(h->outcome, SB_SWEEP_UNWRITTEN, "did not write %sits output",
                       unwritten + 1 == 1U << h->size[Y] ? "" : "all of ");
    }
    return result;
}

/* Whether the failing element also differs at another length and position, in the same layout. */
static bool differs_at(harness *h, size_t n, size_t position)
{
    const trial *failed = &h->outcome->trial;
    for (int array = A; array < ARRAYS; array++) {
        memcpy(h->mapped.column[array], window(h, failed, array), n * h->size[array]);
        element_store(h->size[array], h->mapped.column[array], position,
                      pool_at(h, failed->pool, array, failed->start + h->outcome->report.position));
    }
    trial t = *failed;
    t.pool = &h->mapped;
    t.start = 0;
    t.n = n;
    execute(h, &t, MARKER);
    return !agree(h, h->outcome->report.expected, element_load(h->size[Y], h->got, position));
}

void sbi_sweep_draw_map(harness *h)
{
    outcome *o = h->outcome;
    size_t position = o->report.position;
    size_t top = o->trial.n > MAP_ROWS / 4 ? o->trial.n - (MAP_ROWS / 4) : 1;
    size_t left = position < MAP_COLUMNS ? 0 : (position - MAP_COLUMNS / 2) / 8 * 8;
    sbi_sweep_append(o->map, sizeof o->map, "  length  position %zu onwards\n", left);
    for (size_t n = top; n < top + MAP_ROWS && n <= h->options.max_length; n++) {
        char row[MAP_COLUMNS + 1] = "";
        for (size_t i = left; i < n && i < left + MAP_COLUMNS; i++) {
            row[i - left] = differs_at(h, n, i) ? 'X' : '.';
        }
        sbi_sweep_append(o->map, sizeof o->map, "  %6zu  %s\n", n, row);
    }
}
