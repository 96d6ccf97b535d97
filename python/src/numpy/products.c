/* matmul, vecdot, matvec and vecmat, and the dot product of each type. NumPy's own leave BLAS for a
 * plain loop at some strides and sizes. These always take our BLAS's blocked product. */
#include "loops.h"

#include <dlfcn.h>
#include <fenv.h>

#include "src/dropin/blas_names.h"
#include "src/frame/view.h"

enum { BY_ROWS = 101, PLAIN = 111, TRANSPOSED, ADJOINT, CONJUGATED, UPPER = 121 };

/* The drop-in's, which has the process's threads, or else the module's own copy. */
static struct {
    __typeof__(cblas_sgemm64_) *s;
    __typeof__(cblas_dgemm64_) *d;
    __typeof__(cblas_cgemm64_) *c, *z;
} gemm;
static struct {
    __typeof__(cblas_sdot64_) *s;
    __typeof__(cblas_ddot64_) *d;
} dot;
static struct {
    __typeof__(cblas_ssyrk64_) *s;
    __typeof__(cblas_dsyrk64_) *d;
} syrk;

static void find_blas(void)
{
    void *dropin = dlopen("libsamebits-blas.so.0", RTLD_LAZY | RTLD_NOLOAD);
#define FIND(t, name)                                                                              \
    name.t = dropin != NULL ? dlsym(dropin, "cblas_" #t #name "64_") : (void *)cblas_##t##name##64_
    FIND(s, gemm);
    FIND(d, gemm);
    FIND(c, gemm);
    FIND(z, gemm);
    FIND(s, dot);
    FIND(d, dot);
    FIND(s, syrk);
    FIND(d, syrk);
}

typedef struct {
    char *data;
    npy_intp rows, columns, row, column; /* the last two in bytes */
} matrix;

typedef struct {
    char *data;
    int transposition;
    int64_t leading;
    void *copy;
} operand;

static bool has_dense_rows(matrix x, npy_intp size)
{
    return (x.columns <= 1 || x.column == size) &&
           (x.rows <= 1 || (x.row % size == 0 && x.row >= x.columns * size));
}

static matrix transposed(matrix x)
{
    return (matrix){x.data, x.columns, x.rows, x.column, x.row};
}

static void copy(matrix to, matrix from, npy_intp size)
{
    for (npy_intp i = 0; i < to.rows; i++)
        for (npy_intp j = 0; j < to.columns; j++)
            memcpy(to.data + i * to.row + j * to.column, from.data + i * from.row + j * from.column,
                   (size_t)size);
}

static matrix dense_like(matrix x, void *data, npy_intp size)
{
    return (matrix){data, x.rows, x.columns, x.columns * size, size};
}

/* Its data is null if it needs a copy, and there is no memory for one. */
static operand operand_of(matrix x, npy_intp size, bool is_input)
{
    bool turned = is_input && !has_dense_rows(x, size);
    matrix stored = turned ? transposed(x) : x;
    if (has_dense_rows(stored, size))
        return (operand){x.data, turned ? TRANSPOSED : PLAIN,
                         Py_MAX(stored.rows > 1 ? stored.row / size : stored.columns, 1), NULL};
    void *memory = PyMem_RawMalloc((size_t)(x.rows * x.columns * size));
    if (memory != NULL && is_input)
        copy(dense_like(x, memory, size), x, size);
    return (operand){memory, PLAIN, Py_MAX(x.columns, 1), memory};
}

enum { HAS_INFINITY = 1, HAS_NAN = 2 };

static int specials_in(matrix x, size_t size, size_t parts)
{
    int found = 0;
    for (npy_intp i = 0; i < x.rows; i++) {
        for (size_t j = 0; j < (size_t)x.columns * parts; j++) {
            const char *p = x.data + i * x.row + (npy_intp)(j >> (parts - 1)) * x.column;
            uint64_t bits = bits_at(size, p + (j & (parts - 1)) * size) & ~sign_bit(size);
            if (bits >= infinity_bits(size))
                found |= bits == infinity_bits(size) ? HAS_INFINITY : HAS_NAN;
        }
    }
    return found;
}

static bool is_finite(operand y, matrix shape, size_t size, size_t parts)
{
    bool finite = true;
    for (npy_intp i = 0; i < shape.rows && finite; i++)
        finite = sbi_all_finite(size, (size_t)shape.columns * parts,
                                y.data + (size_t)(i * y.leading) * parts * size);
    return finite;
}

/* Our BLAS raises no flag, and NumPy warns by them. */
static void raise_flags(matrix a, matrix b, matrix y, size_t size, size_t parts)
{
    int given = specials_in(a, size, parts) | specials_in(b, size, parts);
    if (given == 0)
        (void)feraiseexcept(FE_OVERFLOW);
    if (specials_in(y, size, parts) & ~given & HAS_NAN)
        (void)feraiseexcept(FE_INVALID);
}

/* A matrix times its own transpose has the same bits from half the work. */
static void multiply_symmetric(sb_type type, operand a, npy_intp n, npy_intp k, operand y)
{
    size_t size = sb_type_size(type);
    if (type == SB_F32)
        syrk.s(BY_ROWS, UPPER, a.transposition, n, k, 1, a.data, a.leading, 0, y.data, y.leading);
    else
        syrk.d(BY_ROWS, UPPER, a.transposition, n, k, 1, a.data, a.leading, 0, y.data, y.leading);
    for (size_t i = 1; i < (size_t)n; i++)
        sbi_copy_run((int)size, i, y.data + i * (size_t)y.leading * size, 1, y.data + i * size,
                     y.leading);
}

static void multiply(sb_type type, bool is_complex, bool conjugates, matrix a, matrix b, matrix y)
{
    static const float FLOATS[] = {1, 0, 0};
    static const double DOUBLES[] = {1, 0, 0};
    size_t size = sb_type_size(type), parts = 1 + is_complex;
    npy_intp whole = (npy_intp)(size * parts);
    if (!conjugates && !has_dense_rows(y, whole) && has_dense_rows(transposed(y), whole)) {
        multiply(type, is_complex, false, transposed(b), transposed(a), transposed(y));
        return;
    }
    operand p = operand_of(a, whole, true), q = operand_of(b, whole, true);
    operand r = operand_of(y, whole, false);
    if (conjugates)
        p.transposition = p.transposition == PLAIN ? CONJUGATED : ADJOINT;
#define ARGUMENTS(one, zero)                                                                       \
    BY_ROWS, p.transposition, q.transposition, y.rows, y.columns, a.columns, one, p.data,          \
        p.leading, q.data, q.leading, zero, r.data, r.leading
    if (p.data == NULL || q.data == NULL || r.data == NULL) {
        PyGILState_STATE state = PyGILState_Ensure();
        PyErr_NoMemory();
        PyGILState_Release(state);
    } else {
        if (!is_complex && y.rows >= 100 && y.rows == y.columns && a.data == b.data &&
            a.row == b.column && a.column == b.row)
            multiply_symmetric(type, p, y.rows, a.columns, r);
        else if (type == SB_F32)
            is_complex ? gemm.c(ARGUMENTS(FLOATS, FLOATS + 1)) : gemm.s(ARGUMENTS(1, 0));
        else
            is_complex ? gemm.z(ARGUMENTS(DOUBLES, DOUBLES + 1)) : gemm.d(ARGUMENTS(1, 0));
        if (r.copy != NULL)
            copy(y, dense_like(y, r.copy, whole), whole);
        if (!is_finite(r, y, size, parts))
            raise_flags(a, b, y, size, parts);
    }
    void *copies[] = {p.copy, q.copy, r.copy};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(copies); i++)
        if (copies[i] != NULL)
            PyMem_RawFree(copies[i]);
}

