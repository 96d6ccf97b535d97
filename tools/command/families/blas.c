/* BLAS in sweep and fingerprint. A kernel is all of one type's routines. */
#include "command/family.h"
#include "src/dropin/blas_names.h"

/* A complex number is two reals, and its routines here are the Hermitian ones. */
typedef struct {
    size_t parts;
    __typeof__(sgemm_) *gemm;
    __typeof__(ssymm_) *symm;
    __typeof__(ssyrk_) *syrk;
    __typeof__(ssyr2k_) *syr2k;
    __typeof__(strsm_) *trsm, *trmm;
    __typeof__(sgemv_) *gemv;
    __typeof__(ssymv_) *symv;
    __typeof__(ssbmv_) *sbmv;
    __typeof__(sger_) *ger;
    __typeof__(strsv_) *trsv, *trmv;
    __typeof__(saxpy_) *axpy;
    __typeof__(srot_) *rot;
    __typeof__(srotg_) *rotg;
    void (*dot)(const void *, const void *, const void *, const void *, const void *, void *);
    void (*nrm2)(const void *, const void *, const void *, void *);
    void (*asum)(const void *, const void *, const void *, void *);
} routines;

/* clang-format off */
#define ROUTINES(parts, t, sy, sb, ger, rot, dot, size) \
    {parts, t##gemm_, t##sy##mm_, t##sy##rk_, t##sy##r2k_, t##trsm_, t##trmm_, t##gemv_, \
     t##sy##mv_, t##sb##mv_, ger, t##trsv_, t##trmv_, t##axpy_, rot, t##rotg_, dot, \
     size##nrm2sub_, size##asumsub_}
static const routines S = ROUTINES(1, s, sy, sb, sger_, srot_, sdotsub_, s),
                      D = ROUTINES(1, d, sy, sb, dger_, drot_, ddotsub_, d),
                      C = ROUTINES(2, c, he, hb, cgerc_, csrot_, cdotcsub_, sc),
                      Z = ROUTINES(2, z, he, hb, zgerc_, zdrot_, zdotcsub_, dz);
/* clang-format on */

#define INT(n) (&(const int){(int)(n)})

typedef struct {
    probe *p;
    const routines *f;
    sb_type type;
    size_t size; /* of a number */
    const void *alpha, *one, *zero;
} context;

static char *numbers(const context *c, size_t n)
{
    return probe_inputs(c->p, c->type, INPUT_UNIT, n * c->f->parts);
}

static char *zeros(const context *c, size_t n)
{
    return probe_alloc(c->p, n, c->size);
}

static char *copy_of(const context *c, size_t n, const void *x)
{
    return memcpy(zeros(c, n), x, n * c->size);
}

static void set(const context *c, void *x, size_t i, double re)
{
    memset((char *)x + i * c->size, 0, c->size);
    element_store(sb_type_size(c->type), x, i * c->f->parts, element_from_double(c->type, re));
}

static context context_of(probe *p, const array_kernel *kernel)
{
    const routines *f = kernel->data;
    context c = {p, f, kernel->type, .size = f->parts * sb_type_size(kernel->type)};
    char *one = zeros(&c, 1);
    set(&c, one, 0, 1);
    c.alpha = numbers(&c, 1);
    c.one = one;
    c.zero = zeros(&c, 1);
    return c;
}

/* Of a dense matrix, stored by columns. */
static char *transposed(const context *c, size_t m, size_t n, const char *x)
{
    char *y = zeros(c, m * n);
    for (size_t i = 0; i < m * n; i++)
        memcpy(y + (i % m * n + i / m) * c->size, x + i * c->size, c->size);
    return y;
}

/* With a heavy diagonal, so that solutions stay finite. */
static char *triangle(const context *c, size_t n)
{
    char *t = numbers(c, n * n);
    for (size_t i = 0; i < n; i++)
        set(c, t, i * (n + 1), (double)(n + i));
    return t;
}

static void compare(const context *c, const char *check, size_t n, const void *expected,
                    const void *got, const char *routine, size_t size)
{
    probe_compare(c->p, check, c->type, n * c->f->parts, expected, got, "%s, size %zu", routine,
                  size);
}

static void check_products(const context *c, size_t m, size_t n, size_t k)
{
    char *a = numbers(c, k * m), *b = numbers(c, k * n), *y = zeros(c, m * n), *z = zeros(c, m * n);
    c->f->gemm("C", "N", INT(m), INT(n), INT(k), c->one, a, INT(k), b, INT(k), c->zero, y, INT(m));
    c->f->dot(INT(k), a, INT(1), b, INT(1), z);
    compare(c, "batch", 1, y, z, "dot", k);
    c->f->gemv("C", INT(k), INT(m), c->one, a, INT(k), b, INT(1), c->zero, z, INT(1));
    compare(c, "batch", m, y, z, "gemv", k);
    char *b_by_rows = transposed(c, k, n, b);
    c->f->gemv("C", INT(k), INT(m), c->one, a, INT(k), b_by_rows, INT(n), c->zero, z, INT(1));
    compare(c, "stride", m, y, z, "gemv", k);
    c->f->gemm("C", "T", INT(m), INT(n), INT(k), c->one, a, INT(k), b_by_rows, INT(n), c->zero, z,
               INT(m));
    compare(c, "layout", m * n, y, z, "gemm", k);

    /* A' A is symmetric, so it serves as the matrix of symm and symv too. */
    char *whole = zeros(c, m * m), *lower = zeros(c, m * m), *x = numbers(c, m * n);
    c->f->gemm("C", "N", INT(m), INT(m), INT(k), c->one, a, INT(k), a, INT(k), c->zero, whole,
               INT(m));
    c->f->syrk("L", "C", INT(m), INT(k), c->one, a, INT(k), c->zero, lower, INT(m));
    compare(c, "batch", m, whole, lower, "syrk", k);
    c->f->gemm("N", "N", INT(m), INT(n), INT(m), c->alpha, whole, INT(m), x, INT(m), c->zero, y,
               INT(m));
    c->f->symm("L", "L", INT(m), INT(n), c->alpha, lower, INT(m), x, INT(m), c->zero, z, INT(m));
    compare(c, "layout", m * n, y, z, "symm", m);
    c->f->symv("U", INT(m), c->alpha, whole, INT(m), x, INT(1), c->zero, z, INT(1));
    compare(c, "batch", m, y, z, "symv", m);
}

static void check_triangles(const context *c, size_t m, size_t n)
{
    char *t = triangle(c, m), *b = numbers(c, m * n);
    for (int solves = 0; solves < 2; solves++) {
        char *all = copy_of(c, m * n, b), *one = copy_of(c, m, b), *rows = transposed(c, m, n, b);
        __typeof__(strsm_) *many = solves ? c->f->trsm : c->f->trmm;
        many("L", "U", "N", "N", INT(m), INT(n), c->one, t, INT(m), all, INT(m));
        (solves ? c->f->trsv : c->f->trmv)("U", "N", "N", INT(m), t, INT(m), one, INT(1));
        compare(c, "batch", m, all, one, solves ? "trsv" : "trmv", m);
        many("R", "U", "T", "N", INT(n), INT(m), c->one, t, INT(m), rows, INT(n));
        compare(c, "layout", m * n, all, transposed(c, n, m, rows), solves ? "trsm" : "trmm", m);
    }
}

static void sweep_blas(probe *p, const array_kernel *kernel)
{
    static const size_t shapes[][3] = {
        {1, 1, 1}, {5, 3, 131}, {17, 33, 7}, {70, 2, 30}, {2, 2, 4500}};
    context c = context_of(p, kernel);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        check_products(&c, shapes[i][0], shapes[i][1], shapes[i][2]);
        check_triangles(&c, shapes[i][0], shapes[i][1]);
    }
}

