/* Batches of accumulators, for samebits.dask. A batch is the saved forms of its accumulators, end
 * to end, so each takes a few tens of bytes and only two are ever unpacked at once. */
#include "binding.h"

typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
} batch_writer;

typedef struct {
    const char *bytes;
    size_t length;
} batch_reader;

/* The state of one call. Between begin() and finish(), the GIL is released. */
typedef struct {
    sb_accumulator *total;
    sb_accumulator *part;
    batch_reader *readers;
    size_t reader_count;
    batch_writer written;
    bool out_of_memory;
    PyThreadState *thread;
} batch_work;

static sb_status begin(batch_work *work, int kind)
{
    work->thread = PyEval_SaveThread();
    sb_status status = sb_accumulator_new((sb_accumulator_kind)kind, &work->total);
    return status == SB_OK ? sb_accumulator_new((sb_accumulator_kind)kind, &work->part) : status;
}

/* Frees everything. Returns the batch that was written, or raises the failure. */
static PyObject *finish(batch_work *work, sb_status status)
{
    PyEval_RestoreThread(work->thread);
    size_t unread = 0;
    for (size_t k = 0; k < work->reader_count; k++)
        unread += work->readers[k].length;

    PyObject *outcome = NULL;
    if (work->out_of_memory)
        PyErr_NoMemory();
    else if (status != SB_OK)
        sbi_none_or_raise(status);
    else if (unread != 0)
        PyErr_SetString(PyExc_ValueError, "a batch holds more accumulators than there are results");
    else
        outcome = PyBytes_FromStringAndSize(work->written.bytes, (Py_ssize_t)work->written.length);
    sb_accumulator_free(work->total);
    sb_accumulator_free(work->part);
    PyMem_Free(work->readers);
    PyMem_RawFree(work->written.bytes);
    return outcome;
}

static sb_status write_total(batch_work *work)
{
    batch_writer *to = &work->written;
    if (to->capacity - to->length < SB_ACCUMULATOR_MAX_SAVED) {
        size_t capacity = to->capacity + to->capacity / 4 + SB_ACCUMULATOR_MAX_SAVED;
        char *bytes = PyMem_RawRealloc(to->bytes, capacity);
        work->out_of_memory = bytes == NULL;
        if (bytes == NULL)
            return SB_ERROR_MEMORY;
        to->bytes = bytes;
        to->capacity = capacity;
    }
    size_t length = 0;
    sb_status status = sb_accumulator_save(work->total, to->capacity - to->length,
                                           to->bytes + to->length, &length);
    to->length += length;
    return status;
}

/* Makes the total the sum of the next accumulator of each batch. */
static sb_status read_total(batch_work *work)
{
    for (size_t k = 0; k < work->reader_count; k++) {
        batch_reader *from = &work->readers[k];
        size_t used = 0;
        sb_status status = sb_accumulator_load(k == 0 ? work->total : work->part, from->length,
                                               from->bytes, &used);
        if (status == SB_OK && k > 0)
            status = sb_accumulator_merge(work->total, work->part);
        if (status != SB_OK)
            return status;
        from->bytes += used;
        from->length -= used;
    }
    return SB_OK;
}

/* A tuple of bytes cannot change, so it is safe to read without the GIL. */
static bool open_readers(batch_work *work, PyObject *batches)
{
    Py_ssize_t count = PyTuple_GET_SIZE(batches);
    bool valid = count > 0;
    for (Py_ssize_t k = 0; k < count; k++)
        valid = valid && PyBytes_Check(PyTuple_GET_ITEM(batches, k));
    if (!valid) {
        PyErr_SetString(PyExc_TypeError, "expected a tuple of one or more bytes objects");
        return false;
    }
    work->readers = PyMem_Calloc((size_t)count, sizeof *work->readers);
    if (work->readers == NULL) {
        PyErr_NoMemory();
        return false;
    }
    work->reader_count = (size_t)count;
    for (Py_ssize_t k = 0; k < count; k++) {
        PyObject *batch = PyTuple_GET_ITEM(batches, k);
        work->readers[k] =
            (batch_reader){PyBytes_AS_STRING(batch), (size_t)PyBytes_GET_SIZE(batch)};
    }
    return true;
}

