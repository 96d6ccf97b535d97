/* The transforms have the model's bits however they are called, and the model is accurate. */
#include "model.h"
#include "src/fft/roots.h"
#include "support.h"

#include <math.h>

enum { KINDS = 8, EVERY_LENGTH = 300, DISTINCT = 3 };
static const double SCALE = 0.7;
static const size_t LONG_LENGTHS[] = {400,  488,  512,  976,  1000, 1009, 1024,
                                      2018, 2187, 3003, 3721, 4096, 2032, 2096,
                                      2110, 2189, 4064, 4378, 5207, 6250, 16384};

static transform kind_of(size_t kind, size_t n)
{
    return (transform){kind & 1 ? SB_F64 : SB_F32, kind & 2 ? SB_FFT_REAL : SB_FFT_COMPLEX,
                       (kind & 4) != 0, n};
}

static size_t element_bytes(transform t, bool output)
{
    return parts_of(t, output) * sb_type_size(t.type);
}

/* A few contiguous lines, with the model's results. A batch repeats them. */
typedef struct {
    transform t;
    sb_fft_plan *plan;
    char *lines[2][DISTINCT]; /* inputs and outputs */
    sb_fft_args args;
    sb_status status;
} problem;

static problem new_problem(transform t, input_kind last_line)
{
    problem p = {.t = t};
    if (sb_fft_plan_new(t.type, t.domain, t.n, &p.plan) != SB_OK)
        cr_assert_fail("%s", sb_last_error());
    rng r = {t.n};
    for (size_t i = 0; i < DISTINCT; i++) {
        for (int side = 0; side < 2; side++)
            p.lines[side][i] = calloc(length_of(t, side), element_bytes(t, side));
        input_fill(&r, t.type, i + 1 == DISTINCT ? last_line : INPUT_ORDINARY,
                   length_of(t, false) * parts_of(t, false), p.lines[0][i]);
        model_transform(t, SCALE, p.lines[0][i], p.lines[1][i]);
    }
    return p;
}

static void free_problem(problem *p)
{
    for (size_t i = 0; i < DISTINCT; i++) {
        free(p->lines[0][i]);
        free(p->lines[1][i]);
    }
    sb_fft_plan_free(p->plan);
}

static void run(void *context)
{
    problem *p = context;
    p->status = (p->t.inverse ? sb_ifft : sb_fft)(p->plan, &p->args);
}

typedef enum { ROWS, COLUMNS, ROWS_UPWARDS, BACKWARDS_WITH_GAPS, LAYOUTS } layout;

/* An array that ends at a page which faults, and whose gaps hold a marker. */
typedef struct {
    guarded memory;
    char *first;
    ptrdiff_t batch_stride, stride;
} array;

static array new_array(const problem *p, bool output, layout how, size_t batch, bool filled)
{
    const ptrdiff_t n = (ptrdiff_t)length_of(p->t, output), lines = (ptrdiff_t)batch;
    const ptrdiff_t size = (ptrdiff_t)element_bytes(p->t, output);
    const ptrdiff_t strides[LAYOUTS][2] = {{n, 1}, {1, lines}, {-n, 1}, {2 * n + 1, -2}};
    array a = {.batch_stride = strides[how][0], .stride = strides[how][1]};
    ptrdiff_t across = (lines - 1) * a.batch_stride, along = (n - 1) * a.stride;
    size_t bytes = (size_t)((labs(across) + labs(along) + 1) * size);
    a.memory = guarded_new(bytes);
    memset(a.memory.begin, 0xa5, (size_t)(a.memory.end - a.memory.begin));
    a.first = guarded_at(a.memory, GUARDED_END, bytes);
    a.first -= ((across < 0 ? across : 0) + (along < 0 ? along : 0)) * size;
    for (ptrdiff_t b = 0; filled && b < lines; b++)
        for (ptrdiff_t j = 0; j < n; j++)
            memcpy(a.first + (b * a.batch_stride + j * a.stride) * size,
                   p->lines[output][b % DISTINCT] + j * size, (size_t)size);
    return a;
}

static void check(problem *p, size_t batch, layout from, layout to, bool in_place)
{
    array x = new_array(p, false, from, batch, true), wanted = new_array(p, true, to, batch, true);
    array y = in_place ? x : new_array(p, true, to, batch, false);
    p->args = (sb_fft_args){sizeof p->args, batch,   SCALE,          x.first, x.batch_stride,
                            x.stride,       y.first, y.batch_stride, y.stride};
    run(p);
    if (p->status != SB_OK)
        cr_assert_fail("%s", sb_last_error());
    assert_same_bits(p->t.type, (size_t)(y.memory.end - y.memory.begin) / sb_type_size(p->t.type),
                     y.memory.begin, wanted.memory.begin,
                     "domain %d, inverse %d, %zu lines of %zu, from layout %d to %d", p->t.domain,
                     p->t.inverse, batch, p->t.n, from, to);
    guarded_free(x.memory);
    guarded_free(wanted.memory);
    if (!in_place)
        guarded_free(y.memory);
}