static void record(const context *c, size_t n, const void *x)
{
    probe_record(c->p, c->type, n * c->f->parts, x);
}

static void record_vectors(const context *c, size_t n)
{
    const routines *f = c->f;
    char *x = numbers(c, n), *y = numbers(c, n), *sums = zeros(c, 5);
    f->axpy(INT(n), c->alpha, x, INT(1), y, INT(1));
    f->rot(INT(n), x, INT(1), y, INT(1), c->alpha, numbers(c, 1));
    f->dot(INT(n), x, INT(1), y, INT(1), sums);
    f->nrm2(INT(n), x, INT(1), sums + c->size);
    f->asum(INT(n), x, INT(1), sums + 2 * c->size);
    f->rotg(x, y, sums + 3 * c->size, sums + 4 * c->size);
    record(c, n, y);
    record(c, 5, sums);
}

/* The product is large enough for threads. */
static void record_blas(probe *p, const array_kernel *kernel)
{
    enum { M = 67, N = 35 };
    context c = context_of(p, kernel);
    const routines *f = c.f;
    size_t k = 800 / (f->parts * f->parts);
    record_vectors(&c, 8300);
    char *a = numbers(&c, M * k), *b = numbers(&c, k * N), *y = numbers(&c, M * N);
    char *t = triangle(&c, M), *x = numbers(&c, M);
    f->gemm("N", "C", INT(M), INT(N), INT(k), c.alpha, a, INT(M), b, INT(N), c.alpha, y, INT(M));
    f->trsm("L", "L", "C", "N", INT(M), INT(N), c.alpha, t, INT(M), y, INT(M));
    f->trmm("R", "L", "N", "U", INT(M), INT(N), c.alpha, t, INT(M), y, INT(M));
    f->ger(INT(M), INT(N), c.alpha, a, INT(1), b, INT(-2), y, INT(M));
    record(&c, M * N, y);
    f->syr2k("U", "N", INT(M), INT(5), c.alpha, a, INT(M), y, INT(M), c.one, t, INT(M));
    f->gemv("T", INT(k), INT(M), c.alpha, a, INT(k), b, INT(1), c.alpha, x, INT(1));
    f->symv("U", INT(M), c.alpha, t, INT(M), b, INT(1), c.one, x, INT(1));
    f->sbmv("L", INT(M), INT(9), c.alpha, t, INT(M), b, INT(1), c.one, x, INT(1));
    record(&c, M * M, t);
    record(&c, M, x);
}

const array_kernel blas_family[] = {
    {"blas_f32", SB_RECIPE, SB_F32, sweep_blas, record_blas, NULL, &S},
    {"blas_f64", SB_RECIPE, SB_F64, sweep_blas, record_blas, NULL, &D},
    {"blas_complex_f32", SB_RECIPE, SB_F32, sweep_blas, record_blas, NULL, &C},
    {"blas_complex_f64", SB_RECIPE, SB_F64, sweep_blas, record_blas, NULL, &Z},
    {0},
};