static char *element_at(const array_view *view, ptrdiff_t index)
{
    return (char *)view->data + index * (ptrdiff_t)sb_type_size(view->type);
}

static const char *line_at(const array_view *view, size_t line)
{
    size_t outer = line / view->shape[2], inner = line % view->shape[2];
    return element_at(view,
                      (ptrdiff_t)outer * view->strides[0] + (ptrdiff_t)inner * view->strides[2]);
}

static sb_status add_numbers(sb_accumulator *total, const array_view *x, size_t line)
{
    double buffer[1024];
    sbi_gatherer g = {x->type, true, total, 0, Py_ARRAY_LENGTH(buffer), buffer};
    npy_intp step = x->strides[1] * (npy_intp)sb_type_size(x->type);
    sb_status status = sbi_gather_run(&g, x->shape[1], line_at(x, line), step, NULL, 0);
    return status == SB_OK ? sbi_flush_gathered(&g) : status;
}

static sb_status add_line(sb_accumulator *total, const array_view *x, const array_view *y,
                          size_t line)
{
    if (y->data == NULL)
        return sb_accumulator_add(total, x->type, x->shape[1], line_at(x, line), x->strides[1]);
    return sb_accumulator_add_products(total, x->type, x->shape[1], line_at(x, line), x->strides[1],
                                       line_at(y, line), y->strides[1]);
}

static PyObject *accumulate(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int kind = 0, skips_nan = 0;
    array_view x, y;
    if (!PyArg_ParseTuple(arguments, "iO&O&|p", &kind, sbi_parse_input, &x,
                          sbi_parse_optional_input, &y, &skips_nan))
        return NULL;
    if (x.axes != 3 || !x.is_float || !sbi_has_shape(&y, 3, x.shape) || !sbi_holds(&y, x.type))
        return sbi_mismatch("batch_accumulate");

    batch_work work = {0};
    sb_status status = begin(&work, kind);
    for (size_t line = 0; status == SB_OK && line < x.shape[0] * x.shape[2]; line++) {
        sb_accumulator_reset(work.total);
        status = skips_nan ? add_numbers(work.total, &x, line) : add_line(work.total, &x, &y, line);
        if (status == SB_OK)
            status = write_total(&work);
    }
    return finish(&work, status);
}

static PyObject *merge(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *batches = NULL;
    batch_work work = {0};
    if (!PyArg_ParseTuple(arguments, "O!", &PyTuple_Type, &batches) ||
        !open_readers(&work, batches))
        return NULL;

    sb_status status = begin(&work, SB_ACCUMULATE_SUM);
    while (status == SB_OK && work.readers[0].length > 0) {
        status = read_total(&work);
        if (status == SB_OK)
            status = write_total(&work);
    }
    return finish(&work, status);
}

static PyObject *results(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *batches = NULL;
    int operation = 0;
    double correction = 0;
    array_view y;
    if (!PyArg_ParseTuple(arguments, "O!idO&", &PyTuple_Type, &batches, &operation, &correction,
                          sbi_parse_output, &y))
        return NULL;
    if (y.axes != 1 || !y.is_float)
        return sbi_mismatch("batch_results");
    batch_work work = {0};
    if (!open_readers(&work, batches))
        return NULL;

    sb_status status = begin(&work, SB_ACCUMULATE_SUM);
    for (size_t i = 0; status == SB_OK && i < y.shape[0]; i++) {
        status = read_total(&work);
        if (status == SB_OK)
            status = sb_accumulator_result(work.total, (sb_reduction)operation, correction, y.type,
                                           element_at(&y, (ptrdiff_t)i * y.strides[0]));
    }
    return finish(&work, status);
}

PyMethodDef sbi_batch_methods[] = {
    {"batch_accumulate", accumulate, METH_VARARGS, NULL},
    {"batch_merge", merge, METH_VARARGS, NULL},
    {"batch_results", results, METH_VARARGS, NULL},
    {0},
};
