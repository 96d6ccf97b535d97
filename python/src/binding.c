/* Types, the checks of views, and statuses as exceptions. */
#include "binding.h"

static int numpy_types[] = {
    [SB_F16] = NPY_HALF, [SB_BF16] = -1, [SB_F32] = NPY_FLOAT, [SB_F64] = NPY_DOUBLE};

int sbi_numpy_type(sb_type type)
{
    return numpy_types[type];
}

bool sbi_float_type_of(int numpy_type, sb_type *type)
{
    for (sb_type each = SB_F16; each <= SB_F64; each++) {
        if (numpy_type == numpy_types[each] || (each == SB_BF16 && numpy_type == NPY_UINT16)) {
            *type = each;
            return true;
        }
    }
    return false;
}

int sbi_find_bfloat16(void)
{
    PyObject *ml_dtypes = PyImport_ImportModule("ml_dtypes");
    if (ml_dtypes == NULL) {
        if (!PyErr_ExceptionMatches(PyExc_ImportError))
            return -1;
        PyErr_Clear();
        return 0;
    }
    PyObject *scalar = PyObject_GetAttrString(ml_dtypes, "bfloat16");
    PyArray_Descr *descriptor = NULL;
    if (scalar != NULL && PyArray_DescrConverter(scalar, &descriptor))
        numpy_types[SB_BF16] = descriptor->type_num;
    Py_XDECREF(descriptor);
    Py_XDECREF(scalar);
    Py_DECREF(ml_dtypes);
    return numpy_types[SB_BF16] < 0 ? -1 : 0;
}

int sbi_parse_float(PyObject *object, void *value)
{
    double wide = PyFloat_AsDouble(object);
    sb_f64_to_f32(1, &wide, value);
    return !PyErr_Occurred();
}

int sbi_parse_stream(PyObject *object, void *stream)
{
    uint32_t *id = ((sb_stream *)stream)->id;
    return PyArg_Parse(object, "(III)", &id[0], &id[1], &id[2]);
}

bool sbi_has_shape(const array_view *view, int axes, const size_t *shape)
{
    return view->data == NULL ||
           (view->axes == axes && memcmp(view->shape, shape, (size_t)axes * sizeof *shape) == 0);
}

bool sbi_holds(const array_view *view, sb_type type)
{
    return view->data == NULL || (view->is_float && view->type == type);
}

size_t sbi_element_count(const array_view *view)
{
    size_t count = 1;
    for (int axis = 0; axis < view->axes; axis++)
        count *= view->shape[axis];
    return count;
}

bool sbi_is_run_of(const array_view *view, int numpy_type, size_t count)
{
    return view->data == NULL ||
           (view->contiguous && PyArray_EquivTypenums(view->numpy_type, numpy_type) &&
            sbi_element_count(view) == count);
}

PyObject *sbi_mismatch(const char *function)
{
    return PyErr_Format(PyExc_ValueError, "%s: the arrays' shapes or types do not fit together",
                        function);
}

PyObject *sbi_none_or_raise(sb_status status)
{
    if (status == SB_OK)
        Py_RETURN_NONE;
    /* %s, since a message may cut a user's text in the middle of a character. */
    return PyErr_Format(status == SB_ERROR_MEMORY ? PyExc_MemoryError : PyExc_ValueError, "%s",
                        sb_last_error());
}
