/* The usual call of each hot operator. */
#include "hot.h"

#include <float.h>
#include <math.h>

#include "src/layers/internal.h"

/* Whether the elements fill their memory, in any order of the axes. */
static bool is_dense(const array_view *x)
{
    size_t count = sbi_element_count(x), filled = 1;
    for (int round = 0; round < x->axes && !x->contiguous; round++)
        for (int axis = 0; axis < x->axes; axis++)
            filled *= (size_t)x->strides[axis] == filled ? x->shape[axis] : 1;
    return x->contiguous || filled == count;
}

static bool lies_like(const array_view *x, const array_view *like)
{
    bool same = sbi_has_shape(x, like->axes, like->shape) && x->type == like->type;
    for (int axis = 0; same && axis < x->axes; axis++)
        same = x->shape[axis] == 1 || x->strides[axis] == like->strides[axis];
    return same;
}

/* Such as stock would take without an error in any type. */
static bool read_number(PyObject *object, double *value)
{
    int overflow = 0;
    if (PyFloat_CheckExact(object))
        return fabs(*value = PyFloat_AS_DOUBLE(object)) <= FLT_MAX;
    if (!PyLong_CheckExact(object))
        return false;
    *value = (double)PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow == 0 && fabs(*value) < 0x1p53;
}

/* The first arguments, if they are dense and alike; and the tensor to write. */
static PyObject *read_operands(const hot_call *c, Py_ssize_t count, array_view *inputs,
                               array_view *y)
{
    for (Py_ssize_t i = 0; i < count; i++)
        if (i >= c->count || !sbi_read_hot_tensor(c->args[i], &inputs[i]) ||
            !(i == 0 ? is_dense(inputs) : lies_like(&inputs[i], inputs)))
            return NULL;
    if (c->op->in_place) {
        size_t bytes = sbi_element_count(inputs) * sb_type_size(inputs->type);
        for (Py_ssize_t i = 1; i < count; i++) {
            size_t apart =
                sbi_magnitude((ptrdiff_t)((uintptr_t)inputs[i].data - (uintptr_t)inputs->data));
            if (apart != 0 && apart < bytes)
                return NULL;
        }
        *y = *inputs;
        return Py_NewRef(c->args[0]);
    }
    PyObject *result = sbi_new_tensor(c->args[0], 0, NULL, y);
    if (result != NULL && !lies_like(y, inputs))
        Py_CLEAR(result);
    return result;
}

static PyObject *function(const hot_call *c)
{
    array_view x, y;
    PyObject *result = c->count == 1 ? read_operands(c, 1, &x, &y) : NULL;
    if (result == NULL)
        return NULL;
    size_t n = sbi_element_count(&x);
    PyThreadState *thread = sbi_begin_hot_work(n);
    return sbi_end_hot_work(thread, sb_apply(c->op->kernels[x.type], n, x.data, 1, y.data, 1),
                            result);
}

/* `repeated` makes the first operand the second too. */
static PyObject *run_step(const hot_call *c, sbi_step step, Py_ssize_t operands, bool repeated)
{
    array_view inputs[3], y;
    PyObject *result = read_operands(c, operands, inputs, &y);
    if (result == NULL)
        return NULL;
    sbi_view vectors[3] = {{0}};
    for (Py_ssize_t i = 0; i < operands + repeated; i++)
        vectors[i] = sbi_view_of(inputs[repeated ? 0 : i].data, y.type, 0, 1);
    size_t n = sbi_element_count(&y);
    PyThreadState *thread = sbi_begin_hot_work(n);
    return sbi_end_hot_work(
        thread, sbi_map_step(step, n, sbi_view_of(y.data, y.type, 0, 1), vectors), result);
}

/* Of two tensors, or of a tensor and a number. */
static PyObject *arithmetic(const hot_call *c)
{
    sbi_formula formula = (sbi_formula)c->op->variety;
    double alpha = 1, number = 0;
    array_view x;
    if (c->count != 2 || (c->option != NULL && !read_number(c->option, &alpha)))
        return NULL;
    alpha = formula == SBI_DIFFERENCE ? -alpha : alpha;
    if (!read_number(c->args[1], &number))
        return run_step(c, (sbi_step){c->option != NULL ? SBI_PLUS_MULTIPLE : formula, alpha, 0, 0},
                        2, false);
    if (formula == SBI_PRODUCT || formula == SBI_QUOTIENT)
        return run_step(c,
                        formula == SBI_PRODUCT ? (sbi_step){SBI_AFFINE, 0, number, -0.0}
                                               : (sbi_step){SBI_OVER, number, 0, 0},
                        1, false);
    /* For a sum in a half type, stock first rounds the number to that. */
    if (c->option != NULL || !sbi_read_hot_tensor(c->args[0], &x) || x.type < SB_F32)
        return NULL;
    return run_step(c, (sbi_step){SBI_AFFINE, 0, 1, alpha * number}, 1, false);
}

