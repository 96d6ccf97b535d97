/* Kernels by name, row recipes and gemm. _core.pyi gives the shapes. */
#include "binding.h"

static PyObject *apply(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name = NULL;
    array_view a, b, y;
    if (!PyArg_ParseTuple(arguments, "sO&O&O&", &name, sbi_parse_input, &a,
                          sbi_parse_optional_input, &b, sbi_parse_output, &y))
        return NULL;
    const sb_kernel *kernel = sb_find_kernel(name);
    if (kernel == NULL)
        return PyErr_Format(PyExc_TypeError, "samebits has no kernel %s", name);
    if (y.axes != 1 || !sbi_has_shape(&a, 1, y.shape) || !sbi_has_shape(&b, 1, y.shape) ||
        !sbi_holds(&a, kernel->input_type) || !sbi_holds(&b, kernel->input_type) ||
        !sbi_holds(&y, kernel->output_type))
        return sbi_mismatch(name);
    RETURN_WITHOUT_GIL(
        b.data == NULL ? sb_apply(kernel, y.shape[0], a.data, a.strides[0], y.data, y.strides[0])
                       : sb_apply2(kernel, y.shape[0], a.data, a.strides[0], b.data, b.strides[0],
                                   y.data, y.strides[0]));
}

static bool are_like_matrices(const array_view *x, const array_view *y)
{
    return x->axes == 2 && x->is_float && sbi_has_shape(y, 2, x->shape) && sbi_holds(y, x->type);
}

static PyObject *softmax(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view x, y;
    int logarithmic = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&p", sbi_parse_input, &x, sbi_parse_output, &y,
                          &logarithmic))
        return NULL;
    if (!are_like_matrices(&x, &y))
        return sbi_mismatch("softmax");
    RETURN_WITHOUT_GIL((logarithmic ? sb_log_softmax : sb_softmax)(
        x.type, x.shape[0], x.shape[1], x.data, x.strides[0], x.strides[1], y.data, y.strides[0],
        y.strides[1]));
}

static PyObject *logsumexp(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view x, y;
    if (!PyArg_ParseTuple(arguments, "O&O&", sbi_parse_input, &x, sbi_parse_output, &y))
        return NULL;
    if (x.axes != 2 || !x.is_float || !sbi_has_shape(&y, 1, x.shape) || !sbi_holds(&y, x.type))
        return sbi_mismatch("logsumexp");
    RETURN_WITHOUT_GIL(sb_logsumexp(x.type, x.shape[0], x.shape[1], x.data, x.strides[0],
                                    x.strides[1], y.data, y.strides[0]));
}

static PyObject *normalize(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view x, y, scale, shift, mean, rstd;
    int centred = 0;
    float eps = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&pO&O&O&O&O&", sbi_parse_input, &x, sbi_parse_output, &y,
                          &centred, sbi_parse_optional_input, &scale, sbi_parse_optional_input,
                          &shift, sbi_parse_float, &eps, sbi_parse_optional_output, &mean,
                          sbi_parse_optional_output, &rstd))
        return NULL;
    const array_view *parameter = scale.data != NULL ? &scale : &shift;
    if (!are_like_matrices(&x, &y) || !sbi_holds(parameter, parameter->type) ||
        !sbi_is_run_of(&scale, parameter->numpy_type, x.shape[1]) ||
        !sbi_is_run_of(&shift, parameter->numpy_type, x.shape[1]) ||
        !sbi_is_run_of(&mean, NPY_FLOAT, x.shape[0]) ||
        !sbi_is_run_of(&rstd, NPY_FLOAT, x.shape[0]))
        return sbi_mismatch("normalize");
    sb_norm_options options = {.struct_size = sizeof options,
                               .eps = eps,
                               .parameter_type = parameter->type,
                               .scale = scale.data,
                               .shift = shift.data,
                               .mean = mean.data,
                               .rstd = rstd.data};
    RETURN_WITHOUT_GIL((centred ? sb_layer_norm : sb_rms_norm)(
        x.type, x.shape[0], x.shape[1], x.data, x.strides[0], x.strides[1], &options, y.data,
        y.strides[0], y.strides[1]));
}

static sb_matrix_strides matrix_strides(const array_view *view)
{
    return (sb_matrix_strides){view->strides[0], view->strides[1], view->strides[2]};
}

static PyObject *gemm(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view a, b, c, y;
    double alpha = 1, beta = 0;
    int product = SB_PRODUCT_CHAIN;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&dd|i", sbi_parse_input, &a, sbi_parse_input, &b,
                          sbi_parse_optional_input, &c, sbi_parse_output, &y, &alpha, &beta,
                          &product))
        return NULL;
    size_t batch = y.shape[0], m = y.shape[1], n = y.shape[2], k = a.shape[2];
    if (y.axes != 3 || !y.is_float || !sbi_has_shape(&a, 3, (size_t[]){batch, m, k}) ||
        !sbi_has_shape(&b, 3, (size_t[]){batch, k, n}) || !sbi_has_shape(&c, 3, y.shape) ||
        !sbi_holds(&a, y.type) || !sbi_holds(&b, y.type) || !sbi_holds(&c, y.type))
        return sbi_mismatch("gemm");
    sb_gemm_args args = {.struct_size = sizeof args,
                         .type = y.type,
                         .batch = batch,
                         .m = m,
                         .n = n,
                         .k = k,
                         .alpha = alpha,
                         .beta = beta,
                         .a = a.data,
                         .a_strides = matrix_strides(&a),
                         .b = b.data,
                         .b_strides = matrix_strides(&b),
                         .c = c.data,
                         .c_strides = matrix_strides(&c),
                         .y = y.data,
                         .y_strides = matrix_strides(&y),
                         .product = product};
    RETURN_WITHOUT_GIL(sb_gemm(&args));
}

PyMethodDef sbi_array_methods[] = {
    {"apply", apply, METH_VARARGS, NULL},         {"softmax", softmax, METH_VARARGS, NULL},
    {"logsumexp", logsumexp, METH_VARARGS, NULL}, {"normalize", normalize, METH_VARARGS, NULL},
    {"gemm", gemm, METH_VARARGS, NULL},           {0},
};
