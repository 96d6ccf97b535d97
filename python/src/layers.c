/* The layers. _core.pyi gives the arguments; the library checks them, and the callers own every
 * output. */
#include "binding.h"

#define TENSOR(member) sbi_parse_tensor, &a.member
#define SIZES(member) parse_sizes, a.member

/* Up to three counts. */
static int parse_sizes(PyObject *object, void *sizes)
{
    PyObject *items = PySequence_Fast(object, "expected a sequence of counts");
    for (Py_ssize_t i = 0;
         items != NULL && i < Py_MIN(PySequence_Fast_GET_SIZE(items), 3) && !PyErr_Occurred(); i++)
        ((size_t *)sizes)[i] = PyLong_AsSize_t(PySequence_Fast_GET_ITEM(items, i));
    Py_XDECREF(items);
    return !PyErr_Occurred();
}

static int parse_count(PyObject *object, void *count)
{
    *(size_t *)count = PyLong_AsSize_t(object);
    return !PyErr_Occurred();
}

static int parse_flag(PyObject *object, void *flag)
{
    int truth = PyObject_IsTrue(object);
    *(bool *)flag = truth > 0;
    return truth >= 0;
}

#define FLAG(member) parse_flag, &a.member

static PyObject *convolve(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_convolution_args a = {.struct_size = sizeof a};
    int way = 0;
    if (!PyArg_ParseTuple(arguments, "CO&O&O&O&O&O&O&O&O&", &way, TENSOR(x), TENSOR(weight),
                          TENSOR(bias), TENSOR(y), SIZES(stride), SIZES(padding), SIZES(dilation),
                          parse_count, &a.groups, FLAG(exact)))
        return NULL;
    RETURN_WITHOUT_GIL(way == 'w'   ? sb_convolve_weight_gradient(&a)
                       : way == 't' ? sb_convolve_transposed(&a)
                                    : sb_convolve(&a));
}

static PyObject *pool(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_pool_args a = {.struct_size = sizeof a};
    int pooling = 0;
    if (!PyArg_ParseTuple(arguments, "iO&O&O&O&O&O&O&", &pooling, TENSOR(x), TENSOR(y), TENSOR(dx),
                          SIZES(taps), SIZES(stride), SIZES(padding), SIZES(dilation)))
        return NULL;
    a.pooling = (sb_pooling)pooling;
    RETURN_WITHOUT_GIL(a.dx.rank > 0 ? sb_pool_backward(&a) : sb_pool(&a));
}

static PyObject *batch_norm(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_batch_norm_args a = {.struct_size = sizeof a};
    if (!PyArg_ParseTuple(arguments, "O&ddO&O&O&O&O&O&O&O&|O&O&O&O&", FLAG(training), &a.eps,
                          &a.momentum, TENSOR(x), TENSOR(scale), TENSOR(shift),
                          TENSOR(running_mean), TENSOR(running_variance), TENSOR(mean),
                          TENSOR(rstd), TENSOR(y), TENSOR(dy), TENSOR(dx), TENSOR(dscale),
                          TENSOR(dshift)))
        return NULL;
    RETURN_WITHOUT_GIL(a.dy.rank > 0 ? sb_batch_norm_backward(&a) : sb_batch_norm(&a));
}

static PyObject *group_norm(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_group_norm_args a = {.struct_size = sizeof a};
    if (!PyArg_ParseTuple(arguments, "O&O&dO&O&O&O&O&O&|O&O&O&O&", parse_count, &a.groups,
                          FLAG(uncentred), &a.eps, TENSOR(x), TENSOR(scale), TENSOR(shift),
                          TENSOR(mean), TENSOR(rstd), TENSOR(y), TENSOR(dy), TENSOR(dx),
                          TENSOR(dscale), TENSOR(dshift)))
        return NULL;
    RETURN_WITHOUT_GIL(a.dy.rank > 0 ? sb_group_norm_backward(&a) : sb_group_norm(&a));
}

static PyObject *softmax_backward(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_softmax_backward_args a = {.struct_size = sizeof a};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", FLAG(logarithmic), TENSOR(y), TENSOR(dy),
                          TENSOR(dx)))
        return NULL;
    RETURN_WITHOUT_GIL(sb_softmax_backward(&a));
}

static PyObject *embedding_bag(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_embedding_bag_args a = {.struct_size = sizeof a};
    array_view indices, offsets, sizes;
    long long padding = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&O&LO&O&", TENSOR(table), sbi_parse_input, &indices,
                          sbi_parse_input, &offsets, TENSOR(weights), FLAG(mean), FLAG(pads),
                          &padding, TENSOR(y), sbi_parse_optional_output, &sizes))
        return NULL;
    a.count = sbi_element_count(&indices);
    if (!sbi_is_run_of(&indices, NPY_INT64, a.count) ||
        !sbi_is_run_of(&offsets, NPY_INT64, a.y.shape[0] + 1) ||
        !sbi_is_run_of(&sizes, NPY_INT64, a.y.shape[0]))
        return sbi_mismatch("embedding_bag");
    a.indices = indices.data;
    a.offsets = offsets.data;
    a.padding = padding;
    a.sizes = sizes.data;
    RETURN_WITHOUT_GIL(sb_embedding_bag(&a));
}

static PyObject *adam_step(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_adam_args a = {.struct_size = sizeof a};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&dddddddO&O&", TENSOR(parameter), TENSOR(gradient),
                          TENSOR(mean), TENSOR(square), TENSOR(peak), &a.rate, &a.beta1, &a.beta2,
                          &a.eps, &a.weight_decay, &a.mean_correction, &a.root_correction,
                          FLAG(decoupled), FLAG(maximise)))
        return NULL;
    RETURN_WITHOUT_GIL(sb_adam_step(&a));
}

static PyObject *sgd_step(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sb_sgd_args a = {.struct_size = sizeof a};
    if (!PyArg_ParseTuple(arguments, "O&O&O&ddddO&O&O&", TENSOR(parameter), TENSOR(gradient),
                          TENSOR(velocity), &a.rate, &a.momentum, &a.dampening, &a.weight_decay,
                          FLAG(first), FLAG(nesterov), FLAG(maximise)))
        return NULL;
    RETURN_WITHOUT_GIL(sb_sgd_step(&a));
}

PyMethodDef sbi_layer_methods[] = {
    {"convolve", convolve, METH_VARARGS, NULL},
    {"pool", pool, METH_VARARGS, NULL},
    {"batch_norm", batch_norm, METH_VARARGS, NULL},
    {"group_norm", group_norm, METH_VARARGS, NULL},
    {"softmax_backward", softmax_backward, METH_VARARGS, NULL},
    {"embedding_bag", embedding_bag, METH_VARARGS, NULL},
    {"adam_step", adam_step, METH_VARARGS, NULL},
    {"sgd_step", sgd_step, METH_VARARGS, NULL},
    {0},
};
