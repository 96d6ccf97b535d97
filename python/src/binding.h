/* What the files of the extension module samebits._core share.
 *
 * The module is thin: the Python layer reshapes its arguments to a fixed number of axes and makes
 * the outputs, and each function here checks those arrays, releases the GIL and makes one C call.
 * An array of uint16 stands for bfloat16, so that PyTorch's can pass without ml_dtypes.
 */
#ifndef SBI_BINDING_H
#define SBI_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL sbi_numpy_arrays
#define PY_UFUNC_UNIQUE_SYMBOL sbi_numpy_ufuncs
#ifndef SBI_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#endif
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>

#include <stdbool.h>

#include "bits.h"
#include "samebits.h"

enum { MAX_AXES = 6 };

/* An aligned array in native byte order. An absent one, from None, is all zeros. */
typedef struct {
    void *data;
    int axes;
    size_t shape[MAX_AXES];
    ptrdiff_t strides[MAX_AXES]; /* in elements */
    int numpy_type;
    bool is_float;
    sb_type type; /* if is_float */
    bool contiguous;
} array_view;

/* marshal.c: of a NumPy array or a tensor. It sets no exception. */
bool sbi_read_view(PyObject *object, array_view *view);
PyObject *sbi_set_array_viewer(PyObject *module, PyObject *function);

/* Converters for PyArg_ParseTuple's "O&". */
int sbi_parse_tensor(PyObject *object, void *tensor); /* an sb_tensor, absent for None */
int sbi_parse_input(PyObject *object, void *view);
int sbi_parse_optional_input(PyObject *object, void *view);
int sbi_parse_output(PyObject *object, void *view);
int sbi_parse_optional_output(PyObject *object, void *view);
int sbi_parse_float(PyObject *object, void *value);   /* rounded to nearest in any mode */
int sbi_parse_stream(PyObject *object, void *stream); /* a tuple of three words */

/* Whether the view is absent, or has this shape. */
bool sbi_has_shape(const array_view *view, int axes, const size_t *shape);

/* Whether the view is absent, or holds this type. */
bool sbi_holds(const array_view *view, sb_type type);

/* Whether the view is absent, or is one contiguous run of `count` elements of this NumPy type. */
bool sbi_is_run_of(const array_view *view, int numpy_type, size_t count);

size_t sbi_element_count(const array_view *view);

/* Raises ValueError: the arrays given to this function do not fit together. */
PyObject *sbi_mismatch(const char *function);

/* None, or the exception for a failure: MemoryError or ValueError, with sb_last_error(). */
PyObject *sbi_none_or_raise(sb_status status);

/* Returns the outcome of a C call, made without the GIL. */
#define RETURN_WITHOUT_GIL(call)                                                                   \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        sb_status status = (call);                                                                 \
        PyEval_RestoreThread(thread);                                                              \
        return sbi_none_or_raise(status);                                                          \
    } while (0)

/* NumPy's number for a type; negative for bfloat16 without ml_dtypes. */
int sbi_numpy_type(sb_type type);
bool sbi_float_type_of(int numpy_type, sb_type *type);
int sbi_find_bfloat16(void);

/* ufuncs.c: the kernel NAME_TYPE, or null; and whether a loop must go an element at a time, since
 * reduce or accumulate feeds its results back. */
const sb_kernel *sbi_kernel_of(const char *name, sb_type type);
bool sbi_is_serial(int inputs, char *const *operands, npy_intp n, const npy_intp *steps,
                   npy_intp size);

/* calls.c */
void sbi_wrap_calls(PyUFuncObject *ufunc);

/* gather.c: elements wait in the buffer, and go to the total when it is full. */
typedef struct {
    sb_type type;
    bool skips_nan;
    sb_accumulator *total;
    size_t count, room; /* in elements */
    void *buffer;
} sbi_gatherer;

/* Steps are in bytes, and the mask may be null. */
sb_status sbi_gather_run(sbi_gatherer *g, size_t n, const char *x, npy_intp step, const char *mask,
                         npy_intp mask_step);
sb_status sbi_flush_gathered(sbi_gatherer *g);
PyObject *sbi_reduce_gathered(PyObject *module, PyObject *arguments);

/* tensors.c: whether this thread rounds to nearest, and keeps subnormals. */
bool sbi_has_default_mode(void);

/* indexed.c */
PyObject *sbi_add_rows(PyObject *module, PyObject *arguments);

/* Each adds its part to the module. */
int sbi_add_ufuncs(PyObject *module);
extern PyMethodDef sbi_array_methods[];
extern PyMethodDef sbi_accumulator_methods[];
extern PyMethodDef sbi_attention_methods[];
extern PyMethodDef sbi_batch_methods[];
extern PyMethodDef sbi_fft_methods[];
extern PyMethodDef sbi_hot_methods[];
extern PyMethodDef sbi_layer_methods[];
extern PyMethodDef sbi_numpy_methods[];
extern PyMethodDef sbi_reduction_methods[];
extern PyMethodDef sbi_random_methods[];
extern PyMethodDef sbi_rnn_methods[];
extern PyMethodDef sbi_tensor_methods[];
extern PyMethodDef sbi_watch_methods[];

#endif
