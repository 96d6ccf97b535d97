/* One NumPy ufunc for each element-wise function in the library's kernel table. */
#include "binding.h"

enum { TYPE_COUNT = SB_F64 + 1, MAX_OPERANDS = 3 };

/* NumPy keeps pointers into this for as long as the ufunc lives, which is for ever. */
typedef struct {
    char name[32];
    char doc[256];
    int loop_count;
    PyUFuncGenericFunction loops[TYPE_COUNT];
    void *kernels[TYPE_COUNT];
    char types[TYPE_COUNT * MAX_OPERANDS];
} ufunc_tables;

static const char *const NUMPY_NAMES[] = {
    [SB_F16] = "float16", [SB_BF16] = "bfloat16", [SB_F32] = "float32", [SB_F64] = "float64"};

/* sincos has sin's kernels, and a loop of its own that adds cos. */
static bool is_sincos(const char *ufunc_name)
{
    return strcmp(ufunc_name, "sincos") == 0;
}

static const sb_kernel *kernel_of(const char *ufunc_name, sb_type type)
{
    char name[48];
    (void)snprintf(name, sizeof name, "%s_%s", is_sincos(ufunc_name) ? "sin" : ufunc_name,
                   sb_type_name(type));
    return sb_find_kernel(name);
}

/* "float16, bfloat16, float32" */
static void list_types(const char *ufunc_name, char text[static 64])
{
    int length = 0;
    for (sb_type type = SB_F16; type <= SB_F64; type++)
        if (kernel_of(ufunc_name, type) != NULL)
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

static void loop(char **operands, const npy_intp *dimensions, const npy_intp *steps, void *data)
{
    const sb_kernel *kernel = data;
    npy_intp size = (npy_intp)sb_type_size(kernel->input_type);
    npy_intp n = dimensions[0];
    int last = kernel->arity - 1, out = kernel->arity;

    /* reduce and accumulate feed results back, so they go an element at a time. */
    bool serial = steps[out] == 0 ||
                  feeds_back(n, size, operands[0], steps[0], operands[out], steps[out]) ||
                  feeds_back(n, size, operands[last], steps[last], operands[out], steps[out]);
    npy_intp run = serial ? 1 : n;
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
    const sb_kernel *kernels[] = {NULL, sine, kernel_of("cos", sine->input_type)};
    for (int turn = 0; turn < 2; turn++) {
        int i = operands[1] == operands[0] ? 2 - turn : 1 + turn;
        loop((char *[]){operands[0], operands[i]}, dimensions, (npy_intp[]){steps[0], steps[i]},
             (void *)kernels[i]);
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

/* NumPy's own resolver would cast to any type that has a loop. This one takes only the type itself.
 */
static int resolve_types(PyUFuncObject *ufunc, NPY_CASTING Py_UNUSED(casting),
                         PyArrayObject **operands, PyObject *signature, PyArray_Descr **resolved)
{
    PyArray_Descr *wanted = wanted_type(ufunc, operands, signature);
    if (wanted == NULL)
        return -1;
    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        if (wanted->type_num == sbi_numpy_type(type) && kernel_of(ufunc->name, type) != NULL) {
            for (int i = 0; i < ufunc->nargs; i++)
                resolved[i] = PyArray_DescrFromType(wanted->type_num);
            Py_DECREF(wanted);
            return 0;
        }
    }
    char types[64];
    list_types(ufunc->name, types);
    PyErr_Format(PyExc_TypeError, "samebits has no %s for %S; it has %s", ufunc->name, wanted,
                 types);
    Py_DECREF(wanted);
    return -1;
}

static vectorcallfunc numpy_call;

static bool has_keyword(PyObject *names, const char *name)
{
    for (Py_ssize_t i = 0; names != NULL && i < PyTuple_GET_SIZE(names); i++)
        if (PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(names, i), name) == 0)
            return true;
    return false;
}

/* NumPy would round a result a second time to fit a narrower `out`, and no hook of a loop sees
 * that. So with an output, the casting rule is "safe" unless the caller gives a rule or a dtype. */
static PyObject *call(PyObject *ufunc, PyObject *const *arguments, size_t flagged_count,
                      PyObject *names)
{
    enum { MAX_ARGUMENTS = 16 };
    Py_ssize_t positional = PyVectorcall_NARGS(flagged_count);
    Py_ssize_t named = names != NULL ? PyTuple_GET_SIZE(names) : 0;
    bool has_output = positional > ((PyUFuncObject *)ufunc)->nin || has_keyword(names, "out");
    if (!has_output || has_keyword(names, "casting") || has_keyword(names, "dtype") ||
        positional + named >= MAX_ARGUMENTS)
        return numpy_call(ufunc, arguments, flagged_count, names);

    static PyObject *casting, *safe;
    if ((casting == NULL && (casting = PyUnicode_InternFromString("casting")) == NULL) ||
        (safe == NULL && (safe = PyUnicode_InternFromString("safe")) == NULL))
        return NULL;
    PyObject *more_names = PyTuple_New(named + 1);
    if (more_names == NULL)
        return NULL;
    for (Py_ssize_t i = 0; i <= named; i++)
        PyTuple_SET_ITEM(more_names, i,
                         Py_NewRef(i < named ? PyTuple_GET_ITEM(names, i) : casting));
    PyObject *more[MAX_ARGUMENTS];
    memcpy(more, arguments, (size_t)(positional + named) * sizeof(PyObject *));
    more[positional + named] = safe;
    PyObject *result = numpy_call(ufunc, more, (size_t)positional, more_names);
    Py_DECREF(more_names);
    return result;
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
        const sb_kernel *kernel = kernel_of(tables->name, type);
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
    PyUFuncObject *ufunc = (PyUFuncObject *)PyUFunc_FromFuncAndData(
        tables->loops, tables->kernels, tables->types, tables->loop_count, f32->arity,
        1 + is_sincos(function), PyUFunc_None, tables->name, tables->doc, 0);
    if (ufunc == NULL)
        return -1;
    ufunc->type_resolver = resolve_types;
    numpy_call = ufunc->vectorcall;
    ufunc->vectorcall = call;

    int status = 0;
    const sb_kernel *bf16 = kernel_of(tables->name, SB_BF16);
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
