/* Tries whether a function is what it is said to be. One that is called in the wrong way often
 * agrees with itself perfectly, which would pass for a result. */
#include "product.h"

#include "common/call.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>

enum { SAMPLES = 256, ROOM = 1024, MARKER = 0xa5 };

#define NOTE(text, ...) (void)snprintf(text, sizeof text, __VA_ARGS__)

bool roughly_equal(double a, double b)
{
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= 0.01 * fmin(fabs(a), fabs(b));
}

static bool alike(sb_type type, uint64_t a, uint64_t b)
{
    return roughly_equal(element_to_double(type, a), element_to_double(type, b));
}

/* The same for each i, and within the domain of most functions for some. */
static uint64_t sample(sb_type type, size_t i)
{
    rng r = {i};
    return i % 4 == 3 ? input_scaled(&r, type, 12)
                      : input_of_kind(&r, type, i % 4 == 0 ? INPUT_UNIT : INPUT_ORDINARY);
}

/* ---- Functions of values. Scalars and vectors of any width travel in the same registers. ---- */

typedef uint64_t pair __attribute__((vector_size(16)));

typedef struct registers {
    uint64_t real[3]; /* each fills both halves of a register */
    word integer;
} registers;

#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
static uint64_t
call_with(foreign *f, registers r)
{
    pair (*function)(pair, pair, pair, word, word) = foreign_enter(f, 1);
    pair result = function((pair){r.real[0], r.real[0]}, (pair){r.real[1], r.real[1]},
                           (pair){r.real[2], r.real[2]}, r.integer, r.integer);
    foreign_leave(f);
    return result[0];
}

static registers sample_registers(sb_type type, size_t i, void *pointer)
{
    registers r = {.integer = (word)pointer};
    for (size_t j = 0; j < 3; j++)
        r.real[j] = sample(type, i + j * SAMPLES) * (type == SB_F32 ? UINT64_C(0x100000001) : 1);
    return r;
}

typedef enum change { SAME_AGAIN, UPPER_HALF, SECOND, THIRD, INTEGER } change;

/* Whether the change moves the first result by more than rounding could. */
static bool matters(foreign *f, change what, void *pointer)
{
    uint64_t mask = f->type == SB_F32 ? UINT32_MAX : UINT64_MAX;
    for (size_t i = 0; i < SAMPLES; i++) {
        registers one = sample_registers(f->type, i, pointer);
        registers other = one;
        if (what == UPPER_HALF) {
            other.real[0] &= UINT32_MAX;
        } else if (what == INTEGER) {
            one.integer = 1;
            other.integer = 2;
        } else if (what != SAME_AGAIN) {
            other.real[what == SECOND ? 1 : 2] = sample_registers(f->type, i + 1, NULL).real[0];
        }
        if (!alike(f->type, call_with(f, one) & mask, call_with(f, other) & mask))
            return true;
    }
    return false;
}

/* Whether the lower half of the result is computed from the lower half of the argument alone. */
static bool takes_floats(foreign *f, void *pointer)
{
    bool computes = false;
    bool varies = false;
    uint32_t previous = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        registers r = sample_registers(SB_F32, i, pointer);
        uint32_t result = (uint32_t)call_with(f, r);
        r.real[0] = (r.real[0] & UINT32_MAX) | sample(SB_F32, i + 1) << 32;
        if (!alike(SB_F32, result, (uint32_t)call_with(f, r)))
            return false;
        /* A function of doubles may pass its lower half through, step it, or clear its end. */
        uint32_t given = (uint32_t)r.real[0];
        bool masks = (result & ~given) == 0 && (result ^ given) != UINT32_C(1) << 31;
        computes = computes || (!masks && !alike(SB_F32, result, given));
        varies = varies || (i > 0 && result != previous);
        previous = result;
    }
    return computes && varies;
}

/* Whether the upper half of a vector of so many lanes is computed. A narrower function leaves it
 * as it was, or clears it. */
static bool fills(foreign *f, int lanes)
{
    size_t size = sb_type_size(f->type);
    lane_loop *loop = find_lane_loop(f->type, lanes);
    if (loop == NULL)
        return false;
    uint64_t in[2][SAMPLES], out[SAMPLES], copies[3][16];
    for (size_t i = 0; i < 2 * SAMPLES; i++)
        element_store(size, in[i / SAMPLES], i % SAMPLES, sample(f->type, i));
    loop(foreign_enter(f, SAMPLES), f->arity, SAMPLES, in[0], in[1], out);
    int balance[2] = {0};
    for (size_t i = 0; i < SAMPLES; i++) {
        if ((int)i % lanes < lanes / 2)
            continue;
        for (int j = 0; j < 2 * lanes; j++)
            element_store(size, copies[j % 2], (size_t)j / 2, element_load(size, in[j % 2], i));
        loop(foreign_enter(f, 1), f->arity, (size_t)lanes, copies[0], copies[1], copies[2]);
        uint64_t first_lane = element_load(size, copies[2], 0);
        int score = alike(f->type, first_lane, element_load(size, out, i)) ? 2 : -1;
        balance[0] += alike(f->type, first_lane, element_load(size, in[0], i)) ? 0 : score;
        balance[1] += alike(f->type, first_lane, 0) ? 0 : score;
    }
    foreign_leave(f);
    return balance[0] >= 0 && balance[1] >= 0;
}