/* Of tensors, and then of up to two numbers. */
static PyObject *formula(const hot_call *c)
{
    sbi_step step = {(sbi_formula)c->op->variety, 1, 0, 0};
    Py_ssize_t tensors =
        step.formula == SBI_PLUS_PRODUCT || step.formula == SBI_PLUS_QUOTIENT ? 3 : 2;
    if ((c->option != NULL && !read_number(c->option, &step.p)) ||
        (c->count > tensors && !read_number(c->args[tensors], &step.p)) ||
        (c->count > tensors + 1 && !read_number(c->args[tensors + 1], &step.q)))
        return NULL;
    return run_step(c, step.formula == SBI_FROM_START ? sbi_interpolation(step.p) : step, tensors,
                    false);
}

static PyObject *square(const hot_call *c)
{
    double exponent = 0;
    if (c->count != 2 || !read_number(c->args[1], &exponent) || exponent != 2)
        return NULL;
    return run_step(c, (sbi_step){SBI_PRODUCT, 0, 0, 0}, 1, true);
}

/* The last two axes of a matrix or a batch, with 0 for one that is broadcast to these sizes. */
static bool read_strides(const array_view *x, int axes, const size_t *shape,
                         sb_matrix_strides *strides)
{
    ptrdiff_t found[3] = {0};
    for (int i = 1; i <= x->axes; i++) {
        if (i > axes || (x->shape[x->axes - i] != shape[axes - i] && x->shape[x->axes - i] != 1))
            return false;
        found[3 - i] = x->shape[x->axes - i] == 1 ? 0 : x->strides[x->axes - i];
    }
    *strides = (sb_matrix_strides){found[0], found[1], found[2]};
    return true;
}

static sb_matrix_strides own_strides(const array_view *x)
{
    return (sb_matrix_strides){x->axes == 3 ? x->strides[0] : 0, x->strides[x->axes - 2],
                               x->strides[x->axes - 1]};
}

/* mm, bmm, and with a first argument to add, addmm. The variety is the number of axes. */
static PyObject *product(const hot_call *c)
{
    enum { LONG_CHAIN = 1 << 20 };
    array_view a, b, addend = {0}, y;
    int axes = c->op->variety;
    bool adds = c->count == 3;
    if (c->count != 2 + adds || !sbi_read_hot_tensor(c->args[adds], &a) ||
        !sbi_read_hot_tensor(c->args[adds + 1], &b) ||
        (adds && !sbi_read_hot_tensor(c->args[0], &addend)) || a.axes != axes || b.axes != axes ||
        !sbi_holds(&b, a.type) || !sbi_holds(&addend, a.type) || sbi_wants_exact_products())
        return NULL;
    size_t batch = axes == 3 ? a.shape[0] : 1, m = a.shape[axes - 2], k = a.shape[axes - 1],
           n = b.shape[axes - 1];
    const size_t all[] = {batch, m, n}, *shape = all + 3 - axes;
    sb_gemm_args args = {.struct_size = sizeof args,
                         .type = a.type,
                         .batch = batch,
                         .m = m,
                         .n = n,
                         .k = k,
                         .alpha = 1,
                         .beta = adds,
                         .a = a.data,
                         .a_strides = own_strides(&a),
                         .b = b.data,
                         .b_strides = own_strides(&b),
                         .c = addend.data};
    if (k != b.shape[axes - 2] || k > LONG_CHAIN || (axes == 3 && b.shape[0] != batch) ||
        !read_strides(&addend, axes, shape, &args.c_strides))
        return NULL;
    PyObject *result = sbi_new_tensor(c->args[adds], axes, shape, &y);
    if (result == NULL)
        return NULL;
    args.y = y.data;
    args.y_strides = own_strides(&y);
    PyThreadState *thread = sbi_begin_hot_work(sbi_times(batch * (m + 6) * n, k) / 16);
    return sbi_end_hot_work(thread, sb_gemm(&args), result);
}