enum { HAS_ROWS = 1, HAS_COLUMNS = 2 };

/* NumPy lists the sizes and the strides of the axes that the signature has. A vector that comes
 * first is conjugated. */
static void products(const replacement *r, char **operands, const npy_intp *sizes,
                     const npy_intp *steps)
{
    bool rows = r->variety & HAS_ROWS, columns = r->variety & HAS_COLUMNS;
    npy_intp m = rows ? sizes[1] : 1, k = sizes[1 + rows], n = columns ? sizes[2 + rows] : 1;
    const npy_intp *step = steps + 3;
    matrix a = {operands[0], m, k, 0, 0}, b = {operands[1], k, n, 0, 0},
           y = {operands[2], m, n, 0, 0};
    a.row = rows ? *step++ : 0;
    a.column = *step++;
    b.row = *step++;
    b.column = columns ? *step++ : 0;
    y.row = rows ? *step++ : 0;
    y.column = columns ? *step : 0;
    npy_intp count = m > 0 && n > 0 ? sizes[0] : 0;
    if (m == 1 && steps[1] == 0 && count > 1) { /* rows that share a matrix are one product */
        a.rows = y.rows = count;
        a.row = steps[0];
        y.row = steps[2];
        count = 1;
    }
    for (; count > 0; count--, a.data += steps[0], b.data += steps[1], y.data += steps[2])
        multiply(r->type, r->is_complex, r->is_complex && !rows, a, b, y);
}

