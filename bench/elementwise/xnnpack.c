/* XNNPACK's operators. It picks its own code, so it is a peer on the CPU's best target only. */
#include "calls.h"

#ifdef HAVE_XNNPACK

#include <math.h>
#include <string.h>
#include <xnnpack.h>

static xnn_operator_t sigmoid_operator, sqrt_operator, multiply_operator;

static void run_sigmoid(void *context)
{
    const arrays *data = &((const call *)context)->data;
    xnn_setup_sigmoid_nc_f32(sigmoid_operator, data->n, data->x, data->y, NULL);
    xnn_run_operator(sigmoid_operator, NULL);
}

static void run_silu(void *context)
{
    const arrays *data = &((const call *)context)->data;
    run_sigmoid(context);
    xnn_setup_multiply_nd_f32(multiply_operator, 1, &data->n, 1, &data->n, data->x, data->y,
                              data->y, NULL);
    xnn_run_operator(multiply_operator, NULL);
}

static void run_sqrt(void *context)
{
    const arrays *data = &((const call *)context)->data;
    xnn_setup_square_root_nc_f32(sqrt_operator, data->n, data->x, data->y, NULL);
    xnn_run_operator(sqrt_operator, NULL);
}

static bool create_operators(void)
{
    return xnn_initialize(NULL) == xnn_status_success &&
           xnn_create_sigmoid_nc_f32(1, 1, 1, 0, &sigmoid_operator) == xnn_status_success &&
           xnn_create_square_root_nc_f32(1, 1, 1, 0, &sqrt_operator) == xnn_status_success &&
           xnn_create_multiply_nd_f32(-INFINITY, INFINITY, 0, &multiply_operator) ==
               xnn_status_success;
}

call_loop xnnpack_loop(const sb_kernel *kernel)
{
    if (kernel->input_type != SB_F32 || (!multiply_operator && !create_operators()))
        return NULL;
    if (strcmp(kernel->function, "sigmoid") == 0)
        return run_sigmoid;
    if (strcmp(kernel->function, "silu") == 0)
        return run_silu;
    return strcmp(kernel->function, "sqrt") == 0 ? run_sqrt : NULL;
}

#else

call_loop xnnpack_loop(const sb_kernel *kernel)
{
    (void)kernel;
    return NULL;
}

#endif
