/* Streams, distributions and dropout. A stream is a tuple of its three words, and a distribution
 * fills a contiguous array. The Python layer checks that seeds and offsets fit in 64 bits. */
#include "binding.h"

static PyObject *tuple_of(sb_stream stream)
{
    return Py_BuildValue("III", stream.id[0], stream.id[1], stream.id[2]);
}

static PyObject *from_seed(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    unsigned long long seed = 0;
    const char *name = NULL;
    return PyArg_ParseTuple(arguments, "Ks:Stream", &seed, &name)
               ? tuple_of(sb_stream_from_seed(seed, name))
               : NULL;
}

static PyObject *child(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_stream parent;
    const char *name = NULL;
    return PyArg_ParseTuple(arguments, "O&s", sbi_parse_stream, &parent, &name)
               ? tuple_of(sb_stream_child(parent, name))
               : NULL;
}

static PyObject *child_at(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_stream parent;
    unsigned long long number = 0;
    return PyArg_ParseTuple(arguments, "O&K", sbi_parse_stream, &parent, &number)
               ? tuple_of(sb_stream_child_at(parent, number))
               : NULL;
}

static PyObject *save(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_stream stream;
    unsigned long long position = 0;
    char bytes[SB_STREAM_SAVED_SIZE];
    if (!PyArg_ParseTuple(arguments, "O&K", sbi_parse_stream, &stream, &position))
        return NULL;
    sb_status status = sb_stream_save(stream, position, sizeof bytes, bytes);
    return status == SB_OK ? PyBytes_FromStringAndSize(bytes, sizeof bytes)
                           : sbi_none_or_raise(status);
}

static PyObject *load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_buffer bytes;
    sb_stream stream;
    uint64_t position = 0;
    if (!PyArg_ParseTuple(arguments, "y*", &bytes))
        return NULL;
    sb_status status = sb_stream_load((size_t)bytes.len, bytes.buf, &stream, &position);
    PyBuffer_Release(&bytes);
    return status == SB_OK ? Py_BuildValue("NK", tuple_of(stream), (unsigned long long)position)
                           : sbi_none_or_raise(status);
}

/* The arguments that every distribution starts with. */
typedef struct {
    sb_stream stream;
    unsigned long long offset;
    array_view y;
} draw;

#define DRAW_FORMAT "O&KO&"
#define DRAW_TARGETS(d) sbi_parse_stream, &(d).stream, &(d).offset, sbi_parse_output, &(d).y

/* Whether the output is a contiguous vector of this NumPy type, or of any float for NPY_NOTYPE. */
static bool can_fill(const draw *d, int numpy_type)
{
    bool typed = numpy_type == NPY_NOTYPE ? d->y.is_float
                                          : PyArray_EquivTypenums(d->y.numpy_type, numpy_type);
    return (typed && d->y.axes == 1 && d->y.contiguous) || sbi_mismatch("draw");
}

static PyObject *uniform(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    double low = 0, high = 0;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT "dd", DRAW_TARGETS(d), &low, &high) ||
        !can_fill(&d, NPY_NOTYPE))
        return NULL;
    RETURN_WITHOUT_GIL(
        sb_random_uniform(d.y.type, d.y.shape[0], d.stream, d.offset, low, high, d.y.data));
}

static PyObject *normal(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    double mean = 0, deviation = 0;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT "dd", DRAW_TARGETS(d), &mean, &deviation) ||
        !can_fill(&d, NPY_NOTYPE))
        return NULL;
    RETURN_WITHOUT_GIL(
        sb_random_normal(d.y.type, d.y.shape[0], d.stream, d.offset, mean, deviation, d.y.data));
}

static PyObject *truncated_normal(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    double mean = 0, deviation = 0, low = 0, high = 0;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT "dddd", DRAW_TARGETS(d), &mean, &deviation, &low,
                          &high) ||
        !can_fill(&d, NPY_NOTYPE))
        return NULL;
    RETURN_WITHOUT_GIL(sb_random_truncated_normal(d.y.type, d.y.shape[0], d.stream, d.offset, mean,
                                                  deviation, low, high, d.y.data));
}