/* Of a contiguous tensor, over all its axes or over neighbours. */
static PyObject *reduction(const hot_call *c)
{
    array_view x, y;
    PyObject *dims = c->count > 1 && c->args[1] != Py_None ? c->args[1] : NULL;
    if (!sbi_read_hot_tensor(c->args[0], &x) || !x.contiguous ||
        (dims != NULL && !PyList_CheckExact(dims)))
        return NULL;
    Py_ssize_t given = dims != NULL ? PyList_GET_SIZE(dims) : 0;
    unsigned chosen = given == 0 ? (1U << x.axes) - 1 : 0;
    for (Py_ssize_t i = 0; i < given; i++) {
        double dim = 0;
        if (!read_number(PyList_GET_ITEM(dims, i), &dim) || dim < -x.axes || dim >= x.axes)
            return NULL;
        chosen |= 1U << ((int)dim + x.axes) % x.axes;
    }
    if ((given > 0 && __builtin_popcount(chosen) != given) ||
        ((chosen + (chosen & -chosen)) & chosen) != 0)
        return NULL;
    size_t shape[MAX_AXES], sizes[] = {1, 1, 1};
    int axes = 0;
    for (int axis = 0; axis < x.axes; axis++) {
        bool reduced = chosen >> axis & 1;
        sizes[reduced ? 1 : chosen >> axis != 0 ? 0 : 2] *= x.shape[axis];
        if (!reduced || (c->count > 2 && c->args[2] == Py_True))
            shape[axes++] = reduced ? 1 : x.shape[axis];
    }
    PyObject *result = sbi_new_tensor(c->args[0], axes, shape, &y);
    if (result == NULL)
        return NULL;
    ptrdiff_t inner = (ptrdiff_t)sizes[2];
    sb_reduce_args args = {.struct_size = sizeof args,
                           .operation = (sb_reduction)c->op->variety,
                           .type = x.type,
                           .result_type = x.type,
                           .outer = sizes[0],
                           .n = sizes[1],
                           .inner = sizes[2],
                           .x = x.data,
                           .x_strides = {(ptrdiff_t)sizes[1] * inner, inner, 1},
                           .result = y.data,
                           .result_strides = {inner, 0, 1}};
    PyThreadState *thread = sbi_begin_hot_work(sbi_element_count(&x));
    return sbi_end_hot_work(thread, sb_reduce(&args), result);
}

static const struct {
    const char *name;
    hot_attempt *attempt;
    int variety;
    const char *keyword;
} OPERATORS[] = {
    {"add.Tensor", arithmetic, SBI_SUM, "alpha"},
    {"sub.Tensor", arithmetic, SBI_DIFFERENCE, "alpha"},
    {"mul.Tensor", arithmetic, SBI_PRODUCT, NULL},
    {"div.Tensor", arithmetic, SBI_QUOTIENT, NULL},
    {"addcmul", formula, SBI_PLUS_PRODUCT, "value"},
    {"addcdiv", formula, SBI_PLUS_QUOTIENT, "value"},
    {"lerp.Scalar", formula, SBI_FROM_START, NULL},
    {"tanh_backward", formula, SBI_TANH_BACKWARD, NULL},
    {"sigmoid_backward", formula, SBI_SIGMOID_BACKWARD, NULL},
    {"hardtanh_backward", formula, SBI_HARDTANH_BACKWARD, NULL},
    {"pow.Tensor_Scalar", square, 0, NULL},
    {"mm", product, 2, NULL},
    {"addmm", product, 2, NULL},
    {"bmm", product, 3, NULL},
    {"sum.dim_IntList", reduction, SB_SUM, NULL},
    {"mean.dim", reduction, SB_MEAN, NULL},
};

bool sbi_find_hot_operator(const char *name, hot_operator *op)
{
    const char *full = PyUnicode_AsUTF8(op->name),
               *end = full != NULL ? full + strcspn(full, ".") : NULL;
    op->in_place = end != NULL && end[-1] == '_';
    for (size_t i = 0; i < Py_ARRAY_LENGTH(OPERATORS); i++) {
        if (strcmp(name, OPERATORS[i].name) == 0) {
            op->attempt = OPERATORS[i].attempt;
            op->variety = OPERATORS[i].variety;
            op->keyword = OPERATORS[i].keyword;
            return true;
        }
    }
    op->attempt = function;
    for (sb_type type = SB_F16; type <= SB_F64; type++)
        if ((op->kernels[type] = sbi_kernel_of(name, type)) == NULL)
            return false;
    return true;
}

PyObject *sbi_map_step_method(PyObject *Py_UNUSED(module), PyObject *arguments)
{
#define FORMULA_NAME(name, ...) #name,
    static const char *const NAMES[] = {SBI_FORMULAS(FORMULA_NAME)};
    const char *name = NULL;
    sbi_step step = {SBI_SUM, 0, 0, 0};
    array_view x[4] = {{0}};
    if (!PyArg_ParseTuple(arguments, "sddO&O&|O&O&", &name, &step.p, &step.q, sbi_parse_output, x,
                          sbi_parse_input, x + 1, sbi_parse_input, x + 2, sbi_parse_input, x + 3))
        return NULL;
    while (step.formula < Py_ARRAY_LENGTH(NAMES) && strcmp(name, NAMES[step.formula]) != 0)
        step.formula++;
    sbi_view vectors[4];
    for (size_t i = 0; i < 4; i++) {
        if (step.formula == Py_ARRAY_LENGTH(NAMES) || !x->is_float ||
            !sbi_has_shape(&x[i], 1, x->shape) || !sbi_holds(&x[i], x->type))
            return sbi_mismatch(name);
        vectors[i] = sbi_view_of(x[i].data, x->type, 0, x[i].strides[0]);
    }
    step = step.formula == SBI_FROM_START ? sbi_interpolation(step.p) : step;
    RETURN_WITHOUT_GIL(sbi_map_step(step, x->shape[0], vectors[0], vectors + 1));
}
