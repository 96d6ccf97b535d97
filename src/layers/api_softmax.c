/* The gradients of softmax and its logarithm. */
#include "src/base/target.h"
#include "src/frame/conversions.h"
#include "src/layers/tensor.h"

SBI_VARIANT_TABLE(sbi_loop, sbi_exp_f32);
SBI_VARIANT_TABLE(sbi_loop, sbi_exp_f64);

static void backward_rows(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const sb_softmax_backward_args *a = context;
    const sbi_arithmetic w = sbi_arithmetic_for(worker->variant, a->y.type);
    size_t n = a->y.shape[1];
    for (size_t row = first; row < first + count; row++) {
        sb_tensor output = sbi_part_of(a->y, 0, row, 1), gradient = sbi_part_of(a->dy, 0, row, 1);
        sb_tensor result = sbi_part_of(a->dx, 0, row, 1);
        const void *y = sbi_read(&w, &output, worker->scratch);
        const void *dy = sbi_read(&w, &gradient, worker->scratch + n * w.size);
        void *dx = sbi_place_for(&w, &result, worker->scratch);
        if (a->logarithmic) {
            (w.type == SB_F64 ? sbi_exp_f64 : sbi_exp_f32)[w.variant](n, y, NULL, dx);
            double total = sbi_total(&w, SB_SUM, w.type, n, dy, NULL);
            sbi_evaluate(&w, sbi_step_of(SBI_PLUS_MULTIPLE, -total), n, dx, dy, dx, NULL);
        } else {
            double along = sbi_total(&w, SB_DOT, w.type, n, dy, y);
            sbi_evaluate(&w, sbi_step_of(SBI_SHIFTED_TIMES, along), n, dx, dy, y, NULL);
        }
        sbi_write(&w, &result, dx);
    }
}

static sb_status backward(sbi_call *call, void *arguments)
{
    SBI_READ_ARGUMENTS(sb_softmax_backward_args, dx);
    const sb_tensor matrix = sb_tensor_of(NULL, SB_F32, 2, a->y.shape);
    const sbi_operand operands[] = {{"y", SBI_INPUT, false, &a->y, &matrix},
                                    {"dy", SBI_INPUT, false, &a->dy, &matrix},
                                    {"dx", SBI_OUTPUT, false, &a->dx, &matrix}};
    sb_status status = sbi_check_tensors(call->function, SBI_COUNT(operands), operands);
    if (status != SB_OK || sbi_count_of(&matrix) == 0)
        return status;
    size_t bytes = 0;
    (void)sbi_add_part(&bytes, 2 * matrix.shape[1], sb_type_size(sbi_working_type(a->y.type)));
    return sbi_share_lines(call, matrix.shape[0], 1, sbi_count_of(&matrix), bytes, backward_rows,
                           (void *)a);
}

sb_status sb_softmax_backward(const sb_softmax_backward_args *args)
{
    return sbi_run(__func__, backward, (void *)args);
}