Test(fft, every_short_length_follows_the_recipe_alone_and_in_a_batch)
{
    for (size_t n = 1; n <= EVERY_LENGTH; n++) {
        for (size_t kind = 0; kind < KINDS; kind++) {
            problem p = new_problem(kind_of(kind, n), INPUT_WIDE);
            for (size_t t = 0; use_target(t); t++) {
                check(&p, 1, ROWS, ROWS, false);
                check(&p, 17, ROWS, ROWS, false);
            }
            free_problem(&p);
        }
    }
}

Test(fft, long_lengths_follow_the_recipe)
{
    for (size_t i = 0; i < SBI_COUNT(LONG_LENGTHS) + 2; i++) {
        bool huge = i >= SBI_COUNT(LONG_LENGTHS);
        for (size_t kind = 0; kind < KINDS; kind += huge ? 7 : 1) {
            size_t n = huge ? 65536 + i % 2 : LONG_LENGTHS[i];
            problem p = new_problem(kind_of(kind, n), INPUT_ORDINARY);
            for (size_t t = 0; use_target(t); t++)
                check(&p, 2, ROWS, ROWS, false);
            free_problem(&p);
        }
    }
}

Test(fft, layout_batch_and_threads_change_nothing)
{
    const size_t lengths[] = {1, 2, 3, 6, 15, 64, 77, 131, 262, 525, 1024}, batches[] = {3, 16, 53};
    for (size_t i = 0; i < SBI_COUNT(lengths) * KINDS; i++) {
        problem p = new_problem(kind_of(i % KINDS, lengths[i / KINDS]), INPUT_ANY);
        for (size_t t = 0; use_target(t); t++) {
            for (size_t j = 0; j < LAYOUTS * SBI_COUNT(batches); j++) {
                layout how = (layout)(j % LAYOUTS);
                cr_assert_eq(sb_set_threads(1 + (i + j) % 3), SB_OK);
                check(&p, batches[j / LAYOUTS], how, (layout)((j + j / LAYOUTS) % LAYOUTS), false);
                if (p.t.domain == SB_FFT_COMPLEX)
                    check(&p, batches[j / LAYOUTS], how, how, true);
            }
        }
        free_problem(&p);
    }
}

Test(fft, zeros_subnormals_infinities_and_nan_follow_the_recipe)
{
    const size_t lengths[] = {1, 2, 4, 9, 12, 131, 512};
    const double values[] = {0.0, -0.0, 0x1p-140, -0x1p-1070, 1, -INFINITY, -NAN};
    for (size_t i = 0; i < SBI_COUNT(lengths) * KINDS * SBI_COUNT(values); i++) {
        transform t = kind_of(i % KINDS, lengths[i / KINDS % SBI_COUNT(lengths)]);
        problem p = new_problem(t, INPUT_ORDINARY);
        size_t count = length_of(t, false) * parts_of(t, false);
        for (size_t j = 0; j < count; j++) {
            double value = j == 1 % count ? values[i / KINDS / SBI_COUNT(lengths)] : values[j % 2];
            if (t.type == SB_F64)
                ((double *)p.lines[0][0])[j] = value;
            else
                ((float *)p.lines[0][0])[j] = (float)value;
        }
        model_transform(t, SCALE, p.lines[0][0], p.lines[1][0]);
        for (size_t target = 0; use_target(target); target++)
            check(&p, 19, ROWS, ROWS, false);
        free_problem(&p);
    }
}

static void plan_and_run(void *context)
{
    problem *p = context;
    sb_fft_plan_free(p->plan);
    p->plan = NULL;
    if (sb_fft_plan_new(p->t.type, p->t.domain, p->t.n, &p->plan) == SB_OK)
        run(p);
}

Test(fft, the_callers_mode_changes_neither_a_plan_nor_a_transform)
{
    for (size_t i = 0; i < 2 * KINDS; i++) {
        problem p = new_problem(kind_of(i % KINDS, i < KINDS ? 262 : 420), INPUT_ORDINARY);
        size_t count = length_of(p.t, true) * parts_of(p.t, true);
        p.args = sb_fft_args_for(p.lines[0][0], p.lines[1][1]);
        p.args.scale = SCALE;
        assert_same_in_every_mode("a transform", plan_and_run, &p, p.t.type, count, p.args.y,
                                  p.lines[1][0]);
        free_problem(&p);
    }
}

