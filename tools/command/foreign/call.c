/* Loads and calls the function.
 *
 * On x86-64 and AArch64, integers and pointers travel in the same registers and stack slots,
 * floating-point numbers in registers of their own, and a function ignores arguments beyond its
 * own. So one call with a list of machine words serves any order of parameters, and a length of any
 * integer type. */
#include "foreign.h"

#include "common/libm.h"

#include <stdlib.h>
#include <unistd.h>

enum { WIDEST_VECTOR = 64 };

static void *function;

static void load(foreign *f)
{
    const request *r = f->request;
    (void)dup2(STDERR_FILENO, STDOUT_FILENO); /* what the library prints is not our output */

    /* dlopen() does not look in the current folder for a bare name. */
    char path[4096];
    bool is_here = strchr(r->library, '/') == NULL && access(r->library, F_OK) == 0;
    (void)snprintf(path, sizeof path, "%s%s", is_here ? "./" : "", r->library);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (handle == NULL) {
        (void)snprintf(f->refusal, sizeof f->refusal, "cannot load the library: %s", dlerror());
        _exit(EXIT_MISUSE);
    }
    function = dlsym(handle, r->symbol);
    if (function == NULL) {
        (void)snprintf(
            f->refusal, sizeof f->refusal,
            "%.300s exports no '%.200s'; `nm -D` lists its symbols, and C++ needs extern \"C\"",
            r->library, r->symbol);
        _exit(EXIT_MISUSE);
    }
}

void *foreign_enter(foreign *f, size_t length)
{
    f->length = length;
    f->watch.calls++;
    f->watch.idle = false;
    if (function == NULL)
        load(f);
    return function;
}

typedef struct errand {
    foreign *foreign;
    size_t threads;
    void (*work)(void *context);
    void *context;
} errand;

static void run_errand(void *context)
{
    static const char *const variables[] = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                            "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
                                            "SAMEBITS_THREADS"};
    const errand *e = context;
    char count[24];
    (void)snprintf(count, sizeof count, "%zu", e->threads);
    for (size_t i = 0; e->threads != 0 && i < sizeof variables / sizeof *variables; i++)
        (void)setenv(variables[i], count, 1);
    foreign_leave(e->foreign);
    e->work(e->context);
}

sb_sweep_verdict foreign_isolate(foreign *f, size_t threads, void (*work)(void *context),
                                 void *context)
{
    double seconds = f->request->seconds != 0 ? f->request->seconds : ISOLATE_SECONDS;
    sb_sweep_verdict verdict =
        sbi_isolate(&f->watch, seconds, run_errand, &(errand){f, threads, work, context});
    if (verdict == SB_SWEEP_NOT_RUN)
        die("%s", f->watch.cause);
    return verdict;
}

typedef struct probe_errand {
    probe *probe;
    const array_kernel *kernel;
    probe_callback *callback;
    uint64_t seed;
    size_t threads;
    uint64_t hash;
    bool strayed;
} probe_errand;

static void run_probe(void *context)
{
    probe_errand *e = context;
    probe_run(e->probe, e->kernel, e->callback, e->seed, e->threads != 0 ? e->threads : 1);
    e->hash = e->probe->hash;
    e->strayed = e->probe->failed_check != NULL;
}

void foreign_probe(foreign *f, probe *p, const array_kernel *kernel, probe_callback *callback,
                   uint64_t seed, size_t threads)
{
    probe_errand *e = allocate_shared(sizeof *e);
    *e = (probe_errand){p, kernel, callback, seed, threads, 0, false};
    bool ok = foreign_isolate(f, threads, run_probe, e) == SB_SWEEP_SAME;
    p->hash = e->hash;
    if (!ok || e->strayed) {
        p->failed_check = "call";
        (void)snprintf(p->failure, sizeof p->failure, "%s: %s at %s", f->request->symbol,
                       ok ? "wrote outside its output" : f->watch.cause, foreign_size(f));
    }
    sbi_shared_close(e, sizeof *e);
}

const char *foreign_size(const foreign *f)
{
    static char text[96];
    if (f->kind == GEMM)
        (void)snprintf(text, sizeof text, "m = %zu, n = %zu, k = %zu", f->rows, f->columns,
                       f->length);
    else if (f->kind == GEMV)
        (void)snprintf(text, sizeof text, "%zu rows of length %zu", f->rows, f->length);
    else
        (void)snprintf(text, sizeof text, "length %zu", f->length);
    return text;
}

typedef double word_function(word, word, word, word, word, word, word, word, word, word, word, word,
                             word, word, word, word, double, double);

