/* Reductions of lines that are no single run: over axes that do not join, under a mask, or without
 * the NaNs. A line passes through a buffer of 1 MB at most, so nothing is copied whole. */
#include "binding.h"

#include "src/base/compiler.h"

/* Visits the axes from `first` to `end` - 1 of an array and its mask, in C order. */
typedef struct {
    PyArrayObject *x, *mask;
    int first, end;
    npy_intp index[NPY_MAXDIMS];
    npy_intp x_offset, mask_offset;
} walk;

static void start_walk(walk *w, PyArrayObject *x, PyArrayObject *mask, int first, int end)
{
    w->x = x;
    w->mask = mask != NULL ? mask : x;
    w->first = first;
    w->end = end;
    w->x_offset = w->mask_offset = 0;
    for (int axis = first; axis < end; axis++)
        w->index[axis] = 0;
}

static bool advance(walk *w)
{
    for (int axis = w->end - 1; axis >= w->first; axis--) {
        bool wraps = ++w->index[axis] == PyArray_DIM(w->x, axis);
        npy_intp moved = wraps ? 1 - w->index[axis] : 1;
        w->x_offset += moved * PyArray_STRIDE(w->x, axis);
        w->mask_offset += moved * PyArray_STRIDE(w->mask, axis);
        if (!wraps)
            return true;
        w->index[axis] = 0;
    }
    return false;
}

SBI_INLINE size_t gather(size_t size, uint64_t most, size_t n, const char *x, npy_intp step,
                         const char *mask, npy_intp mask_step, char *to)
{
    size_t kept = 0;
    for (; n > 0; n--, x += step, mask += mask_step) {
        uint64_t bits = bits_at(size, x);
        set_bits(size, to + kept * size, bits);
        kept += (*mask != 0) & ((bits & ~sign_bit(size)) <= most);
    }
    return kept;
}

sb_status sbi_gather_run(sbi_gatherer *g, size_t n, const char *x, npy_intp step, const char *mask,
                         npy_intp mask_step)
{
    size_t size = sb_type_size(g->type), room = g->room;
    uint64_t infinity = g->type == SB_BF16 ? 0x7f80 : infinity_bits(size);
    uint64_t most = g->skips_nan ? infinity : UINT64_MAX;
    bool takes_all = mask == NULL && !g->skips_nan && step == (npy_intp)size;
    mask_step = mask != NULL ? mask_step : 0;
    mask = mask != NULL ? mask : "\1";
    while (n > 0) {
        sb_status status = room - g->count < Py_MIN(n, room / 2) ? sbi_flush_gathered(g) : SB_OK;
        if (status != SB_OK)
            return status;
        size_t count = Py_MIN(n, room - g->count);
        char *to = (char *)g->buffer + g->count * size;
        if (takes_all)
            memcpy(to, x, count * size);
        g->count += takes_all   ? count
                    : size == 8 ? gather(8, most, count, x, step, mask, mask_step, to)
                    : size == 4 ? gather(4, most, count, x, step, mask, mask_step, to)
                                : gather(2, most, count, x, step, mask, mask_step, to);
        n -= count;
        x += (npy_intp)count * step;
        mask += (npy_intp)count * mask_step;
    }
    return SB_OK;
}

sb_status sbi_flush_gathered(sbi_gatherer *g)
{
    size_t count = g->count;
    g->count = 0;
    return sb_accumulator_add(g->total, g->type, count, g->buffer, 1);
}

/* A line that fits in the buffer needs no accumulator, which is slower. */
static sb_status finish_line(sbi_gatherer *g, sb_reduce_args *args)
{
    args->n = g->count;
    if (sb_accumulator_count(g->total) == 0)
        return sb_reduce(args);
    sb_status status = sbi_flush_gathered(g);
    return status != SB_OK ? status
                           : sb_accumulator_result(g->total, args->operation, args->correction,
                                                   args->result_type, args->result);
}

static sb_status reduce_lines(sbi_gatherer *g, sb_reduce_args args, PyArrayObject *x,
                              PyArrayObject *mask, int kept, size_t lines)
{
    int last = PyArray_NDIM(x) - 1;
    walk line, run;
    start_walk(&line, x, mask, 0, kept);
    sb_status status = SB_OK;
    for (; lines > 0 && status == SB_OK; lines--, (void)advance(&line)) {
        sb_accumulator_reset(g->total);
        g->count = 0;
        start_walk(&run, x, mask, kept, last);
        for (bool more = PyArray_SIZE(x) > 0; more && status == SB_OK; more = advance(&run))
            status = sbi_gather_run(
                g, (size_t)PyArray_DIM(x, last), PyArray_BYTES(x) + line.x_offset + run.x_offset,
                PyArray_STRIDE(x, last),
                mask != NULL ? PyArray_BYTES(mask) + line.mask_offset + run.mask_offset : NULL,
                PyArray_STRIDE(line.mask, last));
        status = status == SB_OK ? finish_line(g, &args) : status;
        args.result = (char *)args.result + sb_type_size(args.result_type);
    }
    return status;
}

PyObject *sbi_reduce_gathered(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int operation = 0, kept = 0, skips_nan = 0;
    PyArrayObject *x = NULL, *mask = NULL;
    array_view y;
    double correction = 0;
    if (!PyArg_ParseTuple(arguments, "iO!iOpO&d", &operation, &PyArray_Type, &x, &kept, &mask,
                          &skips_nan, sbi_parse_output, &y, &correction))
        return NULL;
    mask = (PyObject *)mask == Py_None ? NULL : mask;
    sbi_gatherer g = {0};
    if (!sbi_float_type_of(PyArray_TYPE(x), &g.type) || !PyArray_ISBEHAVED_RO(x) || kept < 0 ||
        kept >= PyArray_NDIM(x) || operation == SB_DOT || (unsigned)operation > SB_STD ||
        !y.is_float ||
        !sbi_is_run_of(&y, y.numpy_type, (size_t)PyArray_MultiplyList(PyArray_DIMS(x), kept)) ||
        (mask != NULL &&
         (!PyArray_Check(mask) || PyArray_TYPE(mask) != NPY_BOOL || !PyArray_SAMESHAPE(mask, x))))
        return sbi_mismatch("reduce_gathered");

    enum { MOST_BYTES = 1 << 20 };
    size_t size = sb_type_size(g.type), lines = sbi_element_count(&y);
    g.skips_nan = skips_nan;
    g.room = Py_MIN((size_t)PyArray_SIZE(x) / Py_MAX(lines, 1) + 2, MOST_BYTES / size);
    g.buffer = PyMem_Malloc(g.room * size);
    if (g.buffer == NULL)
        return PyErr_NoMemory();
    sb_reduce_args args = sb_reduce_args_for((sb_reduction)operation, g.type);
    args.x = g.buffer;
    args.result = y.data;
    args.result_type = y.type;
    args.correction = correction;
    PyThreadState *thread = PyEval_SaveThread();
    sb_status status = sb_accumulator_new(
        operation <= SB_MEAN ? SB_ACCUMULATE_SUM : SB_ACCUMULATE_MOMENTS, &g.total);
    if (status == SB_OK) {
        status = reduce_lines(&g, args, x, mask, kept, lines);
        sb_accumulator_free(g.total);
    }
    PyEval_RestoreThread(thread);
    PyMem_Free(g.buffer);
    return sbi_none_or_raise(status);
}
