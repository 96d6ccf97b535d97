/* The element-wise kernels as one family. The sweep harness does the rest of their sweep. */
#include "common/call.h"
#include "probe.h"
#include "twins.h"

enum { TILE = 4096 };

/* Repeats the first `tile` elements up to n. */
static void repeat_tile(void *array, size_t size, size_t tile, size_t n)
{
    for (size_t done = tile; done < n; done += tile) {
        memcpy((char *)array + (done * size), array, (n - done < tile ? n - done : tile) * size);
    }
}

static void *ordinary_inputs(probe *p, sb_type type, domain range, size_t tile, size_t n)
{
    size_t size = sb_type_size(type);
    void *array = probe_alloc(p, n, size);
    for (size_t i = 0; i < tile && i < n; i++) {
        element_store(size, array, i, input_uniform(probe_rng(p), type, range.low, range.high));
    }
    repeat_tile(array, size, tile, n);
    return array;
}

static uint64_t alone_in_context(void *context, uint64_t a, uint64_t b)
{
    return call_alone(*(const sb_kernel **)context, a, b);
}

typedef struct arrays {
    const sb_kernel *kernel;
    twin_loop *twin;
    size_t n;
    void *a;
    void *b;
    void *y;
} arrays;

/* Ordinary inputs for the kernel, which repeat after `tile` elements. */
static arrays ordinary_arrays(probe *p, const sb_kernel *k, sb_type type, size_t tile, size_t n)
{
    domain range = find_domain(k->input_type, k->output_type, alone_in_context, (void *)&k);
    arrays s = {.kernel = k, .n = n};
    s.a = ordinary_inputs(p, type, range, tile, n);
    s.b = k->arity == 2 ? ordinary_inputs(p, type, (domain){-10, 10}, tile, n) : NULL;
    s.y = probe_alloc(p, n, sb_type_size(type == k->input_type ? k->output_type : type));
    return s;
}

/* One call long enough to be shared among threads, against a short one. */
static void sweep_threads(probe *p, const array_kernel *kernel)
{
    enum { SHORT = 1021, LONG = (1 << 18) + 37 };
    const sb_kernel *k = kernel->data;
    size_t size = sb_type_size(k->output_type);
    arrays s = ordinary_arrays(p, k, k->input_type, SHORT, LONG);
    void *expected = probe_alloc(p, LONG, size);
    call_contiguous(k, SHORT, s.a, s.b, expected);
    repeat_tile(expected, size, SHORT, LONG);
    call_contiguous(k, LONG, s.a, s.b, s.y);
    (void)probe_compare(p, "threads", (int)k->output_type, LONG, expected, s.y, "length %d", LONG);
}

/* Every pair of special values, then in turn inputs within the usual domains and of any kind. */
static void record(probe *p, const array_kernel *kernel)
{
    enum { N = 16381, PAIRS = INPUT_SPECIALS * INPUT_SPECIALS };
    const sb_kernel *k = kernel->data;
    sb_type type = k->input_type;
    size_t size = sb_type_size(type);
    void *inputs[2];
    for (size_t which = 0; which < 2; which++) {
        inputs[which] = probe_alloc(p, N, size);
        for (size_t i = 0; i < N; i++) {
            static const input_kind kinds[] = {INPUT_ORDINARY, INPUT_UNIT, INPUT_ANY, INPUT_ANY};
            element_store(size, inputs[which], i,
                          i < PAIRS ? input_special(type, which == 0 ? i : i / INPUT_SPECIALS)
                                    : input_of_kind(probe_rng(p), type, kinds[i / 256 % 4]));
        }
    }
    void *y = probe_alloc(p, N, sb_type_size(k->output_type));
    call_contiguous(k, N, inputs[0], inputs[1], y);
    for (size_t i = 0; i < N && p->request->any_nan; i++) {
        size_t result_size = sb_type_size(k->output_type);
        if (element_is_nan(k->output_type, element_load(result_size, y, i))) {
            element_store(result_size, y, i, element_format_of(k->output_type).nan);
        }
    }
    probe_record(p, (int)k->output_type, N, y);
}

typedef struct contest {
    arrays ours;
    arrays libm;
    const sb_kernel *foreign;
} contest;

static void run_ours(void *context)
{
    const arrays *s = &((contest *)context)->ours;
    call_contiguous(s->kernel, s->n, s->a, s->b, s->y);
}

static void run_foreign(void *context)
{
    const contest *c = context;
    call_contiguous(c->foreign, c->ours.n, c->ours.a, c->ours.b, c->ours.y);
}

static void run_twin(void *context)
{
    const arrays *s = &((contest *)context)->libm;
    s->twin(s->n, s->a, s->b, s->y);
}

static void bench_length(probe *p, const sb_kernel *k, size_t n)
{
    /* libm has no half types, so their twin is the f32 loop on arrays of its own. */
    sb_type twin_type = k->input_type == SB_F64 ? SB_F64 : SB_F32;
    twin_loop *twin = find_twin(k->function, twin_type);
    contest c = {.foreign = p->foreign};
    p->run_foreign = p->foreign != NULL ? run_foreign : NULL;
    c.ours = ordinary_arrays(p, k, k->input_type, TILE, n);
    c.libm = twin == NULL || twin_type == k->input_type ? c.ours
                                                        : ordinary_arrays(p, k, twin_type, TILE, n);
    c.libm.twin = twin;
    size_t bytes = ((size_t)k->arity * sb_type_size(k->input_type)) + sb_type_size(k->output_type);
    timed_case timed = {n, n * bytes, k == p->foreign ? NULL : run_ours,
                        twin == NULL ? NULL : run_twin, &c};

    /* Page faults are not the kernel's time. */
    memset(c.ours.y, 1, n * sb_type_size(k->output_type));
    if (c.libm.y != c.ours.y) {
        memset(c.libm.y, 1, n * sb_type_size(twin_type));
    }
    probe_time(p, &timed, "%zu", n);
    probe_release(p);
}

static void bench(probe *p, const array_kernel *kernel)
{
    const sb_kernel *k = kernel->data;
    for (size_t i = 0, n; (n = bench_length_at(p->request, i)) != 0; i++) {
        bench_length(p, k, n);
    }
    if (p->foreign == NULL) {
        contest c = {.ours = ordinary_arrays(p, k, k->input_type, TILE, CROSSOVER_LENGTH)};
        probe_time_crossover(p, run_ours, &c, &c.ours.n);
    }
}

array_kernel elementwise_callbacks(const sb_kernel *kernel)
{
    return (array_kernel){
        kernel->name, kernel->result_class, kernel->input_type, sweep_threads, record, bench,
        kernel};
}
