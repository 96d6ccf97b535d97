/* Reductions: of lines that sb_reduce() takes as they are, with short cuts for the commonest; and
 * of groups. gather.c has the rest. */
#include "binding.h"

#include <math.h>

static PyObject *reduce(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int operation = 0;
    array_view x, y, result;
    double correction = 0;
    if (!PyArg_ParseTuple(arguments, "iO&O&O&d", &operation, sbi_parse_input, &x,
                          sbi_parse_optional_input, &y, sbi_parse_output, &result, &correction))
        return NULL;
    size_t result_shape[] = {x.shape[0], operation == SB_CUMSUM ? x.shape[1] : 1, x.shape[2]};
    bool gives_indices = operation == SB_ARGMIN || operation == SB_ARGMAX;
    if (x.axes != 3 || !x.is_float || !sbi_has_shape(&y, 3, x.shape) || !sbi_holds(&y, x.type) ||
        !sbi_has_shape(&result, 3, result_shape) ||
        !(gives_indices ? PyArray_EquivTypenums(result.numpy_type, NPY_INT64) : result.is_float))
        return sbi_mismatch("reduce");

    sb_reduce_args args = {.struct_size = sizeof args,
                           .operation = (sb_reduction)operation,
                           .type = x.type,
                           .result_type = result.type,
                           .outer = x.shape[0],
                           .n = x.shape[1],
                           .inner = x.shape[2],
                           .x = x.data,
                           .y = y.data,
                           .result = result.data,
                           .correction = correction};
    memcpy(args.x_strides, x.strides, sizeof args.x_strides);
    memcpy(args.y_strides, y.strides, sizeof args.y_strides);
    memcpy(args.result_strides, result.strides, sizeof args.result_strides);
    RETURN_WITHOUT_GIL(sb_reduce(&args));
}

static bool is_plain(PyObject *object)
{
    PyArrayObject *array = (PyArrayObject *)object;
    return PyArray_CheckExact(object) && PyArray_ISBEHAVED_RO(array) &&
           (PyArray_TYPE(array) == NPY_FLOAT || PyArray_TYPE(array) == NPY_DOUBLE);
}

/* Takes axes first to end - 1 as one, in C order, if their strides allow. */
static bool join(PyArrayObject *array, int first, int end, size_t *size, ptrdiff_t *stride)
{
    *size = 1;
    *stride = 1;
    for (int axis = end - 1; axis >= first; axis--) {
        ptrdiff_t own = PyArray_STRIDE(array, axis) / PyArray_ITEMSIZE(array);
        if (*size == 1)
            *stride = own;
        else if (PyArray_DIM(array, axis) != 1 && own != *stride * (ptrdiff_t)*size)
            return false;
        *size *= (size_t)PyArray_DIM(array, axis);
    }
    return true;
}

/* One axis, or a tuple of neighbours in order. */
static bool read_axes(PyObject *object, int axes, int *first, int *end)
{
    bool many = PyTuple_CheckExact(object);
    Py_ssize_t count = many ? PyTuple_GET_SIZE(object) : 1;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = many ? PyTuple_GET_ITEM(object, i) : object;
        int overflow = 0;
        long axis = PyLong_CheckExact(item) ? PyLong_AsLongAndOverflow(item, &overflow) : axes;
        axis += axis < 0 ? axes : 0;
        if (overflow != 0 || axis < 0 || axis >= axes || (i > 0 && axis != *end))
            return false;
        *first = i == 0 ? (int)axis : *first;
        *end = (int)axis + 1;
    }
    return count > 0;
}

/* Lets other threads run, unless the work is shorter than that takes. */
static sb_status run(const sb_reduce_args *args)
{
    PyThreadState *thread = args->outer * args->n * args->inner > 500 ? PyEval_SaveThread() : NULL;
    sb_status status = sb_reduce(args);
    if (thread != NULL)
        PyEval_RestoreThread(thread);
    return status;
}

static PyObject *to_scalar(sb_reduce_args args, PyArrayObject *like)
{
    double result = 0;
    args.result = &result;
    sb_status status = run(&args);
    return status == SB_OK ? PyArray_Scalar(&result, PyArray_DESCR(like), NULL)
                           : sbi_none_or_raise(status);
}

static sb_reduce_args one_line(sb_reduction operation, PyArrayObject *x)
{
    sb_reduce_args args =
        sb_reduce_args_for(operation, PyArray_TYPE(x) == NPY_FLOAT ? SB_F32 : SB_F64);
    args.n = (size_t)PyArray_SIZE(x);
    args.x = PyArray_DATA(x);
    return args;
}

