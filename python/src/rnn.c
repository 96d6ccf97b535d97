/* LSTM and GRU. Every array is contiguous, with the size that samebits/rnn.h gives it. */
#include "binding.h"

/* Reads one (weight_ih, weight_hh, bias_ih, bias_hh) for each layer and direction. */
static bool parse_weights(PyObject *sets, sb_rnn *network, sb_rnn_weights *weights, size_t gates)
{
    size_t directions = network->bidirectional ? 2 : 1;
    size_t rows = gates * network->hidden_size;
    for (size_t i = 0; i < network->layers * directions; i++) {
        array_view ih, hh, bias_ih, bias_hh;
        if (!PyArg_Parse(PyTuple_GET_ITEM(sets, (Py_ssize_t)i), "(O&O&O&O&)", sbi_parse_input, &ih,
                         sbi_parse_input, &hh, sbi_parse_optional_input, &bias_ih,
                         sbi_parse_optional_input, &bias_hh))
            return false;
        size_t inputs = i < directions ? network->input_size : directions * network->hidden_size;
        if (!sbi_is_run_of(&ih, NPY_FLOAT, rows * inputs) ||
            !sbi_is_run_of(&hh, NPY_FLOAT, rows * network->hidden_size) ||
            !sbi_is_run_of(&bias_ih, NPY_FLOAT, rows) || !sbi_is_run_of(&bias_hh, NPY_FLOAT, rows))
            return sbi_mismatch("rnn");
        weights[i] = (sb_rnn_weights){ih.data, hh.data, bias_ih.data, bias_hh.data};
    }
    network->weights = weights;
    return true;
}

static PyObject *run(bool lstm, const sb_rnn *network, const sb_rnn_pass *pass)
{
    RETURN_WITHOUT_GIL((lstm ? sb_lstm_f32 : sb_gru_f32)(network, pass));
}

static PyObject *rnn(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *sets = NULL;
    int bidirectional = 0, batch_first = 0, training = 0;
    array_view x, y, h, c, lengths, ids, starts, masks, dropped;
    sb_rnn_pass pass = {.struct_size = sizeof pass};
    if (!PyArg_ParseTuple(arguments, "O!ppO&O&O&O&O&pdO&O&O&O&O&", &PyTuple_Type, &sets,
                          &bidirectional, &batch_first, sbi_parse_input, &x, sbi_parse_output, &y,
                          sbi_parse_output, &h, sbi_parse_optional_output, &c,
                          sbi_parse_optional_input, &lengths, &training, &pass.dropout_rate,
                          sbi_parse_stream, &pass.stream, sbi_parse_optional_input, &ids,
                          sbi_parse_optional_input, &starts, sbi_parse_optional_output, &masks,
                          sbi_parse_optional_output, &dropped))
        return NULL;
    size_t directions = bidirectional ? 2 : 1, count = (size_t)PyTuple_GET_SIZE(sets);
    sb_rnn network = {.struct_size = sizeof network,
                      .input_size = x.shape[2],
                      .hidden_size = h.shape[2],
                      .layers = count / directions,
                      .bidirectional = bidirectional};
    size_t steps = x.shape[batch_first], batch = x.shape[!batch_first];
    size_t width = directions * network.hidden_size, state = count * batch * network.hidden_size;
    if (x.axes != 3 || h.axes != 3 || network.layers == 0 ||
        !sbi_is_run_of(&x, NPY_FLOAT, sbi_element_count(&x)) ||
        !sbi_is_run_of(&y, NPY_FLOAT, steps * batch * width) ||
        !sbi_is_run_of(&h, NPY_FLOAT, state) || !sbi_is_run_of(&c, NPY_FLOAT, state) ||
        !sbi_is_run_of(&lengths, NPY_UINTP, batch) || !sbi_is_run_of(&ids, NPY_UINT64, batch) ||
        !sbi_is_run_of(&starts, NPY_UINT64, batch) ||
        !sbi_is_run_of(&masks, NPY_UINT8,
                       (network.layers - 1) * steps * batch * ((width + 7) / 8)) ||
        !sbi_is_run_of(&dropped, NPY_UINT64, (network.layers - 1) * batch))
        return sbi_mismatch("rnn");

    pass.steps = steps;
    pass.batch = batch;
    pass.batch_first = batch_first;
    pass.x = x.data;
    pass.lengths = lengths.data;
    pass.h0 = pass.hn = h.data;
    pass.c0 = pass.cn = c.data;
    pass.y = y.data;
    pass.training = training;
    pass.ids = ids.data;
    pass.starts = starts.data;
    pass.masks = masks.data;
    pass.dropped = dropped.data;

    sb_rnn_weights *weights = PyMem_Calloc(count, sizeof *weights);
    if (weights == NULL)
        return PyErr_NoMemory();
    bool lstm = c.data != NULL;
    PyObject *outcome =
        parse_weights(sets, &network, weights, lstm ? 4 : 3) ? run(lstm, &network, &pass) : NULL;
    PyMem_Free(weights);
    return outcome;
}

PyMethodDef sbi_rnn_methods[] = {
    {"rnn", rnn, METH_VARARGS, NULL},
    {0},
};
