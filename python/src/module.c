/* The module samebits._core, with its versions, targets and threads. */
#define SBI_IMPORTS_NUMPY
#include "binding.h"

static PyObject *target(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return PyUnicode_FromString(sb_target());
}

static PyObject *target_at(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t index = 0;
    return PyArg_ParseTuple(arguments, "n", &index)
               ? Py_BuildValue("z", sb_target_at((size_t)index))
               : NULL;
}

static PyObject *set_target(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name = NULL;
    return PyArg_ParseTuple(arguments, "z:set_target", &name)
               ? sbi_none_or_raise(sb_set_target(name))
               : NULL;
}

static PyObject *threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return PyLong_FromSize_t(sb_threads());
}

static PyObject *set_threads(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t count = 0;
    if (!PyArg_ParseTuple(arguments, "n:set_threads", &count))
        return NULL;
    if (count < 0)
        return PyErr_Format(PyExc_ValueError, "set_threads: the count is negative: %zd", count);
    return sbi_none_or_raise(sb_set_threads((size_t)count));
}

static PyMethodDef methods[] = {
    {"target", target, METH_NOARGS, NULL},
    {"target_at", target_at, METH_VARARGS, NULL},
    {"set_target", set_target, METH_VARARGS, NULL},
    {"threads", threads, METH_NOARGS, NULL},
    {"set_threads", set_threads, METH_VARARGS, NULL},
    {0},
};

static int add_constants(PyObject *module)
{
    if (PyModule_AddStringConstant(module, "VERSION", sb_version()) < 0 ||
        PyModule_AddIntConstant(module, "FAST_REVISION", sb_fast_revision()) < 0)
        return -1;
    static const struct {
        const char *name;
        int value;
    } ENUMERATORS[] = {
        {"SUM", SB_SUM},       {"MEAN", SB_MEAN},
        {"DOT", SB_DOT},       {"SUM_SQUARES", SB_SUM_SQUARES},
        {"NORM", SB_NORM},     {"VARIANCE", SB_VARIANCE},
        {"STD", SB_STD},       {"MIN", SB_MIN},
        {"MAX", SB_MAX},       {"ARGMIN", SB_ARGMIN},
        {"ARGMAX", SB_ARGMAX}, {"CUMSUM", SB_CUMSUM},
    };
    for (size_t i = 0; i < Py_ARRAY_LENGTH(ENUMERATORS); i++)
        if (PyModule_AddIntConstant(module, ENUMERATORS[i].name, ENUMERATORS[i].value) < 0)
            return -1;
    return 0;
}

static int add_parts(PyObject *module)
{
    PyMethodDef *parts[] = {sbi_hot_methods,         sbi_layer_methods,  sbi_array_methods,
                            sbi_accumulator_methods, sbi_batch_methods,  sbi_random_methods,
                            sbi_rnn_methods,         sbi_tensor_methods, sbi_numpy_methods,
                            sbi_reduction_methods,   sbi_fft_methods,    sbi_attention_methods,
                            sbi_watch_methods};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(parts); i++)
        if (PyModule_AddFunctions(module, parts[i]) < 0)
            return -1;
    return add_constants(module) < 0 ? -1 : sbi_add_ufuncs(module);
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "samebits._core",
                                     .m_size = -1, .m_methods = methods};
    if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0 || sbi_find_bfloat16() < 0)
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module != NULL && add_parts(module) < 0)
        Py_CLEAR(module);
    return module;
}
