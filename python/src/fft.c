/* Fourier transforms along one axis of arrays with any number of axes. */
#include "binding.h"

static const char CAPSULE[] = "samebits.fft_plan";

typedef struct {
    sb_fft_plan *plan;
    npy_intp n;
    bool is_real;
    int signal_type, spectrum_type; /* NumPy's */
    double scales[3];               /* 1, 1 / sqrt(n) and 1 / n, whatever the rounding mode */
} planned;

static void free_planned(PyObject *capsule)
{
    planned *p = PyCapsule_GetPointer(capsule, CAPSULE);
    sb_fft_plan_free(p->plan);
    PyMem_Free(p);
}

static PyObject *fft_plan(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t n = 0;
    int is_real = 0, is_double = 0;
    if (!PyArg_ParseTuple(arguments, "npp:fft_plan", &n, &is_real, &is_double))
        return NULL;
    planned *p = PyMem_Malloc(sizeof *p);
    if (p == NULL)
        return PyErr_NoMemory();
    int spectrum_type = is_double ? NPY_CDOUBLE : NPY_CFLOAT;
    int real_type = is_double ? NPY_DOUBLE : NPY_FLOAT;
    *p = (planned){NULL, n, is_real, is_real ? real_type : spectrum_type, spectrum_type, {0}};
    const double lengths[] = {(double)n, (double)n, (double)n}, powers[] = {0, -0.5, -1};
    sb_pow_f64(3, lengths, powers, p->scales);

    PyThreadState *thread = PyEval_SaveThread();
    sb_status status = sb_fft_plan_new(is_double ? SB_F64 : SB_F32,
                                       is_real ? SB_FFT_REAL : SB_FFT_COMPLEX, (size_t)n, &p->plan);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        status == SB_OK ? PyCapsule_New(p, CAPSULE, free_planned) : sbi_none_or_raise(status);
    if (capsule == NULL) {
        sb_fft_plan_free(p->plan);
        PyMem_Free(p);
    }
    return capsule;
}

/* Steps are in bytes. */
typedef struct {
    npy_intp size, x_step, y_step;
} axis;

/* The axes other than `along`, joined where both arrays allow. Returns their count, at least 1. */
static int batch_axes(PyArrayObject *x, PyArrayObject *y, int along, axis *axes)
{
    int count = 0;
    axes[0] = (axis){1, 0, 0};
    for (int k = 0; k < PyArray_NDIM(x); k++) {
        axis a = {PyArray_DIM(x, k), PyArray_STRIDE(x, k), PyArray_STRIDE(y, k)};
        if (k == along || a.size == 1)
            continue;
        if (count > 0 && axes[count - 1].x_step == a.size * a.x_step &&
            axes[count - 1].y_step == a.size * a.y_step)
            a.size *= axes[--count].size;
        axes[count++] = a;
    }
    return count > 0 ? count : 1;
}

/* The library's batch should fill its vectors, and then lie close together. */
static bool is_better_batch(axis a, axis b)
{
    enum { ENOUGH = 16 };
    return a.size >= ENOUGH && b.size >= ENOUGH ? labs(a.y_step) < labs(b.y_step) : a.size > b.size;
}

static sb_status run(const planned *p, bool inverse, sb_fft_args args, int count, const axis *axes)
{
    if (count == 0)
        return (inverse ? sb_ifft : sb_fft)(p->plan, &args);
    sb_status status = SB_OK;
    for (npy_intp i = 0; i < axes->size && status == SB_OK; i++) {
        sb_fft_args part = args;
        part.x = (const char *)args.x + i * axes->x_step;
        part.y = (char *)args.y + i * axes->y_step;
        status = run(p, inverse, part, count - 1, axes + 1);
    }
    return status;
}

/* An aligned complex array may still have strides that are no whole number of elements. */
static bool is_plain(PyArrayObject *a, int type)
{
    bool plain = PyArray_TYPE(a) == type && PyArray_ISALIGNED(a) && PyArray_ISNOTSWAPPED(a);
    for (int k = 0; plain && k < PyArray_NDIM(a); k++)
        plain = PyArray_DIM(a, k) == 1 || PyArray_STRIDE(a, k) % PyArray_ITEMSIZE(a) == 0;
    return plain;
}

static PyObject *fft(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule = NULL;
    PyArrayObject *x = NULL, *y = NULL;
    int inverse = 0, scaling = 0, along = 0;
    if (!PyArg_ParseTuple(arguments, "OpiO!O!i:fft", &capsule, &inverse, &scaling, &PyArray_Type,
                          &x, &PyArray_Type, &y, &along))
        return NULL;
    const planned *p = PyCapsule_GetPointer(capsule, CAPSULE);
    if (p == NULL || PyArray_FailUnlessWriteable(y, "output array") < 0)
        return NULL;
    PyArrayObject *signal = inverse ? y : x, *spectrum = inverse ? x : y;
    bool fits = scaling >= 0 && scaling <= 2 && along >= 0 && along < PyArray_NDIM(x) &&
                PyArray_NDIM(x) == PyArray_NDIM(y) && PyArray_DIM(signal, along) == p->n &&
                PyArray_DIM(spectrum, along) == (p->is_real ? p->n / 2 + 1 : p->n);
    for (int k = 0; fits && k < PyArray_NDIM(x); k++)
        fits = k == along || PyArray_DIM(x, k) == PyArray_DIM(y, k);
    if (!fits || !is_plain(signal, p->signal_type) || !is_plain(spectrum, p->spectrum_type))
        Py_RETURN_FALSE;
    if (PyArray_SIZE(y) == 0)
        Py_RETURN_TRUE;

    axis axes[NPY_MAXDIMS];
    int count = batch_axes(x, y, along, axes), best = 0;
    for (int k = 1; k < count; k++)
        best = is_better_batch(axes[k], axes[best]) ? k : best;
    sb_fft_args args = sb_fft_args_for(PyArray_DATA(x), PyArray_DATA(y));
    args.batch = (size_t)axes[best].size;
    args.scale = p->scales[scaling];
    args.x_batch_stride = axes[best].x_step / PyArray_ITEMSIZE(x);
    args.y_batch_stride = axes[best].y_step / PyArray_ITEMSIZE(y);
    args.x_stride = PyArray_STRIDE(x, along) / PyArray_ITEMSIZE(x);
    args.y_stride = PyArray_STRIDE(y, along) / PyArray_ITEMSIZE(y);
    axes[best] = axes[--count];

    PyThreadState *thread = PyEval_SaveThread();
    sb_status status = run(p, inverse, args, count, axes);
    PyEval_RestoreThread(thread);
    return status == SB_OK ? PyBool_FromLong(1) : sbi_none_or_raise(status);
}

PyMethodDef sbi_fft_methods[] = {
    {"fft_plan", fft_plan, METH_VARARGS, NULL},
    {"fft", fft, METH_VARARGS, NULL},
    {0},
};
