/* The single steps of samebits/rnn.h. Rows are independent, so threads share those out. */
#include "src/frame/check.h"
#include "src/rnn/loops.h"
#include "src/rnn/plan.h"

SBI_VARIANT_TABLE(const sbi_cell_loops, sbi_cells_f32);
SBI_VARIANT_TABLE(const sbi_cell_loops, sbi_cells_f64);

enum { INPUTS = 2, ARRAYS = 5 };
enum { GRAIN = 1 << 12, BACKWARD_GRAIN = 1 << 14 }; /* units */

typedef struct {
    const char *name;
    const void *data;
    size_t runs; /* of hidden_size in a row; 0 if it has no part in the call */
} operand;

typedef struct {
    bool lstm, backward;
    sb_type type;
    size_t batch, units;
    operand operands[ARRAYS]; /* as an sbi_cell takes them */
} step;

static sbi_view view_of(const step *s, size_t i)
{
    const operand *x = &s->operands[i];
    return sbi_view_of(x->runs > 0 ? x->data : NULL, s->type, (ptrdiff_t)(x->runs * s->units), 1);
}

static void run_rows(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const step *s = context;
    const sbi_cell_loops *loops =
        (s->type == SB_F64 ? sbi_cells_f64 : sbi_cells_f32)[worker->variant];
    sbi_cell *const cells[2][2] = {{loops->gru, loops->lstm},
                                   {loops->gru_backward, loops->lstm_backward}};
    for (size_t row = first; row < first + count; row++) {
        char *x[ARRAYS];
        for (size_t i = 0; i < ARRAYS; i++)
            x[i] = sbi_at(view_of(s, i), row, 0);
        cells[s->backward][s->lstm](s->units, x[0], x[1], x[2], x[3], x[4]);
    }
}

static sb_status check_and_run(sbi_call *call, void *arguments)
{
    step *s = arguments;
    if (sbi_check_type(call->function, "type", s->type) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (s->type != SB_F32 && s->type != SB_F64)
        return sbi_refuse(call->function, "the type must be f32 or f64");
    sbi_array x[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        x[i] = (sbi_array){s->operands[i].name,
                           i < INPUTS ? SBI_INPUT : SBI_OUTPUT,
                           view_of(s, i),
                           {1, 1, s->batch, sbi_times(s->operands[i].runs, s->units)}};
    if (sbi_check_arrays(call->function, ARRAYS, x) != SB_OK)
        return SB_ERROR_ARGUMENT;
    size_t work = s->batch * s->units;
    if (work == 0)
        return SB_OK;
    sbi_choose_threads(call, work, s->backward ? BACKWARD_GRAIN : GRAIN);
    sbi_share(call, s->batch, sbi_piece_size(call, work, s->batch, 1), run_rows, s);
    return SB_OK;
}

static sb_status forward(const char *function, bool lstm, const sb_rnn_step_args *a)
{
    sb_rnn_step_args copy;
    a = sbi_read_arguments(function, "args", a, SBI_SIZE_UP_TO(sb_rnn_step_args, kept), sizeof copy,
                           &copy);
    if (a == NULL)
        return SB_ERROR_ARGUMENT;
    size_t gates = lstm ? SBI_LSTM_GATES : SBI_GRU_GATES;
    step s = {lstm,
              false,
              a->type,
              a->batch,
              a->hidden_size,
              {{"from_x", a->from_x, gates},
               {"from_h", a->from_h, gates},
               {"kept", a->kept, lstm ? SB_LSTM_KEPT : SB_GRU_KEPT},
               {"h", a->h, 1},
               {"c", a->c, lstm}}};
    return sbi_run(function, check_and_run, &s);
}

static sb_status backward(const char *function, bool lstm, const sb_rnn_step_backward_args *a)
{
    sb_rnn_step_backward_args copy;
    a = sbi_read_arguments(function, "args", a, SBI_SIZE_UP_TO(sb_rnn_step_backward_args, d_from_h),
                           sizeof copy, &copy);
    if (a == NULL)
        return SB_ERROR_ARGUMENT;
    size_t gates = lstm ? SBI_LSTM_GATES : SBI_GRU_GATES;
    step s = {lstm,
              true,
              a->type,
              a->batch,
              a->hidden_size,
              {{"kept", a->kept, lstm ? SB_LSTM_KEPT : SB_GRU_KEPT},
               {"dy", a->dy, a->dy != NULL},
               {"dh", a->dh, 1},
               {"d_from_x", a->d_from_x, gates},
               lstm ? (operand){"dc", a->dc, 1} : (operand){"d_from_h", a->d_from_h, gates}}};
    return sbi_run(function, check_and_run, &s);
}

sb_status sb_lstm_step(const sb_rnn_step_args *args)
{
    return forward(__func__, true, args);
}

sb_status sb_gru_step(const sb_rnn_step_args *args)
{
    return forward(__func__, false, args);
}

sb_status sb_lstm_step_backward(const sb_rnn_step_backward_args *args)
{
    return backward(__func__, true, args);
}

sb_status sb_gru_step_backward(const sb_rnn_step_backward_args *args)
{
    return backward(__func__, false, args);
}
