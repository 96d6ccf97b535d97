/* What the PyTorch backend needs beyond arrays.c. It uses no PyTorch header. */
#include "numpy/loops.h"

#include <fenv.h>
#include <float.h>

static bool read_sizes(PyObject *tuple, npy_intp unit, npy_intp *sizes)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++)
        sizes[i] = PyLong_AsSsize_t(PyTuple_GET_ITEM(tuple, i)) * unit;
    return !PyErr_Occurred();
}

/* A new reference. Weights mapped from a safetensors file may start at any byte. PyTorch reads them
 * where they lie, and so can our kernels, which use no aligned load on a caller's array; a copy in
 * each call would triple the time of decoding. So their type is one that asks for no alignment. */
static PyArray_Descr *type_at(PyArray_Descr *type, const void *data)
{
    if ((uintptr_t)data % (uintptr_t)PyDataType_ALIGNMENT(type) == 0)
        return (PyArray_Descr *)Py_NewRef(type);
    PyArray_Descr *packed = PyArray_DescrNew(type);
    if (packed != NULL)
        packed->alignment = 1;
    return packed;
}

static PyObject *view(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *owner = NULL, *address = NULL, *shape = NULL, *strides = NULL;
    PyArray_Descr *type = NULL;
    if (!PyArg_ParseTuple(arguments, "OOO!O!O!", &owner, &address, &PyArrayDescr_Type, &type,
                          &PyTuple_Type, &shape, &PyTuple_Type, &strides))
        return NULL;
    Py_ssize_t axes = PyTuple_GET_SIZE(shape);
    if (axes > NPY_MAXDIMS || axes != PyTuple_GET_SIZE(strides))
        return sbi_mismatch("view");
    npy_intp sizes[NPY_MAXDIMS], steps[NPY_MAXDIMS];
    void *data = PyLong_AsVoidPtr(address);
    if (!read_sizes(shape, 1, sizes) || !read_sizes(strides, PyDataType_ELSIZE(type), steps))
        return NULL;
    if (data == NULL && PyArray_MultiplyList(sizes, (int)axes) != 0)
        return PyErr_Format(PyExc_ValueError, "the tensor has no storage");

    /* NumPy would allocate for a null address. */
    static double nothing;
    type = type_at(type, data);
    if (type == NULL)
        return NULL;
    PyObject *array =
        PyArray_NewFromDescr(&PyArray_Type, type, (int)axes, sizes, steps,
                             data != NULL ? data : &nothing, NPY_ARRAY_WRITEABLE, NULL);
    if (array != NULL && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) < 0)
        Py_CLEAR(array);
    return array;
}

/* GOMP_parallel, which the OpenMP libraries of GCC, LLVM and Intel all export. */
typedef void openmp_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);

typedef struct {
    sb_task *task;
    void *job;
    size_t tasks;
    _Atomic size_t next;
} team_work;

static void take_tasks(void *data)
{
    team_work *work = data;
    for (size_t i = work->next++; i < work->tasks; i = work->next++)
        work->task(work->job, i);
}

static void run_on_openmp(void *entry, size_t tasks, sb_task *task, void *job)
{
    openmp_parallel *parallel = NULL;
    memcpy((void *)&parallel, (const void *)&entry, sizeof parallel);
    /* The whole team, as in PyTorch: OpenMP ends the threads that a smaller one leaves out. */
    parallel(take_tasks, &(team_work){.task = task, .job = job, .tasks = tasks}, 0, 0);
}

static PyObject *share_threads(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t count = 0;
    PyObject *address = NULL;
    if (!PyArg_ParseTuple(arguments, "nO", &count, &address))
        return NULL;
    void *entry = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred())
        return NULL;
    return sbi_none_or_raise(entry != NULL ? sb_set_executor((size_t)count, run_on_openmp, entry)
                                           : sb_set_threads((size_t)count));
}

bool sbi_has_default_mode(void)
{
    static const volatile double tiny = DBL_MIN;
    volatile double subnormal = tiny / 2;
    return 1 + tiny == 1 - tiny && subnormal != 0;
}

static PyObject *has_default_mode(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return PyBool_FromLong(sbi_has_default_mode());
}

static PyObject *in_default_mode(PyObject *Py_UNUSED(module), PyObject *function)
{
    fenv_t callers;
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    PyObject *result = PyObject_CallNoArgs(function);
    (void)fesetenv(&callers);
    return result;
}

static PyObject *apply_complex(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name = NULL;
    array_view a, b, y;
    if (!PyArg_ParseTuple(arguments, "sO&O&O&", &name, sbi_parse_input, &a,
                          sbi_parse_optional_input, &b, sbi_parse_output, &y))
        return NULL;
    replacement r = {.type = y.numpy_type == NPY_CFLOAT ? SB_F32 : SB_F64};
    if ((y.numpy_type != NPY_CFLOAT && y.numpy_type != NPY_CDOUBLE) || y.axes != 1 ||
        !sbi_has_shape(&a, 1, y.shape) || !sbi_has_shape(&b, 1, y.shape) ||
        a.numpy_type != y.numpy_type || (b.data != NULL && b.numpy_type != y.numpy_type) ||
        !sbi_find_complex_loop(name, &r))
        return sbi_mismatch(name);
    const array_view *views[] = {&a, b.data != NULL ? &b : &y, &y};
    char *operands[3];
    npy_intp steps[3], n = (npy_intp)y.shape[0];
    for (size_t i = 0; i < 3; i++) {
        operands[i] = views[i]->data;
        steps[i] = views[i]->strides[0] * 2 * (npy_intp)sb_type_size(r.type);
    }
    RETURN_WITHOUT_GIL((r.loop(&r, operands, &n, steps), SB_OK));
}

PyMethodDef sbi_tensor_methods[] = {
    {"add_rows", sbi_add_rows, METH_VARARGS, NULL},
    {"apply_complex", apply_complex, METH_VARARGS, NULL},
    {"has_default_mode", has_default_mode, METH_NOARGS, NULL},
    {"in_default_mode", in_default_mode, METH_O, NULL},
    {"set_array_viewer", sbi_set_array_viewer, METH_O, NULL},
    {"view", view, METH_VARARGS, NULL},
    {"share_threads", share_threads, METH_VARARGS, NULL},
    {0},
};
