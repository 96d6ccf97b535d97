/* The one way in for arrays: a NumPy array or a DLPack tensor becomes a view of its memory. */
#include "binding.h"

/* As much of DLPack 1's DLTensor and DLPackExchangeAPI as is used here. */
typedef struct {
    void *data;
    int32_t device_type, device_id, axes;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_tensor;

typedef struct {
    uint32_t major, minor;
    const void *earlier, *allocate, *export, *import;
    int (*describe)(void *object, dl_tensor *tensor);
} dl_exchange;

enum { DL_CPU = 1, DL_INT = 0, DL_FLOAT = 2, DL_BFLOAT = 4, DL_COMPLEX = 5, DL_BOOL = 6 };

/* For tensors whose class has no exchange table: a function that gives a NumPy view. */
static PyObject *as_array;

PyObject *sbi_set_array_viewer(PyObject *Py_UNUSED(module), PyObject *function)
{
    Py_XSETREF(as_array, Py_NewRef(function));
    Py_RETURN_NONE;
}

/* Null if the class has none. The last class that had one is remembered. */
static const dl_exchange *exchange_of(PyTypeObject *type)
{
    static PyTypeObject *known;
    static const dl_exchange *table;
    if (known != NULL && PyType_IsSubtype(type, known))
        return table;
    PyObject *capsule = PyObject_GetAttrString((PyObject *)type, "__dlpack_c_exchange_api__");
    const dl_exchange *found =
        capsule != NULL ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
    Py_XDECREF(capsule);
    PyErr_Clear();
    if (found == NULL || found->major != 1 || found->describe == NULL)
        return NULL;
    Py_XSETREF(known, (PyTypeObject *)Py_NewRef((PyObject *)type));
    return table = found;
}

static int numpy_type_of(const dl_tensor *x)
{
    static const struct {
        int code, bits, numpy_type;
    } TYPES[] = {{DL_FLOAT, 32, NPY_FLOAT},    {DL_FLOAT, 64, NPY_DOUBLE},
                 {DL_FLOAT, 16, NPY_HALF},     {DL_BFLOAT, 16, NPY_UINT16},
                 {DL_INT, 64, NPY_INT64},      {DL_BOOL, 8, NPY_BOOL},
                 {DL_COMPLEX, 64, NPY_CFLOAT}, {DL_COMPLEX, 128, NPY_CDOUBLE}};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(TYPES) && x->lanes == 1; i++)
        if (x->code == TYPES[i].code && x->bits == TYPES[i].bits)
            return TYPES[i].numpy_type;
    return NPY_NOTYPE;
}

static bool read_tensor(const dl_exchange *exchange, PyObject *object, array_view *view)
{
    static double nothing; /* null means absent */
    dl_tensor x;
    if (exchange->describe(object, &x) != 0 || x.device_type != DL_CPU || x.axes > MAX_AXES)
        return false;
    *view = (array_view){.axes = x.axes, .numpy_type = numpy_type_of(&x), .contiguous = true};
    size_t count = 1;
    for (int axis = x.axes - 1; axis >= 0; count *= view->shape[axis--]) {
        view->shape[axis] = (size_t)x.shape[axis];
        view->strides[axis] = x.strides != NULL ? x.strides[axis] : (ptrdiff_t)count;
        view->contiguous &= x.shape[axis] == 1 || (size_t)view->strides[axis] == count;
    }
    view->contiguous |= count == 0;
    view->data = x.data != NULL ? (char *)x.data + x.byte_offset : (void *)&nothing;
    return view->numpy_type != NPY_NOTYPE && (x.data != NULL || count == 0);
}

static bool read_array(PyArrayObject *array, array_view *view)
{
    if (!PyArray_Check(array) || !PyArray_ISBEHAVED_RO(array) || PyArray_NDIM(array) > MAX_AXES ||
        PyArray_ITEMSIZE(array) == 0)
        return false;
    *view = (array_view){.data = PyArray_DATA(array),
                         .axes = PyArray_NDIM(array),
                         .numpy_type = PyArray_TYPE(array),
                         .contiguous = PyArray_IS_C_CONTIGUOUS(array)};
    for (int axis = 0; axis < view->axes; axis++) {
        view->shape[axis] = (size_t)PyArray_DIM(array, axis);
        view->strides[axis] = PyArray_STRIDE(array, axis) / PyArray_ITEMSIZE(array);
    }
    return true;
}

bool sbi_read_view(PyObject *object, array_view *view)
{
    bool read = false;
    const dl_exchange *exchange = NULL;
    if (PyArray_Check(object)) {
        read = read_array((PyArrayObject *)object, view);
    } else if ((exchange = exchange_of(Py_TYPE(object))) != NULL) {
        read = read_tensor(exchange, object, view);
    } else if (as_array != NULL) {
        PyObject *array = PyObject_CallOneArg(as_array, object); /* the object keeps the memory */
        read = array != NULL && read_array((PyArrayObject *)array, view);
        Py_XDECREF(array);
    }
    if (read)
        view->is_float = sbi_float_type_of(view->numpy_type, &view->type);
    else
        PyErr_Clear();
    return read;
}

int sbi_parse_input(PyObject *object, void *view)
{
    if (sbi_read_view(object, view))
        return 1;
    PyErr_SetString(PyExc_TypeError, "expected an aligned array in native byte order, on the CPU");
    return 0;
}

int sbi_parse_output(PyObject *object, void *view)
{
    return sbi_parse_input(object, view) &&
           (!PyArray_Check(object) ||
            PyArray_FailUnlessWriteable((PyArrayObject *)object, "the output") == 0);
}

int sbi_parse_optional_input(PyObject *object, void *view)
{
    *(array_view *)view = (array_view){0};
    return object == Py_None || sbi_parse_input(object, view);
}

int sbi_parse_optional_output(PyObject *object, void *view)
{
    *(array_view *)view = (array_view){0};
    return object == Py_None || sbi_parse_output(object, view);
}

int sbi_parse_tensor(PyObject *object, void *tensor)
{
    array_view x;
    if (!sbi_parse_optional_input(object, &x))
        return 0;
    if (x.data != NULL && (!x.is_float || x.axes == 0 || x.axes > SB_MAX_RANK)) {
        PyErr_SetString(PyExc_TypeError, "expected a floating-point array with one to five axes");
        return 0;
    }
    sb_tensor *made = tensor;
    *made = (sb_tensor){x.data, x.type, x.axes, {0}, {0}};
    memcpy(made->shape, x.shape, sizeof made->shape);
    memcpy(made->strides, x.strides, sizeof made->strides);
    return 1;
}
