/* One NumPy ufunc for each element-wise function in the library's kernel table. */
#include "binding.h"

enum { MAX_LOOPS = 16, MAX_OPERANDS = 3 };

/* NumPy keeps pointers into this for as long as the ufunc lives, which is for ever. */
typedef struct {
    char name[32];
    char doc[256];
    int loop_count;
    PyUFuncGenericFunction loops[MAX_LOOPS];
    void *kernels[MAX_LOOPS];
    char types[MAX_LOOPS * MAX_OPERANDS];
} ufunc_tables;

static const char *const NUMPY_NAMES[] = {
    [SB_F16] = "float16", [SB_BF16] = "bfloat16", [SB_F32] = "float32", [SB_F64] = "float64"};

/* sincos has sin's kernels, and a loop of its own that adds cos. */
static bool is_sincos(const char *ufunc_name)
{
    return strcmp(ufunc_name, "sincos") == 0;
}

const sb_kernel *sbi_kernel_of(const char *name, sb_type type)
{
    char whole[48];
    (void)snprintf(whole, sizeof whole, "%s_%s", is_sincos(name) ? "sin" : name,
                   sb_type_name(type));
    return sb_find_kernel(whole);
}

/* "float16, bfloat16, float32" */
static void list_types(const char *ufunc_name, char text[static 64])
{
    int length = 0;
    for (sb_type type = SB_F16; type <= SB_F64; type++)
        if (sbi_kernel_of(ufunc_name, type) != NULL)
            length += snprintf(text + length, (size_t)(64 - length), "%s%s", length ? ", " : "",
                               NUMPY_NAMES[type]);
}

/* Whether an element of the output may be one that a later step reads. */
static bool feeds_back(npy_intp n, npy_intp size, const char *x, npy_intp x_step, const char *y,
                       npy_intp y_step)
{
    if (x == y && x_step == y_step)
        return y_step == 0;
    npy_intp x_span = (n - 1) * x_step, y_span = (n - 1) * y_step;
    return x + Py_MIN(x_span, 0) < y + Py_MAX(y_span, 0) + size &&
           y + Py_MIN(y_span, 0) < x + Py_MAX(x_span, 0) + size;
}

bool sbi_is_serial(int inputs, char *const *operands, npy_intp n, const npy_intp *steps,
                   npy_intp size)
{
    bool serial = steps[inputs] == 0;
    for (int i = 0; i < inputs && !serial; i++)
        serial = feeds_back(n, size, operands[i], steps[i], operands[inputs], steps[inputs]);
    return serial;
}

static void loop(char **operands, const npy_intp *dimensions, const npy_intp *steps, void *data)
{
    const sb_kernel *kernel = data;
    npy_intp size = (npy_intp)sb_type_size(kernel->input_type);
    npy_intp n = dimensions[0];
    int last = kernel->arity > 1, out = last + 1;

    npy_intp run = sbi_is_serial(out, operands, n, steps, size) ? 1 : n;
    for (npy_intp i = 0; i < n; i += run) {
        char *a = operands[0] + i * steps[0], *b = operands[last] + i * steps[last];
        char *y = operands[out] + i * steps[out];
        /* Neither can fail: NumPy's arrays are addressable, and a stride of 0 has a run of 1. */
        if (kernel->arity == 1)
            (void)sb_apply(kernel, (size_t)run, a, steps[0] / size, y, steps[out] / size);
        else
            (void)sb_apply2(kernel, (size_t)run, a, steps[0] / size, b, steps[1] / size, y,
                            steps[out] / size);
    }
}

/* An output that is also the input comes last. */
static void sincos_loop(char **operands, const npy_intp *dimensions, const npy_intp *steps,
                        void *data)
{
    const sb_kernel *sine = data;
    const sb_kernel *kernels[] = {NULL, sine, sbi_kernel_of("cos", sine->input_type)};
    for (int turn = 0; turn < 2; turn++) {
        int i = operands[1] == operands[0] ? 2 - turn : 1 + turn;
        loop((char *[MAX_OPERANDS]){operands[0], operands[i]}, dimensions,
             (npy_intp[MAX_OPERANDS]){steps[0], steps[i]}, (void *)kernels[i]);
    }
}

/* The type that `dtype=` or `signature=` asks for, or else that of the inputs. */
static PyArray_Descr *wanted_type(const PyUFuncObject *ufunc, PyArrayObject **operands,
                                  PyObject *signature)
{
    for (Py_ssize_t i = 0;
         signature != NULL && PyTuple_Check(signature) && i < PyTuple_GET_SIZE(signature); i++)
        if (PyArray_DescrCheck(PyTuple_GET_ITEM(signature, i)))
            return (PyArray_Descr *)Py_NewRef(PyTuple_GET_ITEM(signature, i));
    /* A reduction has no first operand yet. */
    int skipped = operands[0] == NULL;
    return PyArray_ResultType(ufunc->nin - skipped, operands + skipped, 0, NULL);
}

static bool has_loop(const PyUFuncObject *ufunc, int numpy_type)
{
    bool found =
        numpy_type == sbi_numpy_type(SB_BF16) && sbi_kernel_of(ufunc->name, SB_BF16) != NULL;
    for (int i = 0; i < ufunc->ntypes; i++)
        found = found || ufunc->types[i * ufunc->nargs] == numpy_type;
    return found;
}