bool sbi_find_product_loop(const char *name, replacement *r)
{
    static const char *const NAMES[] = {"vecdot", "matvec", "vecmat", "matmul"}; /* by variety */
    for (int variety = 0; variety < (int)Py_ARRAY_LENGTH(NAMES); variety++) {
        if (strcmp(name, NAMES[variety]) == 0 && r->type != SB_F16) {
            find_blas();
            r->loop = products;
            r->variety = variety;
        }
    }
    return r->loop != NULL;
}

/* BLAS knows a vector with a negative step by its far end. */
static const char *low_end(const char *x, npy_intp step, npy_intp n)
{
    return step < 0 && n > 0 ? x + (n - 1) * step : x;
}

/* A convolution makes a call for each output, so a real one goes straight to BLAS's dot. */
static inline void one_dot(sb_type type, bool is_complex, matrix a, matrix b, matrix y)
{
    if (is_complex) {
        multiply(type, true, false, a, b, y);
        return;
    }
    npy_intp n = a.columns, size = type == SB_F32 ? 4 : 8;
    const char *p = low_end(a.data, a.column, n), *q = low_end(b.data, b.row, n);
    if (type == SB_F32)
        *(float *)y.data = dot.s(n, p, a.column / size, q, b.row / size);
    else
        *(double *)y.data = dot.d(n, p, a.column / size, q, b.row / size);
    if (!sbi_all_finite((size_t)size, 1, y.data))
        raise_flags(a, b, y, (size_t)size, 1);
}

#define DEFINE_DOT(name, type, is_complex)                                                         \
    static void name(void *a, npy_intp a_step, void *b, npy_intp b_step, void *y, npy_intp n,      \
                     void *Py_UNUSED(array))                                                       \
    {                                                                                              \
        one_dot(type, is_complex, (matrix){a, 1, n, 0, a_step}, (matrix){b, n, 1, b_step, 0},      \
                (matrix){y, 1, 1, 0, 0});                                                          \
    }
DEFINE_DOT(dot_s, SB_F32, false)
DEFINE_DOT(dot_d, SB_F64, false)
DEFINE_DOT(dot_c, SB_F32, true)
DEFINE_DOT(dot_z, SB_F64, true)

PyArray_DotFunc *sbi_dot_function(sb_type type, bool is_complex)
{
    find_blas();
    return type == SB_F32 ? is_complex ? dot_c : dot_s : is_complex ? dot_z : dot_d;
}