#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
uint64_t
foreign_call(foreign *f, size_t length, const word words[ROLES])
{
    /* A float is the low half of its register. */
    word w[MAX_PARAMETERS] = {0};
    double reals[2] = {0};
    size_t count = 0;
    size_t real_count = 0;
    for (size_t i = 0; i < f->parameter_count; i++) {
        const word *value = &words[f->parameters[i]];
        if (f->by_address[i])
            w[count++] = (word)value;
        else if (f->parameters[i] >= ALPHA)
            element_store(sizeof *reals, reals, real_count++, *value);
        else
            w[count++] = *value;
    }
    while (f->is_fortran && count < MAX_PARAMETERS)
        w[count++] = 1; /* the lengths of its strings */
    double result = ((word_function *)foreign_enter(f, length))(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
        w[14], w[15], reals[0], reals[1]);
    foreign_leave(f);
    return element_load(sizeof result, &result, 0);
}

static void call_strided(void *context, size_t n, const void *a, ptrdiff_t a_stride, const void *b,
                         ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    foreign *f = context;
    size_t bytes = n * sb_type_size(f->type);
    if (f->uses[XY] != 0)
        memmove(y, a, bytes);
    const word words[ROLES] = {[N] = n,
                               [BYTES] = bytes,
                               [X] = (word)a,
                               [X2] = (word)b,
                               [Y] = (word)y,
                               [XY] = (word)y,
                               [INCX] = (word)a_stride,
                               [INCX2] = (word)b_stride,
                               [INCY] = (word)y_stride};
    (void)foreign_call(f, n, words);
}

lane_loop *find_lane_loop(sb_type type, int lanes)
{
    for (const libm_abi *abi = LIBM_ABIS; abi < LIBM_ABIS + LIBM_ABI_COUNT; abi++)
        if (abi->type == type && abi->lanes == lanes && libm_abi_runs(abi))
            return abi->loop;
    return NULL;
}

/* The last vector is filled up with copies of the last element. So an element that is computed
 * alone has only itself for neighbours. */
static void call_lanes(foreign *f, size_t n, const char *a, const char *b, char *y)
{
    static lane_loop *loop;
    loop = loop != NULL ? loop : find_lane_loop(f->type, f->lanes);
    size_t size = sb_type_size(f->type);
    size_t lanes = (size_t)f->lanes;
    size_t whole = n & ~(lanes - 1);
    void *callee = foreign_enter(f, n);
    loop(callee, f->arity, whole, a, b, y);
    if (whole < n) {
        char last[3][WIDEST_VECTOR];
        for (size_t lane = 0; lane < lanes; lane++) {
            size_t i = whole + lane < n ? whole + lane : n - 1;
            element_store(size, last[0], lane, element_load(size, a, i));
            element_store(size, last[1], lane, element_load(size, b, i));
        }
        loop(callee, f->arity, lanes, last[0], last[1], last[2]);
        memcpy(y + whole * size, last[2], (n - whole) * size);
    }
    foreign_leave(f);
}

static void call_contiguous(void *context, size_t n, const void *a, const void *b, void *y)
{
    foreign *f = context;
    if (f->kind == ARRAY)
        call_strided(f, n, a, 1, b, 1, y, 1);
    else
        call_lanes(f, n, a, b != NULL ? b : a, y);
}

sb_sweep_subject foreign_subject(foreign *f)
{
    return (sb_sweep_subject){.struct_size = sizeof(sb_sweep_subject),
                              .name = f->request->symbol,
                              .input_type = f->type,
                              .output_type = f->output_type,
                              .arity = f->arity,
                              .contiguous = call_contiguous,
                              .strided = f->uses[INCX] != 0 ? call_strided : NULL,
                              .context = f};
}

/* A kernel has no context. */
static foreign *disguised;

static void call_unary(size_t n, const void *x, void *y)
{
    call_contiguous(disguised, n, x, NULL, y);
}

static void call_binary(size_t n, const void *a, const void *b, void *y)
{
    call_contiguous(disguised, n, a, b, y);
}

const sb_kernel *foreign_kernel(foreign *f)
{
    static sb_kernel kernel;
    disguised = f;
    kernel = (sb_kernel){.name = f->request->symbol,
                         .function = "",
                         .result_class = SB_RECIPE,
                         .input_type = f->type,
                         .output_type = f->output_type,
                         .arity = f->arity,
                         .contiguous = f->arity == 1 ? (void (*)(void))call_unary
                                                     : (void (*)(void))call_binary};
    return &kernel;
}