static void check_roots(sb_type type, size_t n, int error_bits)
{
    sbi_roots roots = sbi_roots_of_order(n);
    roots.octant = calloc(n / 2 + 1, sizeof *roots.octant);
    sbi_fill_octant(roots, type, error_bits);
    const number *wanted = model_roots(type, n);
    for (size_t k = 0; k < n; k++) {
        sbi_root z = sbi_root_at(roots, k);
        const number got = {z.re + 0.0, z.im + 0.0};
        assert_same_bits(SB_F64, 2, &got, &wanted[k], "w(%zu, %zu) in %s", k, n,
                         sb_type_name(type));
    }
    free(roots.octant);
}

Test(fft, the_roots_are_correctly_rounded_by_either_stage)
{
    for (sb_type type = SB_F32; type <= SB_F64; type++) {
        for (size_t n = 1; n <= EVERY_LENGTH; n++) {
            check_roots(type, n, SBI_ROOT_ERROR_BITS);
            check_roots(type, n, 110);
        }
        check_roots(type, 100003, SBI_ROOT_ERROR_BITS);
        check_roots(type, 1 << 17, SBI_ROOT_ERROR_BITS);
    }
}

static long double part_at(transform t, const char *line, size_t i)
{
    return element_to_double(t.type, element_load(sb_type_size(t.type), line, i));
}

/* Term j of the whole complex input that a line stands for. */
static void input_at(transform t, const char *x, size_t j, long double *z)
{
    size_t parts = parts_of(t, false), stored = j < length_of(t, false) ? j : t.n - j;
    bool is_real = parts == 1 || (t.domain == SB_FFT_REAL && (j == 0 || 2 * j == t.n));
    z[0] = part_at(t, x, stored * parts);
    z[1] = is_real ? 0 : (stored == j ? 1 : -1) * part_at(t, x, stored * parts + 1);
}

/* Against the definition, at no more than about 100 terms, in units of the type's rounding error.
 * It is relative to the root mean square of the whole spectrum, which Parseval gives. */
static double relative_error(const problem *p)
{
    const transform t = p->t;
    long double(*roots)[2] = calloc(t.n, sizeof *roots), (*x)[2] = calloc(t.n, sizeof *x);
    long double squares = 0, errors = 0, terms = 0;
    for (size_t j = 0; j < t.n; j++) {
        long double angle = (t.inverse ? 2 : -2) * acosl(-1) * (long double)j / (long double)t.n;
        roots[j][0] = cosl(angle);
        roots[j][1] = sinl(angle);
        input_at(t, p->lines[0][0], j, x[j]);
        squares += x[j][0] * x[j][0] + x[j][1] * x[j][1];
    }
    for (size_t k = 0; k < length_of(t, true); k += 1 + t.n / 100) {
        terms++;
        long double sum[2] = {0, 0};
        for (size_t j = 0; j < t.n; j++) {
            const long double *w = roots[j * k % t.n];
            sum[0] += x[j][0] * w[0] - x[j][1] * w[1];
            sum[1] += x[j][0] * w[1] + x[j][1] * w[0];
        }
        for (size_t i = 0; i < parts_of(t, true); i++)
            errors += powl(part_at(t, p->args.y, k * parts_of(t, true) + i) - sum[i], 2);
    }
    free(roots);
    free(x);
    return (double)sqrtl(errors / terms / squares) * (t.type == SB_F64 ? 0x1p53 : 0x1p24);
}

/* Rounding errors add like a random walk, over a number of steps that goes with log n. */
Test(fft, the_error_grows_like_the_root_of_log_n)
{
    for (size_t i = 0; i < EVERY_LENGTH / 2 + SBI_COUNT(LONG_LENGTHS); i++) {
        size_t n = i < EVERY_LENGTH / 2 ? i + 1 : LONG_LENGTHS[i - EVERY_LENGTH / 2];
        for (size_t kind = 0; kind < KINDS; kind++) {
            problem p = new_problem(kind_of(kind, n), INPUT_ORDINARY);
            p.args = sb_fft_args_for(p.lines[0][0], p.lines[1][1]);
            run(&p);
            double error = relative_error(&p);
            if (!(error <= 1.5 * sqrt(log2(2 * (double)n))))
                cr_assert_fail("kind %zu, length %zu: an error of %g", kind, n, error);
            free_problem(&p);
        }
    }
}
