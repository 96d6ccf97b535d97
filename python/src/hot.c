/* How a hot operator is called, counted and given its tensors. It uses no PyTorch header. */
#include "hot.h"

/* From prepare_hot(). */
static PyObject *tensor_class, *parameter_class, *empty_like, *follow_threads, *state;
static PyObject *new_empty_name, *calls_name, *samebits_name, *exact_products_name;

bool sbi_read_hot_tensor(PyObject *object, array_view *view)
{
    PyObject *type = (PyObject *)Py_TYPE(object);
    return (type == tensor_class || type == parameter_class) && sbi_read_view(object, view) &&
           view->is_float && sbi_element_count(view) > 0;
}

PyObject *sbi_new_tensor(PyObject *like, int axes, const size_t *shape, array_view *view)
{
    PyObject *made = NULL;
    if (shape == NULL) {
        made = PyObject_CallOneArg(empty_like, like);
    } else {
        PyObject *sizes = PyTuple_New(axes);
        for (int axis = 0; sizes != NULL && axis < axes; axis++)
            PyTuple_SET_ITEM(sizes, axis, PyLong_FromSize_t(shape[axis]));
        made = sizes != NULL && !PyErr_Occurred()
                   ? PyObject_CallMethodOneArg(like, new_empty_name, sizes)
                   : NULL;
        Py_XDECREF(sizes);
    }
    if (made != NULL && !sbi_read_hot_tensor(made, view)) /* a mode may have made it another way */
        Py_CLEAR(made);
    return made;
}

PyThreadState *sbi_begin_hot_work(size_t work)
{
    enum { LITTLE = 1 << 14 };
    if (work < LITTLE)
        return NULL;
    Py_XDECREF(PyObject_CallNoArgs(follow_threads));
    return PyEval_SaveThread();
}

PyObject *sbi_end_hot_work(PyThreadState *thread, sb_status status, PyObject *result)
{
    if (thread != NULL)
        PyEval_RestoreThread(thread);
    if (status == SB_OK && !PyErr_Occurred())
        return result;
    Py_DECREF(result);
    return PyErr_Occurred() ? NULL : sbi_none_or_raise(status);
}

/* state.calls.samebits[name] += 1 */
static bool count_call(PyObject *name)
{
    PyObject *report = PyObject_GetAttr(state, calls_name);
    PyObject *counter = report != NULL ? PyObject_GetAttr(report, samebits_name) : NULL;
    PyObject *before = counter != NULL ? PyDict_GetItem(counter, name) : NULL;
    PyObject *after = counter != NULL
                          ? PyLong_FromSize_t(before != NULL ? PyLong_AsSize_t(before) + 1 : 1)
                          : NULL;
    bool counted = after != NULL && PyDict_SetItem(counter, name, after) == 0;
    Py_XDECREF(after);
    Py_XDECREF(counter);
    Py_XDECREF(report);
    return counted;
}

bool sbi_wants_exact_products(void)
{
    PyObject *wanted = PyObject_GetAttr(state, exact_products_name);
    Py_XDECREF(wanted);
    return wanted != Py_False;
}

static PyObject *call(PyObject *capsule, PyObject *const *args, Py_ssize_t count,
                      PyObject *keywords)
{
    const hot_operator *op = PyCapsule_GetPointer(capsule, NULL);
    Py_ssize_t named = keywords != NULL ? PyTuple_GET_SIZE(keywords) : 0;
    bool known = named == 0 || (named == 1 && op->keyword != NULL &&
                                PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(keywords, 0),
                                                                 op->keyword) == 0);
    if (known && count > 0 && sbi_has_default_mode()) {
        PyObject *result =
            op->attempt(&(hot_call){op, args, count, named == 1 ? args[count] : NULL});
        if (result != NULL && !count_call(op->name))
            Py_CLEAR(result);
        if (result != NULL || PyErr_Occurred())
            return result;
    }
    return PyObject_Vectorcall(op->slow, args, (size_t)count, keywords);
}

static void release(PyObject *capsule)
{
    hot_operator *op = PyCapsule_GetPointer(capsule, NULL);
    Py_DECREF(op->name);
    Py_DECREF(op->slow);
    PyMem_Free(op);
}

static PyObject *hot(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static PyMethodDef definition = {"hot_kernel", (PyCFunction)(void (*)(void))call,
                                     METH_FASTCALL | METH_KEYWORDS, NULL};
    hot_operator found = {0};
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "sUO", &name, &found.name, &found.slow))
        return NULL;
    if (state == NULL || !sbi_find_hot_operator(name, &found))
        return PyErr_Format(PyExc_LookupError, "%s is not a hot operator", name);
    hot_operator *op = PyMem_Malloc(sizeof *op);
    if (op == NULL)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(op, NULL, release);
    if (capsule == NULL) {
        PyMem_Free(op);
        return NULL;
    }
    *op = found;
    Py_INCREF(op->name);
    Py_INCREF(op->slow);
    PyObject *callable = PyCFunction_New(&definition, capsule);
    Py_DECREF(capsule);
    return callable;
}

static PyObject *prepare_hot(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject **kept[] = {&tensor_class, &parameter_class, &empty_like, &follow_threads, &state};
    if (PyTuple_GET_SIZE(arguments) != Py_ARRAY_LENGTH(kept))
        return sbi_mismatch("prepare_hot");
    for (size_t i = 0; i < Py_ARRAY_LENGTH(kept); i++)
        Py_XSETREF(*kept[i], Py_NewRef(PyTuple_GET_ITEM(arguments, (Py_ssize_t)i)));
    new_empty_name = PyUnicode_InternFromString("new_empty");
    calls_name = PyUnicode_InternFromString("calls");
    samebits_name = PyUnicode_InternFromString("samebits");
    exact_products_name = PyUnicode_InternFromString("exact_products");
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyMethodDef sbi_hot_methods[] = {
    {"hot", hot, METH_VARARGS, NULL},
    {"prepare_hot", prepare_hot, METH_VARARGS, NULL},
    {"map_step", sbi_map_step_method, METH_VARARGS, NULL},
    {0},
};
