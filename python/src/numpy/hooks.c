/* Putting our loops into NumPy, and taking them out. */
#include "loops.h"

#include <dlfcn.h>

#include "src/base/compiler.h"

/* A running loop may outlive its session, so an entry is never freed, and serves the next too. */
static replacement table[256];
static size_t table_length;

static const struct {
    int numpy_type;
    sb_type type;
    bool is_complex;
} TYPES[] = {{NPY_HALF, SB_F16, false},
             {NPY_FLOAT, SB_F32, false},
             {NPY_DOUBLE, SB_F64, false},
             {NPY_CFLOAT, SB_F32, true},
             {NPY_CDOUBLE, SB_F64, true}};

/* Threads may lose a count, which is cheaper than an atomic sum. */
static SBI_NOINLINE void counted(char **operands, const npy_intp *sizes, const npy_intp *steps,
                                 replacement *r)
{
    __atomic_store_n(&r->calls, __atomic_load_n(&r->calls, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
    r->loop(r, operands, sizes, steps);
}

/* A loop's data stays NumPy's own, which from 2.6 on it remembers. So each entry of the table has
 * a function to itself. */
/* clang-format off */
#define SIXTEEN(X, h)                                                                              \
    X(h##0) X(h##1) X(h##2) X(h##3) X(h##4) X(h##5) X(h##6) X(h##7)                                \
    X(h##8) X(h##9) X(h##a) X(h##b) X(h##c) X(h##d) X(h##e) X(h##f)
#define EACH_ENTRY(X)                                                                              \
    SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3)                                \
    SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7)                                \
    SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb)                                \
    SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
/* clang-format on */
#define DEFINE_ENTRY(i)                                                                            \
    static void entry_##i(char **operands, const npy_intp *sizes, const npy_intp *steps,           \
                          void *data)                                                              \
    {                                                                                              \
        (void)data;                                                                                \
        counted(operands, sizes, steps, &table[i]);                                                \
    }
#define LIST_ENTRY(i) entry_##i,
EACH_ENTRY(DEFINE_ENTRY)
static const PyUFuncGenericFunction ENTRIES[] = {EACH_ENTRY(LIST_ENTRY)};

static void install(const replacement *r, PyUFuncGenericFunction loop)
{
    int types[4];
    for (int i = 0; i < r->ufunc->nargs; i++)
        types[i] = (unsigned char)r->ufunc->types[r->index * r->ufunc->nargs + i];
    (void)PyUFunc_ReplaceLoopBySignature(r->ufunc, loop, types, NULL);
}

/* The first loop whose inputs all have this type, or -1. */
static int loop_index(const PyUFuncObject *ufunc, int numpy_type)
{
    for (int index = 0; index < ufunc->ntypes; index++) {
        const char *types = ufunc->types + index * ufunc->nargs;
        if (types[0] == numpy_type && types[ufunc->nin - 1] == numpy_type)
            return index;
    }
    return -1;
}

static PyObject *adopt(PyObject *Py_UNUSED(module), PyObject *object)
{
    if (!PyObject_TypeCheck(object, &PyUFunc_Type))
        return PyErr_Format(PyExc_TypeError, "expected a ufunc");
    PyUFuncObject *ufunc = (PyUFuncObject *)object;
    for (size_t t = 0; t < Py_ARRAY_LENGTH(TYPES) && table_length < Py_ARRAY_LENGTH(table); t++) {
        replacement r = {.type = TYPES[t].type,
                         .is_complex = TYPES[t].is_complex,
                         .ufunc = ufunc,
                         .index = loop_index(ufunc, TYPES[t].numpy_type)};
        const char *name = ufunc->name;
        if (r.index >= 0 &&
            (sbi_find_product_loop(name, &r) ||
             (r.is_complex ? sbi_find_complex_loop(name, &r)
                           : sbi_find_real_loop(name, &r) || sbi_find_extreme_loop(name, &r)))) {
            r.stock = ufunc->functions[r.index];
            r.stock_data = ufunc->data[r.index];
            Py_INCREF(object);
            table[table_length++] = r;
        }
    }
    Py_RETURN_NONE;
}

