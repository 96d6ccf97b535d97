/* Loops that samebits.numpy puts into NumPy's own ufuncs. */
#ifndef SBI_NUMPY_LOOPS_H
#define SBI_NUMPY_LOOPS_H

#include "../binding.h"

typedef struct replacement replacement;
typedef void numpy_loop(const replacement *r, char **operands, const npy_intp *sizes,
                        const npy_intp *steps);

/* One loop of one ufunc. */
struct replacement {
    numpy_loop *loop;
    sb_type type; /* of a real part */
    bool is_complex;
    int variety; /* for the loop's own use */
    const sb_kernel *kernel, *second_kernel;

    PyUFuncObject *ufunc;
    int index;
    PyUFuncGenericFunction stock;
    void *stock_data;
    size_t calls;
};

/* Each fills in the first members, given the type, and returns whether it has this ufunc. */
bool sbi_find_real_loop(const char *name, replacement *r);
bool sbi_find_extreme_loop(const char *name, replacement *r);
bool sbi_find_complex_loop(const char *name, replacement *r);
bool sbi_find_product_loop(const char *name, replacement *r);

/* For the method `dot` of NumPy's types, by sb_type and by whether it is complex. */
PyArray_DotFunc *sbi_dot_function(sb_type type, bool is_complex);

#endif
