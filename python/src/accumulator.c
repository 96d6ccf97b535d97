/* Accumulators, held in capsules. The Python class keeps two threads from using one at once. */
#include "binding.h"

static const char CAPSULE[] = "samebits.accumulator";

static void destroy(PyObject *capsule)
{
    sb_accumulator_free(PyCapsule_GetPointer(capsule, CAPSULE));
}

static int parse_accumulator(PyObject *capsule, void *accumulator)
{
    return (*(sb_accumulator **)accumulator = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

static PyObject *create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int kind = 0;
    sb_accumulator *accumulator = NULL;
    if (!PyArg_ParseTuple(arguments, "i", &kind))
        return NULL;
    sb_status status = sb_accumulator_new((sb_accumulator_kind)kind, &accumulator);
    if (status != SB_OK)
        return sbi_none_or_raise(status);
    PyObject *capsule = PyCapsule_New(accumulator, CAPSULE, destroy);
    if (capsule == NULL)
        sb_accumulator_free(accumulator);
    return capsule;
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sb_accumulator *accumulator = NULL;
    if (!parse_accumulator(capsule, &accumulator))
        return NULL;
    return Py_BuildValue("iK", (int)sb_accumulator_kind_of(accumulator),
                         (unsigned long long)sb_accumulator_count(accumulator));
}

static PyObject *add(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_accumulator *accumulator = NULL;
    array_view x, y;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", parse_accumulator, &accumulator, sbi_parse_input, &x,
                          sbi_parse_optional_input, &y))
        return NULL;
    if (x.axes != 1 || !x.is_float || !sbi_has_shape(&y, 1, x.shape) || !sbi_holds(&y, x.type))
        return sbi_mismatch("add");
    RETURN_WITHOUT_GIL(
        y.data == NULL ? sb_accumulator_add(accumulator, x.type, x.shape[0], x.data, x.strides[0])
                       : sb_accumulator_add_products(accumulator, x.type, x.shape[0], x.data,
                                                     x.strides[0], y.data, y.strides[0]));
}

static PyObject *merge(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_accumulator *accumulator = NULL, *other = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", parse_accumulator, &accumulator, parse_accumulator,
                          &other))
        return NULL;
    return sbi_none_or_raise(sb_accumulator_merge(accumulator, other));
}

static PyObject *result(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_accumulator *accumulator = NULL;
    int operation = 0;
    double correction = 0;
    array_view y;
    if (!PyArg_ParseTuple(arguments, "O&idO&", parse_accumulator, &accumulator, &operation,
                          &correction, sbi_parse_output, &y))
        return NULL;
    if (y.axes != 0 || !y.is_float)
        return sbi_mismatch("result");
    return sbi_none_or_raise(
        sb_accumulator_result(accumulator, (sb_reduction)operation, correction, y.type, y.data));
}

static PyObject *save(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sb_accumulator *accumulator = NULL;
    char bytes[SB_ACCUMULATOR_MAX_SAVED];
    size_t length = 0;
    if (!parse_accumulator(capsule, &accumulator))
        return NULL;
    sb_status status = sb_accumulator_save(accumulator, sizeof bytes, bytes, &length);
    return status == SB_OK ? PyBytes_FromStringAndSize(bytes, (Py_ssize_t)length)
                           : sbi_none_or_raise(status);
}

static PyObject *load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_accumulator *accumulator = NULL;
    Py_buffer bytes;
    if (!PyArg_ParseTuple(arguments, "O&y*", parse_accumulator, &accumulator, &bytes))
        return NULL;
    sb_status status = sb_accumulator_load(accumulator, (size_t)bytes.len, bytes.buf, NULL);
    PyBuffer_Release(&bytes);
    return sbi_none_or_raise(status);
}

PyMethodDef sbi_accumulator_methods[] = {
    {"accumulator_new", create, METH_VARARGS, NULL},
    {"accumulator_describe", describe, METH_O, NULL},
    {"accumulator_add", add, METH_VARARGS, NULL},
    {"accumulator_merge", merge, METH_VARARGS, NULL},
    {"accumulator_result", result, METH_VARARGS, NULL},
    {"accumulator_save", save, METH_O, NULL},
    {"accumulator_load", load, METH_VARARGS, NULL},
    {0},
};
