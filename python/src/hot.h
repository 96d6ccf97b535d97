/* PyTorch's commonest operators as C callables. Each takes only the usual call, and leaves any
 * other to the operator's kernel in Python, which has the same bits. */
#ifndef SBI_HOT_H
#define SBI_HOT_H

#include "binding.h"

typedef struct hot_operator hot_operator;

typedef struct {
    const hot_operator *op;
    PyObject *const *args;
    Py_ssize_t count;
    PyObject *option; /* the value of the one keyword that the operator takes, or null */
} hot_call;

/* Returns the result; or null, with no exception set if the call is not a usual one. */
typedef PyObject *hot_attempt(const hot_call *call);

struct hot_operator {
    hot_attempt *attempt;
    const char *keyword;
    int variety; /* for the attempt's own use */
    bool in_place;
    const sb_kernel *kernels[SB_F64 + 1];
    PyObject *name, *slow;
};

/* Fills in the first members for this operator of ATen's, and returns whether it is a hot one. */
bool sbi_find_hot_operator(const char *name, hot_operator *op);

/* Whether it is a plain tensor of a floating-point type that is not empty. */
bool sbi_read_hot_tensor(PyObject *object, array_view *view);

/* A new tensor with the type of `like`: laid out like that too if the shape is null, and else
 * contiguous. */
PyObject *sbi_new_tensor(PyObject *like, int axes, const size_t *shape, array_view *view);

/* Around the library's call. For much work they take over PyTorch's threads, and free the GIL. The
 * second takes the reference to the result. */
PyThreadState *sbi_begin_hot_work(size_t work);
PyObject *sbi_end_hot_work(PyThreadState *thread, sb_status status, PyObject *result);

bool sbi_wants_exact_products(void);

/* The formulas of the hot operators, for the calls that Python has to arrange. */
PyObject *sbi_map_step_method(PyObject *module, PyObject *arguments);

#endif