/* As in NumPy, an integer takes the first loop that holds all its values, or else float64. */
static int loop_type(const PyUFuncObject *ufunc, int wanted)
{
    if (has_loop(ufunc, wanted) || (!PyTypeNum_ISINTEGER(wanted) && !PyTypeNum_ISBOOL(wanted)))
        return wanted;
    static const int ORDER[] = {NPY_BYTE, NPY_HALF, NPY_FLOAT};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(ORDER); i++)
        if (PyArray_CanCastSafely(wanted, ORDER[i]) && has_loop(ufunc, ORDER[i]))
            return ORDER[i];
    return NPY_DOUBLE;
}

/* NumPy's own resolver would cast a float to any type that has a loop. This one never does. */
static int resolve_types(PyUFuncObject *ufunc, NPY_CASTING Py_UNUSED(casting),
                         PyArrayObject **operands, PyObject *signature, PyArray_Descr **resolved)
{
    PyArray_Descr *wanted = wanted_type(ufunc, operands, signature);
    if (wanted == NULL)
        return -1;
    int type = loop_type(ufunc, wanted->type_num);
    if (has_loop(ufunc, type)) {
        for (int i = 0; i < ufunc->nargs; i++)
            resolved[i] = PyArray_DescrFromType(type);
        Py_DECREF(wanted);
        return 0;
    }
    char types[64];
    list_types(ufunc->name, types);
    PyErr_Format(PyExc_TypeError, "samebits has no %s for %S; it has %s", ufunc->name, wanted,
                 types);
    Py_DECREF(wanted);
    return -1;
}

/* For integers, these three are NumPy's own, which are exact and stay integers. */
static int add_integer_loops(ufunc_tables *tables)
{
    const char *name = strcmp(tables->name, "pow") == 0 ? "power" : tables->name;
    if (strcmp(name, "power") != 0 && strcmp(name, "minimum") != 0 && strcmp(name, "maximum") != 0)
        return 0;
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyUFuncObject *theirs =
        numpy != NULL ? (PyUFuncObject *)PyObject_GetAttrString(numpy, name) : NULL;
    for (int i = 0; theirs != NULL && i < theirs->ntypes && tables->loop_count < MAX_LOOPS; i++) {
        const char *types = &theirs->types[i * MAX_OPERANDS];
        if (PyTypeNum_ISINTEGER(types[0]) || PyTypeNum_ISBOOL(types[0])) {
            int at = tables->loop_count++;
            tables->loops[at] = theirs->functions[i];
            tables->kernels[at] = theirs->data[i];
            memcpy(&tables->types[at * MAX_OPERANDS], types, MAX_OPERANDS);
        }
    }
    Py_XDECREF(numpy);
    Py_XDECREF(theirs);
    return theirs != NULL ? 0 : -1;
}

static void fill_tables(ufunc_tables *tables, const char *function, const sb_kernel *f32)
{
    size_t operands = (size_t)f32->arity + 1 + is_sincos(function);
    bool fast = f32->result_class == SB_FAST;
    (void)snprintf(tables->name, sizeof tables->name, "%s%s", function, fast ? "_fast" : "");
    char types[64];
    list_types(tables->name, types);
    (void)snprintf(tables->doc, sizeof tables->doc,
                   "%s of each element, %s.\n\nTypes: %s. The bits do not depend on shape, layout, "
                   "threads or CPU.",
                   function, fast ? "within 3.5 ULP" : "correctly rounded", types);

    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        const sb_kernel *kernel = sbi_kernel_of(tables->name, type);
        if (kernel == NULL || type == SB_BF16)
            continue;
        int i = tables->loop_count++;
        tables->loops[i] = is_sincos(function) ? sincos_loop : loop;
        tables->kernels[i] = (void *)kernel;
        memset(&tables->types[(size_t)i * operands], sbi_numpy_type(type), operands);
    }
}

/* Adds the ufunc for this f32 kernel and its twins in the other types. */
static int add_ufunc(PyObject *module, const char *function, const sb_kernel *f32)
{
    ufunc_tables *tables = PyMem_RawCalloc(1, sizeof *tables);
    if (tables == NULL) {
        PyErr_NoMemory();
        return -1;
    }
    fill_tables(tables, function, f32);
    if (add_integer_loops(tables) < 0)
        return -1;
    PyUFuncObject *ufunc = (PyUFuncObject *)PyUFunc_FromFuncAndData(
        tables->loops, tables->kernels, tables->types, tables->loop_count, f32->arity,
        1 + is_sincos(function), PyUFunc_None, tables->name, tables->doc, 0);
    if (ufunc == NULL)
        return -1;
    ufunc->type_resolver = resolve_types;
    sbi_wrap_calls(ufunc);

    int status = 0;
    const sb_kernel *bf16 = sbi_kernel_of(tables->name, SB_BF16);
    if (bf16 != NULL && sbi_numpy_type(SB_BF16) >= 0)
        status = PyUFunc_RegisterLoopForType(ufunc, sbi_numpy_type(SB_BF16), tables->loops[0], NULL,
                                             (void *)bf16);
    if (status == 0)
        status = PyModule_AddObjectRef(module, tables->name, (PyObject *)ufunc);
    Py_DECREF(ufunc);
    return status;
}

int sbi_add_ufuncs(PyObject *module)
{
    for (size_t i = 0; i < sb_kernel_count(); i++) {
        const sb_kernel *kernel = sb_kernel_at(i);
        if (kernel->input_type == SB_F32 && kernel->output_type == SB_F32 &&
            add_ufunc(module, kernel->function, kernel) < 0)
            return -1;
    }
    return add_ufunc(module, "sincos", sb_find_kernel("sin_f32"));
}
