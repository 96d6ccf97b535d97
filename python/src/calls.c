/* What a call of one of our ufuncs does before NumPy takes it. */
#include "binding.h"

#include "src/base/guard.h"

enum { MAX_ARGUMENTS = 16 };

static vectorcallfunc numpy_call;

static bool has_keyword(PyObject *names, const char *name)
{
    for (Py_ssize_t i = 0; names != NULL && i < PyTuple_GET_SIZE(names); i++)
        if (PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(names, i), name) == 0)
            return true;
    return false;
}

static bool is_bfloat16(PyObject *object)
{
    if (PyArray_Check(object))
        return PyArray_TYPE((PyArrayObject *)object) == sbi_numpy_type(SB_BF16);
    return strcmp(Py_TYPE(object)->tp_name, "bfloat16") == 0 ||
           strcmp(Py_TYPE(object)->tp_name, "ml_dtypes.bfloat16") == 0;
}

/* Dask takes `dtype` for the result's alone, and no `casting`; and ml_dtypes widens bfloat16 beside
 * a Python float. samebits._ufuncs.call sets both right. */
static bool needs_python(const PyUFuncObject *ufunc, PyObject *const *arguments, bool has_options)
{
    for (int i = 0; i < ufunc->nin; i++) {
        PyObject *x = arguments[i];
        if (PyFloat_CheckExact(x) || PyLong_CheckExact(x)) {
            if (is_bfloat16(arguments[ufunc->nin - 1 - i]))
                return true;
        } else if (has_options && !PyArray_Check(x) &&
                   PyObject_HasAttrString(x, "__dask_graph__")) {
            return true;
        }
    }
    return false;
}

static PyObject *call_in_python(PyObject *ufunc, PyObject **spare, size_t positional,
                                PyObject *names)
{
    PyObject *module = PyImport_ImportModule("samebits._ufuncs");
    PyObject *function = module != NULL ? PyObject_GetAttrString(module, "call") : NULL;
    spare[0] = ufunc;
    PyObject *result =
        function != NULL ? PyObject_Vectorcall(function, spare, positional + 1, names) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(module);
    return result;
}

/* NumPy would round a result a second time to fit a narrower `out`, and no hook of a loop sees
 * that. So with an output, the casting rule is "safe" unless the caller gives a rule or a dtype. */
static PyObject *call_safely(PyObject *ufunc, PyObject **arguments, Py_ssize_t positional,
                             PyObject *names)
{
    static PyObject *casting, *safe;
    if ((casting == NULL && (casting = PyUnicode_InternFromString("casting")) == NULL) ||
        (safe == NULL && (safe = PyUnicode_InternFromString("safe")) == NULL))
        return NULL;
    Py_ssize_t named = names != NULL ? PyTuple_GET_SIZE(names) : 0;
    PyObject *more_names = PyTuple_New(named + 1);
    if (more_names == NULL)
        return NULL;
    for (Py_ssize_t i = 0; i <= named; i++)
        PyTuple_SET_ITEM(more_names, i,
                         Py_NewRef(i < named ? PyTuple_GET_ITEM(names, i) : casting));
    arguments[positional + named] = safe;
    PyObject *result = numpy_call(ufunc, arguments, (size_t)positional, more_names);
    Py_DECREF(more_names);
    return result;
}

static PyObject *route(PyObject *object, PyObject *const *arguments, Py_ssize_t positional,
                       PyObject *names)
{
    const PyUFuncObject *ufunc = (PyUFuncObject *)object;
    Py_ssize_t count = positional + (names != NULL ? PyTuple_GET_SIZE(names) : 0);
    if (positional < ufunc->nin || count > MAX_ARGUMENTS)
        return numpy_call(object, arguments, (size_t)positional, names);
    PyObject *spaced[MAX_ARGUMENTS + 2];
    memcpy(spaced + 1, arguments, (size_t)count * sizeof(PyObject *));
    if (needs_python(ufunc, arguments, count > ufunc->nin))
        return call_in_python(object, spaced, (size_t)positional, names);
    if ((positional > ufunc->nin || has_keyword(names, "out")) && !has_keyword(names, "casting") &&
        !has_keyword(names, "dtype"))
        return call_safely(object, spaced + 1, positional, names);
    return numpy_call(object, arguments, (size_t)positional, names);
}

/* NumPy narrows a Python float itself, so that too must be inside the guard. */
static PyObject *call(PyObject *ufunc, PyObject *const *arguments, size_t flagged_count,
                      PyObject *names)
{
    sbi_guard guard;
    sbi_guard_enter(&guard, sbi_variant());
    PyObject *result = route(ufunc, arguments, PyVectorcall_NARGS(flagged_count), names);
    sbi_guard_leave(&guard);
    return result;
}

void sbi_wrap_calls(PyUFuncObject *ufunc)
{
    numpy_call = ufunc->vectorcall;
    ufunc->vectorcall = call;
}