static PyObject *bits(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT, DRAW_TARGETS(d)) || !can_fill(&d, NPY_UINT32))
        return NULL;
    RETURN_WITHOUT_GIL(sb_random_bits(d.y.shape[0], d.stream, d.offset, d.y.data));
}

static PyObject *bernoulli(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    double probability = 0;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT "d", DRAW_TARGETS(d), &probability) ||
        !can_fill(&d, NPY_BOOL))
        return NULL;
    RETURN_WITHOUT_GIL(
        sb_random_bernoulli(d.y.shape[0], d.stream, d.offset, probability, d.y.data));
}

static PyObject *integers(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    long long low = 0, high = 0;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT "LL", DRAW_TARGETS(d), &low, &high) ||
        !can_fill(&d, NPY_INT64))
        return NULL;
    RETURN_WITHOUT_GIL(sb_random_integers(d.y.shape[0], d.stream, d.offset, low, high, d.y.data));
}

static PyObject *permutation(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT, DRAW_TARGETS(d)) || !can_fill(&d, NPY_INT64))
        return NULL;
    RETURN_WITHOUT_GIL(sb_random_permutation(d.y.shape[0], d.stream, d.offset, d.y.data));
}

static PyObject *dropout(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    draw d;
    array_view x, mask;
    double rate = 0;
    int training = 0;
    if (!PyArg_ParseTuple(arguments, DRAW_FORMAT "O&dpO&", DRAW_TARGETS(d), sbi_parse_input, &x,
                          &rate, &training, sbi_parse_optional_output, &mask) ||
        !can_fill(&d, NPY_NOTYPE))
        return NULL;
    size_t n = d.y.shape[0];
    if (!sbi_is_run_of(&x, d.y.numpy_type, n) || !sbi_is_run_of(&mask, NPY_UINT8, (n + 7) / 8))
        return sbi_mismatch("dropout");
    RETURN_WITHOUT_GIL(
        sb_dropout(d.y.type, n, d.stream, d.offset, rate, training, x.data, d.y.data, mask.data));
}

static PyObject *dropout_backward(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view dx, dy, mask;
    double rate = 0;
    int training = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&dpO&", sbi_parse_output, &dx, sbi_parse_input, &dy, &rate,
                          &training, sbi_parse_input, &mask))
        return NULL;
    size_t n = sbi_element_count(&dx);
    if (!dx.is_float || !dx.contiguous || !sbi_is_run_of(&dy, dx.numpy_type, n) ||
        !sbi_is_run_of(&mask, NPY_UINT8, (n + 7) / 8))
        return sbi_mismatch("dropout_backward");
    RETURN_WITHOUT_GIL(sb_dropout_backward(dx.type, n, (sb_stream){{0}}, 0, rate, training,
                                           mask.data, dy.data, dx.data));
}

PyMethodDef sbi_random_methods[] = {
    {"stream_from_seed", from_seed, METH_VARARGS, NULL},
    {"stream_child", child, METH_VARARGS, NULL},
    {"stream_child_at", child_at, METH_VARARGS, NULL},
    {"stream_save", save, METH_VARARGS, NULL},
    {"stream_load", load, METH_VARARGS, NULL},
    {"uniform", uniform, METH_VARARGS, NULL},
    {"normal", normal, METH_VARARGS, NULL},
    {"truncated_normal", truncated_normal, METH_VARARGS, NULL},
    {"bits", bits, METH_VARARGS, NULL},
    {"bernoulli", bernoulli, METH_VARARGS, NULL},
    {"integers", integers, METH_VARARGS, NULL},
    {"permutation", permutation, METH_VARARGS, NULL},
    {"dropout", dropout, METH_VARARGS, NULL},
    {"dropout_backward", dropout_backward, METH_VARARGS, NULL},
    {0},
};