/* Without the microseconds that reshaping takes in Python. */
static PyObject *reduce_plain(PyObject *Py_UNUSED(module), PyObject *const *given, Py_ssize_t count)
{
    if (count != 5 || !is_plain(given[1]) || !PyBool_Check(given[3]) ||
        (!PyLong_CheckExact(given[4]) && !PyFloat_Check(given[4])))
        Py_RETURN_NONE;
    PyArrayObject *x = (PyArrayObject *)given[1];
    sb_reduce_args args = one_line((sb_reduction)PyLong_AsLong(given[0]), x);
    bool whole = given[2] == Py_None, keeps = given[3] == Py_True,
         scans = args.operation == SB_CUMSUM;
    int axes = PyArray_NDIM(x), first = 0, end = axes;
    args.correction = PyFloat_AsDouble(given[4]);
    if (PyErr_Occurred())
        return NULL;
    if (axes == 0 || args.operation == SB_ARGMIN || args.operation == SB_ARGMAX ||
        (scans && PyTuple_Check(given[2])) || !(whole || read_axes(given[2], axes, &first, &end)))
        Py_RETURN_NONE;
    if (!(whole && !scans && PyArray_ISONESEGMENT(x)) &&
        !(join(x, 0, first, &args.outer, &args.x_strides[0]) &&
          join(x, first, end, &args.n, &args.x_strides[1]) &&
          join(x, end, axes, &args.inner, &args.x_strides[2])))
        Py_RETURN_NONE;
    if (end - first == axes && !keeps && !scans)
        return to_scalar(args, x);
    if (axes > 1 && PyArray_ISFORTRAN(x) && (scans || axes > 2)) /* as the result should be too */
        Py_RETURN_NONE;

    npy_intp shape[NPY_MAXDIMS];
    int rank = 0;
    for (int a = 0; a < axes; a++) {
        if (a < first || a >= end)
            shape[rank++] = PyArray_DIM(x, a);
        else if (scans ? a == first : keeps)
            shape[rank++] = scans ? (npy_intp)args.n : 1;
    }
    PyObject *result = PyArray_SimpleNew(rank, shape, PyArray_TYPE(x));
    if (result == NULL)
        return NULL;
    args.result = PyArray_DATA((PyArrayObject *)result);
    args.result_strides[0] = (ptrdiff_t)(args.inner * (scans ? args.n : 1));
    args.result_strides[1] = (ptrdiff_t)args.inner;
    args.result_strides[2] = 1;
    sb_status status = run(&args);
    if (status == SB_OK)
        return result;
    Py_DECREF(result);
    return sbi_none_or_raise(status);
}

static PyObject *dot_plain(PyObject *Py_UNUSED(module), PyObject *const *given, Py_ssize_t count)
{
    if (count != 2 || !is_plain(given[0]) || !is_plain(given[1]))
        Py_RETURN_NONE;
    PyArrayObject *x = (PyArrayObject *)given[0], *y = (PyArrayObject *)given[1];
    if (PyArray_NDIM(x) != 1 || !PyArray_SAMESHAPE(x, y) || PyArray_TYPE(x) != PyArray_TYPE(y))
        Py_RETURN_NONE;
    sb_reduce_args args = one_line(SB_DOT, x);
    args.y = PyArray_DATA(y);
    args.x_strides[1] = PyArray_STRIDE(x, 0) / PyArray_ITEMSIZE(x);
    args.y_strides[1] = PyArray_STRIDE(y, 0) / PyArray_ITEMSIZE(y);
    return to_scalar(args, x);
}

/* Of a result of reduce_plain(). */
static PyObject *is_finite(PyObject *Py_UNUSED(module), PyObject *object)
{
    if (!is_plain(object)) {
        double value = PyFloat_AsDouble(object);
        return PyErr_Occurred() ? NULL : PyBool_FromLong(isfinite(value));
    }
    PyArrayObject *array = (PyArrayObject *)object;
    size_t n = PyArray_ISONESEGMENT(array) ? (size_t)PyArray_SIZE(array) : 0;
    return PyBool_FromLong(sbi_all_finite((size_t)PyArray_ITEMSIZE(array), n, PyArray_DATA(array)));
}

/* Sorts the weights by group, which leaves the end of each in `ends`, and sums each run. */
static sb_status sum_groups(const array_view *groups, const array_view *x, const array_view *y,
                            size_t *ends, double *sorted)
{
    const int64_t *group = groups->data;
    for (size_t i = 0; i < x->shape[0]; i++) {
        if ((uint64_t)group[i] >= y->shape[0])
            return SB_ERROR_ARGUMENT;
        ends[group[i] + 1]++;
    }
    for (size_t g = 1; g < y->shape[0]; g++)
        ends[g] += ends[g - 1];
    for (size_t i = 0; i < x->shape[0]; i++)
        sorted[ends[group[i]]++] = ((const double *)x->data)[i];
    for (size_t g = 0, start = 0; g < y->shape[0]; start = ends[g++])
        ((double *)y->data)[g] = ends[g] > start ? sb_sum_f64(ends[g] - start, sorted + start) : 0;
    return SB_OK;
}

/* It keeps the GIL, so that no thread changes a group between the two passes. */
static PyObject *group_sums(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view groups, x, y;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", sbi_parse_input, &groups, sbi_parse_input, &x,
                          sbi_parse_output, &y))
        return NULL;
    if (x.axes != 1 || y.axes != 1 || !sbi_is_run_of(&groups, NPY_INT64, x.shape[0]) ||
        !sbi_is_run_of(&x, NPY_DOUBLE, x.shape[0]) || !sbi_is_run_of(&y, NPY_DOUBLE, y.shape[0]))
        return sbi_mismatch("group_sums");
    size_t *ends = PyMem_Calloc(y.shape[0] + 1, sizeof *ends);
    double *sorted = PyMem_Malloc(x.shape[0] * sizeof *sorted);
    PyObject *outcome = ends == NULL || sorted == NULL ? PyErr_NoMemory()
                        : sum_groups(&groups, &x, &y, ends, sorted) != SB_OK
                            ? sbi_mismatch("group_sums")
                            : Py_NewRef(Py_None);
    PyMem_Free(ends);
    PyMem_Free(sorted);
    return outcome;
}

PyMethodDef sbi_reduction_methods[] = {
    {"reduce", reduce, METH_VARARGS, NULL},
    {"reduce_plain", (PyCFunction)(void (*)(void))reduce_plain, METH_FASTCALL, NULL},
    {"dot_plain", (PyCFunction)(void (*)(void))dot_plain, METH_FASTCALL, NULL},
    {"is_finite", is_finite, METH_O, NULL},
    {"group_sums", group_sums, METH_VARARGS, NULL},
    {"reduce_gathered", sbi_reduce_gathered, METH_VARARGS, NULL},
    {0},
};
