/* Weighted rows added by index, in the order of the indices: the product of a sparse matrix and a
 * dense one, with nothing fused. Interpolation and bags of embeddings are made of it. */
#include "binding.h"

#include "src/frame/work.h"

typedef struct {
    array_view y, places, x, sources, weights;
} indexed_sum;

enum { AHEAD = 8 };

/* The start of a row that lies this many elements further on. It need not exist. */
SBI_INLINE void prefetch_row(const void *x, ptrdiff_t further, ptrdiff_t width, size_t size)
{
    size_t bytes = sbi_least((size_t)width * size, (size_t)4 * SBI_CACHE_LINE);
    for (size_t at = 0; at < bytes; at += SBI_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)x + (size_t)further * size + at));
}

#define DEFINE_TASK(name, T)                                                                       \
    static void name(void *context, const sbi_call *worker, size_t first, size_t count)            \
    {                                                                                              \
        typedef T real;                                                                            \
        const indexed_sum s = *(const indexed_sum *)context;                                       \
        const int64_t *places = s.places.data, *sources = s.sources.data;                          \
        const real *weights = s.weights.data;                                                      \
        const ptrdiff_t width = (ptrdiff_t)s.y.shape[2];                                           \
        const size_t terms = s.places.shape[0];                                                    \
        (void)worker;                                                                              \
        for (ptrdiff_t at = (ptrdiff_t)first; at < (ptrdiff_t)(first + count); at++) {             \
            for (size_t j = 0; j < terms; j++) {                                                   \
                if ((places[j] | sources[j]) < 0)                                                  \
                    continue;                                                                      \
                real *y = (real *)s.y.data + at * s.y.strides[0] + places[j] * s.y.strides[1];     \
                const real *x =                                                                    \
                    (const real *)s.x.data + at * s.x.strides[0] + sources[j] * s.x.strides[1];    \
                if (width > 1 && j + AHEAD < terms)                                                \
                    prefetch_row(x, (sources[j + AHEAD] - sources[j]) * s.x.strides[1], width,     \
                                 sizeof *x);                                                       \
                real weight = weights != NULL ? weights[j] : 1;                                    \
                if (width == 1)                                                                    \
                    *y += weight * *x;                                                             \
                else if (s.x.strides[2] == 1 && s.y.strides[2] == 1)                               \
                    for (ptrdiff_t i = 0; i < width; i++)                                          \
                        y[i] += weight * x[i];                                                     \
                else                                                                               \
                    for (ptrdiff_t i = 0; i < width; i++)                                          \
                        y[i * s.y.strides[2]] += weight * x[i * s.x.strides[2]];                   \
            }                                                                                      \
        }                                                                                          \
    }
DEFINE_TASK(add_f32, float)
DEFINE_TASK(add_f64, double)

static sb_status add_all(sbi_call *call, void *arguments)
{
    enum { GRAIN = 1 << 16 };
    indexed_sum *s = arguments;
    size_t outer = s->y.shape[0], work = sbi_times(outer * s->y.shape[2], s->places.shape[0]);
    if (work > 0) {
        sbi_choose_threads(call, work, GRAIN);
        sbi_share(call, outer, sbi_piece_size(call, work, outer, 1),
                  s->y.type == SB_F32 ? add_f32 : add_f64, s);
    }
    return SB_OK;
}

static bool are_below(const array_view *indices, size_t end)
{
    const int64_t *index = indices->data;
    bool below = true;
    for (size_t j = 0; j < indices->shape[0]; j++)
        below &= index[j] < (int64_t)end;
    return below;
}

PyObject *sbi_add_rows(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    indexed_sum s;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&", sbi_parse_output, &s.y, sbi_parse_input,
                          &s.places, sbi_parse_input, &s.x, sbi_parse_input, &s.sources,
                          sbi_parse_optional_input, &s.weights))
        return NULL;
    size_t count = s.places.shape[0];
    if (s.y.axes != 3 || !s.y.is_float || s.y.type < SB_F32 || s.places.axes != 1 ||
        !sbi_has_shape(&s.x, 3, (size_t[]){s.y.shape[0], s.x.shape[1], s.y.shape[2]}) ||
        !sbi_holds(&s.x, s.y.type) || !sbi_is_run_of(&s.places, NPY_INT64, count) ||
        s.sources.axes != 1 || !sbi_is_run_of(&s.sources, NPY_INT64, count) ||
        !sbi_is_run_of(&s.weights, s.y.numpy_type, count))
        return sbi_mismatch("add_rows");
    if (!are_below(&s.places, s.y.shape[1]) || !are_below(&s.sources, s.x.shape[1]))
        return PyErr_Format(PyExc_IndexError, "add_rows: an index is out of range");
    RETURN_WITHOUT_GIL(sbi_run("add_rows", add_all, &s));
}