static PyArray_ArrFuncs *functions_of(int numpy_type)
{
    PyArray_Descr *type = PyArray_DescrFromType(numpy_type);
    PyArray_ArrFuncs *functions = PyDataType_GetArrFuncs(type);
    Py_DECREF(type);
    return functions;
}

static void use_dots(bool ours)
{
    static PyArray_DotFunc *stock[sizeof TYPES / sizeof *TYPES];
    for (size_t t = 1; t < Py_ARRAY_LENGTH(TYPES); t++) { /* float16's is one plain loop */
        PyArray_ArrFuncs *functions = functions_of(TYPES[t].numpy_type);
        stock[t] = stock[t] != NULL ? stock[t] : functions->dotfunc;
        functions->dotfunc = ours ? sbi_dot_function(TYPES[t].type, TYPES[t].is_complex) : stock[t];
    }
}

static PyObject *use_loops(PyObject *Py_UNUSED(module), PyObject *flag)
{
    bool ours = flag == Py_True;
    for (replacement *r = table; r < table + table_length; r++)
        install(r, ours ? ENTRIES[r - table] : r->stock);
    use_dots(ours);
    Py_RETURN_NONE;
}

static PyObject *loop_calls(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    PyObject *list = PyList_New((Py_ssize_t)table_length);
    for (size_t i = 0; list != NULL && i < table_length; i++) {
        const replacement *r = &table[i];
        int type = (unsigned char)r->ufunc->types[r->index * r->ufunc->nargs];
        PyObject *row =
            Py_BuildValue("ONn", r->ufunc, PyArray_DescrFromType(type), (Py_ssize_t)r->calls);
        if (row == NULL)
            Py_CLEAR(list);
        else
            PyList_SET_ITEM(list, (Py_ssize_t)i, row);
    }
    return list;
}

/* Python refuses to set an attribute of a type that C defines. */
static PyObject *set_array_method(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *name = NULL, *method = NULL;
    if (!PyArg_ParseTuple(arguments, "UO", &name, &method) ||
        PyDict_SetItem(PyArray_Type.tp_dict, name, method) < 0)
        return NULL;
    PyType_Modified(&PyArray_Type);
    Py_RETURN_NONE;
}

/* For a member that an object's type keeps to itself. It is known by the object that it holds. */
static PyObject *swap_member(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *owner = NULL, *held = NULL, *other = NULL;
    if (!PyArg_ParseTuple(arguments, "OOO", &owner, &held, &other))
        return NULL;
    PyObject **end = (PyObject **)((char *)owner + Py_TYPE(owner)->tp_basicsize);
    for (PyObject **member = (PyObject **)(owner + 1); member < end; member++) {
        if (*member == held) {
            Py_SETREF(*member, Py_NewRef(other));
            break;
        }
    }
    Py_RETURN_NONE;
}

static PyObject *file_of_symbol(PyObject *Py_UNUSED(module), PyObject *name)
{
    const char *text = PyUnicode_AsUTF8(name);
    void *process = dlopen(NULL, RTLD_LAZY);
    void *address = text != NULL ? dlsym(process, text) : NULL;
    Dl_info found;
    bool is_there = address != NULL && dladdr(address, &found) != 0;
    return text == NULL ? NULL : PyUnicode_DecodeFSDefault(is_there ? found.dli_fname : "");
}

PyMethodDef sbi_numpy_methods[] = {
    {"adopt", adopt, METH_O, NULL},
    {"use_loops", use_loops, METH_O, NULL},
    {"loop_calls", loop_calls, METH_NOARGS, NULL},
    {"set_array_method", set_array_method, METH_VARARGS, NULL},
    {"swap_member", swap_member, METH_VARARGS, NULL},
    {"file_of_symbol", file_of_symbol, METH_O, NULL},
    {0},
};
