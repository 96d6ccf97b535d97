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
    int bidirectional = 0, batch_first = 0, training = 0, resets_before = 0;
    array_view x, y, h, c, lengths, ids, starts, masks, dropped;
    sb_rnn_pass pass = {.struct_size = sizeof pass};
    if (!PyArg_ParseTuple(arguments, "O!ppO&O&O&O&O&pdO&O&O&O&O&|p", &PyTuple_Type, &sets,
                          &bidirectional, &batch_first, sbi_parse_input, &x, sbi_parse_output, &y,
                          sbi_parse_output, &h, sbi_parse_optional_output, &c,
                          sbi_parse_optional_input, &lengths, &training, &pass.dropout_rate,
                          sbi_parse_stream, &pass.stream, sbi_parse_optional_input, &ids,
                          sbi_parse_optional_input, &starts, sbi_parse_optional_output, &masks,
                          sbi_parse_optional_output, &dropped, &resets_before))
        return NULL;
    size_t directions = bidirectional ? 2 : 1, count = (size_t)PyTuple_GET_SIZE(sets);
    sb_rnn network = {.struct_size = sizeof network,
                      .input_size = x.shape[2],
                      .hidden_size = h.shape[2],
                      .layers = count / directions,
                      .bidirectional = bidirectional,
                      .gru_reset = resets_before ? SB_RESET_BEFORE : SB_RESET_AFTER};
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

/* Whether the view is absent, or holds so many runs for each element of the matrix `state`. */
static bool holds_runs(const array_view *view, size_t runs, const array_view *state)
{
    return state->axes == 2 && state->is_float &&
           sbi_is_run_of(view, state->numpy_type, runs * sbi_element_count(state));
}

static PyObject *rnn_step(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view from_x, from_h, kept, h, c = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&|O&", sbi_parse_input, &from_x, sbi_parse_input,
                          &from_h, sbi_parse_output, &kept, sbi_parse_output, &h, sbi_parse_output,
                          &c))
        return NULL;
    bool lstm = c.data != NULL;
    if (!holds_runs(&from_x, lstm ? 4 : 3, &h) || !holds_runs(&from_h, lstm ? 4 : 3, &h) ||
        !holds_runs(&kept, lstm ? SB_LSTM_KEPT : SB_GRU_KEPT, &h) || !holds_runs(&h, 1, &h) ||
        !holds_runs(&c, 1, &h))
        return sbi_mismatch("rnn_step");
    const sb_rnn_step_args args = {sizeof args, h.type, h.shape[0], h.shape[1], from_x.data,
                                   from_h.data, h.data, c.data,     kept.data};
    RETURN_WITHOUT_GIL((lstm ? sb_lstm_step : sb_gru_step)(&args));
}

static PyObject *rnn_step_backward(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_view kept, dy, d_from_x, d_from_h, dh, dc = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&|O&", sbi_parse_input, &kept,
                          sbi_parse_optional_input, &dy, sbi_parse_output, &d_from_x,
                          sbi_parse_output, &d_from_h, sbi_parse_output, &dh, sbi_parse_output,
                          &dc))
        return NULL;
    bool lstm = dc.data != NULL;
    if (!holds_runs(&d_from_x, lstm ? 4 : 3, &dh) || !holds_runs(&d_from_h, lstm ? 4 : 3, &dh) ||
        !holds_runs(&kept, lstm ? SB_LSTM_KEPT : SB_GRU_KEPT, &dh) || !holds_runs(&dy, 1, &dh) ||
        !holds_runs(&dh, 1, &dh) || !holds_runs(&dc, 1, &dh))
        return sbi_mismatch("rnn_step_backward");
    const sb_rnn_step_backward_args args = {sizeof args,   dh.type,      dh.shape[0], dh.shape[1],
                                            kept.data,     dy.data,      dh.data,     dc.data,
                                            d_from_x.data, d_from_h.data};
    RETURN_WITHOUT_GIL((lstm ? sb_lstm_step_backward : sb_gru_step_backward)(&args));
}

PyMethodDef sbi_rnn_methods[] = {
    {"rnn_step", rnn_step, METH_VARARGS, NULL},
    {"rnn_step_backward", rnn_step_backward, METH_VARARGS, NULL},
    {"rnn", rnn, METH_VARARGS, NULL},
    {0},
};