static int count_lanes(foreign *f)
{
    int lanes = 16;
    while (lanes > 1 && !fills(f, lanes))
        lanes /= 2;
    return lanes;
}

/* Compilers change a scalar's sign with an instruction that works on every lane. */
static bool changes_only_signs(foreign *f, void *pointer)
{
    uint64_t magnitude = element_format_of(f->type).sign - 1;
    for (size_t i = 0; i < SAMPLES; i++) {
        registers r = sample_registers(f->type, i, pointer);
        if (!alike(f->type, call_with(f, r) & magnitude, r.real[0] & magnitude))
            return false;
    }
    return true;
}

static void examine_registers(foreign *f)
{
    static _Alignas(64) unsigned char room[ROOM];
    static const char wrap[] = "wrap it in a loop over an array";
    const char *name = f->request->symbol;
    memset(room, MARKER, ROOM - 1);
    bool repeats = !matters(f, SAME_AGAIN, room); /* if not, the sweep will say so */
    bool has_second = repeats && matters(f, SECOND, room);
    if (room[0] != MARKER) {
        NOTE(f->refusal, "%s writes through a pointer; list its parameters, or %s", name, wrap);
    } else if (repeats && f->type == SB_F32 && matters(f, UPPER_HALF, room)) {
        NOTE(f->refusal, "%s seems to take doubles, not floats; pass --type f64", name);
    } else if (repeats && f->type == SB_F64 && takes_floats(f, room)) {
        NOTE(f->refusal, "%s seems to take floats, not doubles; pass --type f32", name);
    } else if (repeats && matters(f, THIRD, room)) {
        NOTE(f->refusal, "%s takes three arguments; %s", name, wrap);
    } else if (has_second && f->arity == 1) {
        NOTE(f->refusal, "%s takes two arguments; pass --signature %s2", name,
             f->kind == SCALAR ? "scalar" : "vector");
    } else if (repeats) {
        /* It stands if the function takes a small integer for a pointer, and crashes. */
        NOTE(f->refusal, "%s takes an integer or a pointer; list its parameters, or %s", name,
             wrap);
        if (!matters(f, INTEGER, room))
            *f->refusal = '\0';
    }
    if (*f->refusal != '\0')
        return;
    f->arity = f->arity != 0 ? f->arity : 1 + has_second;
    if (f->lanes == 0 && (f->lanes = count_lanes(f)) == 1)
        NOTE(f->refusal, "%s computes one lane only; pass --signature scalar", name);
    if (f->kind == SCALAR && !changes_only_signs(f, room) && count_lanes(f) > 1)
        NOTE(f->warning,
             "it seems to take a vector, of which only the first lane is used here; pass "
             "--signature vector%s",
             f->arity == 2 ? "2" : "");
}

/* ---- Any element-wise function ---- */

typedef struct call {
    _Alignas(64) unsigned char a[ROOM], b[ROOM], y[ROOM];
} call;

/* On n copies of the inputs. Returns the first result. */
static uint64_t call_copies(foreign *f, call *c, size_t n, uint64_t a, uint64_t b)
{
    memset(c, MARKER, sizeof *c);
    for (size_t i = 0; i < n; i++) {
        element_store(sb_type_size(f->type), c->a, i, a);
        element_store(sb_type_size(f->type), c->b, i, b);
    }
    call_contiguous(foreign_kernel(f), n, c->a, c->b, c->y);
    return element_load(sb_type_size(f->output_type), c->y, 0);
}

static void examine_elements(foreign *f)
{
    static call c;
    size_t size = sb_type_size(f->output_type);
    bool constant = true, unchanged = f->kind != ARRAY || f->uses[XY] != 0;
    bool overruns = false, partial = true, ignores_second = f->arity == 2;
    bool halves = f->uses[XY] != 0;
    uint64_t first = 0;
    for (size_t i = 0; i < SAMPLES + INPUT_SPECIALS; i++) {
        uint64_t a = i < SAMPLES ? sample(f->type, i) : input_special(f->type, i);
        uint64_t y = call_copies(f, &c, 1, a, sample(f->type, i + SAMPLES));
        if (i == SAMPLES && (constant || unchanged))
            NOTE(f->warning,
                 "it computes nothing from ordinary inputs; does it return an integer?");
        first = i == 0 ? y : first;
        constant = constant && y == first;
        unchanged = unchanged && y == a;
        overruns = overruns || c.y[size] != MARKER;
        partial = partial && c.y[size - 1] == MARKER;
        ignores_second = ignores_second && y == call_copies(f, &c, 1, a, sample(f->type, i + 1));
        if (halves) {
            (void)call_copies(f, &c, 2, a, a);
            halves = element_load(size, c.y, 1) == a;
        }
    }
    if (halves && !unchanged)
        NOTE(f->refusal, "%s changes only half of its array; is --type narrower than %s?",
             f->request->symbol, sb_type_name(f->type));
    const char *doubt = overruns    ? "writes past its output"
                        : partial   ? "does not write all of its output"
                        : constant  ? "gives one result for every input"
                        : unchanged ? "leaves every input as it is"
                                    : "";
    NOTE(f->doubt, "%s", doubt);
    if (ignores_second && *f->warning == '\0')
        NOTE(f->warning, "it ignores its second input");
}

