/* For `samebits trace`: tells Python of each call of any ufunc, and finds the user's line. */
#include "loops.h"

/* before(ufunc, method, arguments, options) gives None, or a function for the result; that gets
 * None if the call fails. The call itself is made from here, so that a warning names the line that
 * it always did. */
static PyObject *before;

static PyObject *finish(PyObject *after, PyObject *result)
{
    if (after != Py_None) {
        PyObject *type = NULL, *value = NULL, *traceback = NULL;
        PyErr_Fetch(&type, &value, &traceback);
        PyObject *done =
            PyObject_CallFunction(after, "(N)", Py_BuildValue(result ? "(O)" : "", result));
        if (result == NULL)
            PyErr_Restore(type, value, traceback);
        else if (done == NULL)
            Py_CLEAR(result);
        Py_XDECREF(done);
    }
    Py_DECREF(after);
    return result;
}

static PyObject *announce(PyObject *ufunc, const char *method, PyObject *arguments,
                          PyObject *options)
{
    return PyObject_CallFunction(before, "OsOO", ufunc, method, arguments,
                                 options != NULL ? options : Py_None);
}

static PyObject *call(PyObject *ufunc, PyObject *arguments, PyObject *options)
{
    PyObject *after = announce(ufunc, "__call__", arguments, options);
    return after != NULL ? finish(after, PyVectorcall_Call(ufunc, arguments, options)) : NULL;
}

typedef PyObject *fast_method(PyObject *, PyObject *const *, Py_ssize_t, PyObject *);
static const char *const METHODS[] = {"reduce", "accumulate", "reduceat", "outer", "at"};
static PyMethodDef stock[sizeof METHODS / sizeof *METHODS];

static PyObject *call_method(const PyMethodDef *method, PyObject *ufunc, PyObject *const *given,
                             Py_ssize_t count, PyObject *names)
{
    PyObject *arguments = PyTuple_New(count), *options = PyDict_New();
    bool ok = arguments != NULL && options != NULL;
    for (Py_ssize_t i = 0; ok && i < count; i++)
        PyTuple_SET_ITEM(arguments, i, Py_NewRef(given[i]));
    for (Py_ssize_t i = 0; ok && names != NULL && i < PyTuple_GET_SIZE(names); i++)
        ok = PyDict_SetItem(options, PyTuple_GET_ITEM(names, i), given[count + i]) == 0;
    PyObject *after = ok ? announce(ufunc, method->ml_name, arguments, options) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(options);
    fast_method *function = (fast_method *)(void (*)(void))method->ml_meth;
    return after != NULL ? finish(after, function(ufunc, given, count, names)) : NULL;
}

#define FAST(i)                                                                                    \
    static PyObject *fast_##i(PyObject *ufunc, PyObject *const *given, Py_ssize_t count,           \
                              PyObject *names)                                                     \
    {                                                                                              \
        return call_method(&stock[i], ufunc, given, count, names);                                 \
    }
/* clang-format off */
FAST(0) FAST(1) FAST(2) FAST(3) FAST(4)
static fast_method *const FAST_METHODS[] = {fast_0, fast_1, fast_2, fast_3, fast_4};
/* clang-format on */

static PyObject *at_with_tuple(PyObject *ufunc, PyObject *arguments)
{
    PyObject *after = announce(ufunc, "at", arguments, NULL);
    return after != NULL ? finish(after, stock[4].ml_meth(ufunc, arguments)) : NULL;
}

/* It changes the type and its table of methods, and so reaches every ufunc, whoever holds it or a
 * bound method of it. That lasts as long as the process. */
static PyObject *watch_ufuncs(PyObject *Py_UNUSED(module), PyObject *function)
{
    if (before != NULL)
        Py_RETURN_NONE;
    before = Py_NewRef(function);
    PyUFunc_Type.tp_flags &= ~Py_TPFLAGS_HAVE_VECTORCALL;
    PyUFunc_Type.tp_call = call;
    for (PyMethodDef *method = PyUFunc_Type.tp_methods; method->ml_name != NULL; method++) {
        for (size_t i = 0; i < Py_ARRAY_LENGTH(METHODS); i++) {
            if (strcmp(method->ml_name, METHODS[i]) != 0)
                continue;
            stock[i] = *method;
            if (method->ml_flags == (METH_FASTCALL | METH_KEYWORDS))
                method->ml_meth = (PyCFunction)(void (*)(void))FAST_METHODS[i];
            else if (method->ml_flags == METH_VARARGS && i == 4)
                method->ml_meth = at_with_tuple;
        }
    }
    Py_RETURN_NONE;
}

/* ---- Lines ---- */

/* Tuples of the starts of paths: NumPy's and ours, and those of all that is installed. */
static PyObject *own_folders, *installed_folders;

static bool is_under(PyObject *path, PyObject *folders)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(folders); i++)
        if (PyUnicode_Tailmatch(path, PyTuple_GET_ITEM(folders, i), 0, PY_SSIZE_T_MAX, -1) == 1)
            return true;
    return false;
}

/* The line that called NumPy; and if that is in an installed package, the user's own. */
static void add_lines(char *text, size_t size)
{
    PyFrameObject *frame = PyThreadState_GetFrame(PyThreadState_Get());
    for (bool is_done = false; frame != NULL;) {
        PyCodeObject *code = PyFrame_GetCode(frame);
        PyObject *path = code->co_filename;
        bool is_own = is_under(path, own_folders);
        is_done = !is_own && !is_under(path, installed_folders);
        const char *name = is_done || (!is_own && *text == '\0') ? PyUnicode_AsUTF8(path) : NULL;
        size_t used = strlen(text);
        if (name != NULL)
            (void)snprintf(text + used, size - used, "%s%s:%d", used > 0 ? "\t" : "", name,
                           PyFrame_GetLineNumber(frame));
        Py_DECREF(code);
        Py_SETREF(frame, is_done ? NULL : PyFrame_GetBack(frame));
    }
}

/* It is called from within libm and BLAS, on any thread, and so runs no Python code. */
static void find_lines(char *text, size_t size)
{
    if (PyGILState_GetThisThreadState() == NULL)
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    int collects = PyGC_Disable();
    add_lines(text, size);
    if (collects)
        (void)PyGC_Enable();
    PyErr_Restore(type, value, traceback);
    PyGILState_Release(state);
}

static PyObject *line_finder(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *own = NULL, *installed = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyTuple_Type, &own, &PyTuple_Type, &installed))
        return NULL;
    Py_XSETREF(own_folders, Py_NewRef(own));
    Py_XSETREF(installed_folders, Py_NewRef(installed));
    return PyLong_FromSize_t((size_t)find_lines);
}

PyMethodDef sbi_watch_methods[] = {
    {"watch_ufuncs", watch_ufuncs, METH_O, NULL},
    {"line_finder", line_finder, METH_VARARGS, NULL},
    {0},
};