/* ---- Products ---- */

static uint64_t first_result(probe *p, foreign *f, const product *x, const layout *how)
{
    const void *results = product_compute(p, f, x, how);
    return results != NULL ? element_load(sb_type_size(f->output_type), results, 0) : 0;
}

/* Whether the last term can change the result. One sign or the other moves even a minimum. */
static bool reads_last(probe *p, foreign *f, const product *x, void *array)
{
    uint64_t results[2];
    for (int i = 0; i < 2; i++) {
        element_store(sb_type_size(f->type), array, x->k - 1,
                      element_from_double(f->type, i == 0 ? -30 : 70));
        results[i] = first_result(p, f, x, &(layout){0});
    }
    return results[0] != results[1];
}

/* At this length, every usual loop has whole vectors only. */
static void examine_sum(probe *p, foreign *f)
{
    const char *name = f->request->symbol;
    product x = product_new(p, f, 1, 1, 64, false);
    uint64_t plain = first_result(p, f, &x, &(layout){0});
    if (product_compute(p, f, &x, &(layout){0}) == NULL)
        NOTE(f->doubt, "writes outside its output");
    else if (plain != first_result(p, f, &x, &(layout){0}))
        return; /* the sweep will say so */
    else if (plain != first_result(p, f, &x, &(layout){.other_surroundings = true}))
        NOTE(f->refusal,
             "the result of %s depends on memory outside its arrays; do --signature and "
             "--type match it?",
             name);
    else if (!reads_last(p, f, &x, x.a) || (f->kind == DOT && !reads_last(p, f, &x, x.b)))
        NOTE(f->refusal,
             "the result of %s does not depend on the end of its arrays; do --signature "
             "and --type match it?",
             name);
}

/* Products of small integers are exact in every type. */
static void examine_matrices(probe *p, foreign *f)
{
    size_t size = sb_type_size(f->type);
    product x = product_new(p, f, 3, 5, 7, false);
    for (size_t i = 0; i < x.m * x.k + x.k * x.n; i++)
        element_store(size, i < x.m * x.k ? x.a : x.b, i < x.m * x.k ? i : i - x.m * x.k,
                      element_from_double(f->type, (double)probe_below(p, 9) - 4));
    const void *results = product_compute(p, f, &x, &(layout){0});
    if (results == NULL)
        NOTE(f->doubt, "writes outside its output");
    for (size_t i = 0; i < x.m * x.n && results != NULL; i++) {
        double sum = 0;
        for (size_t j = 0; j < x.k; j++)
            sum += element_to_double(f->type, element_load(size, x.a, i / x.n * x.k + j)) *
                   element_to_double(f->type, element_load(size, x.b, j * x.n + i % x.n));
        uint64_t got = element_load(sb_type_size(f->output_type), results, i);
        if (!roughly_equal(sum, element_to_double(f->output_type, got)))
            NOTE(f->refusal,
                 "%s does not give the product at %s; do --signature and --type match it?",
                 f->request->symbol, foreign_size(f));
    }
}

static void examine(void *context)
{
    foreign *f = context;
    (void)foreign_enter(f, 0);
    probe p = {.request = f->request};
    if (f->kind == SCALAR || f->kind == VECTOR)
        examine_registers(f);
    if (is_product(f))
        (f->kind < GEMV ? examine_sum : examine_matrices)(&p, f);
    else if (*f->refusal == '\0')
        examine_elements(f);
}

void foreign_require_sense(const foreign *f)
{
    if (*f->doubt != '\0')
        die("%s %s, so its bits show nothing; do --signature and --type match it?",
            f->request->symbol, f->doubt);
}

foreign *foreign_open(const request *r)
{
    static const char *const by_value[][2] = {{"scalar", "scalar2"}, {"vector", "vector2"}};
    foreign *f = allocate_shared(sizeof *f);
    f->request = r;
    foreign_describe(f);
    sb_sweep_verdict verdict = foreign_isolate(f, is_product(f), examine, f);
    if (*f->refusal != '\0')
        die("%s", f->refusal);
    if (verdict != SB_SWEEP_SAME) {
        if (f->length == 0)
            die("cannot load the library: it %s", f->watch.cause);
        if (f->kind == VECTOR && f->watch.signal == SIGILL)
            die("%s has an instruction that this CPU lacks", r->symbol);
        if (f->kind == VECTOR && f->lanes == 0)
            die("%s %s before its lanes could be counted", r->symbol, f->watch.cause);
        f->arity += f->arity == 0;
        NOTE(f->warning, "it %s in a first try, at %.60s", f->watch.cause, foreign_size(f));
    }
    if (f->kind == SCALAR || f->kind == VECTOR)
        f->signature = by_value[f->kind == VECTOR][f->arity == 2];
    return f;
}
