/* The functions of samebits/fft.h. */
#include "src/base/os.h"
#include "src/fft/plan.h"
#include "src/frame/check.h"

typedef struct {
    sb_type type;
    sb_fft_domain domain;
    size_t n;
    sb_fft_plan **plan;
} plan_request;

static sb_status new_plan(sbi_call *call, void *arguments)
{
    const plan_request *r = arguments;
    if (sbi_check_type(call->function, "type", r->type) != SB_OK ||
        sbi_check_count(call->function, r->n) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (r->type != SB_F32 && r->type != SB_F64)
        return sbi_refuse(call->function, "takes f32 or f64");
    if ((unsigned)r->domain > SB_FFT_REAL)
        return sbi_refuse(call->function, "the domain is not an sb_fft_domain");
    if (r->n == 0)
        return sbi_refuse(call->function, "the length is 0");
    if (r->plan == NULL)
        return sbi_refuse(call->function, "plan is null");
    sb_fft_plan *plan = sbi_new_fft_plan(call, r->type, r->domain == SB_FFT_REAL, r->n);
    if (plan == NULL)
        return SB_ERROR_MEMORY;
    *r->plan = plan;
    return SB_OK;
}

sb_status sb_fft_plan_new(sb_type type, sb_fft_domain domain, size_t n, sb_fft_plan **plan)
{
    return sbi_run(__func__, new_plan, &(plan_request){type, domain, n, plan});
}

void sb_fft_plan_free(sb_fft_plan *plan)
{
    sbi_free(plan);
}

/* A stride too large to double stays too large for the checks. */
static ptrdiff_t in_parts(ptrdiff_t stride, size_t parts)
{
    ptrdiff_t product = 0;
    return __builtin_mul_overflow(stride, parts, &product) ? PTRDIFF_MAX : product;
}

static sbi_fft_lines lines_of(const sb_fft_plan *plan, bool is_spectrum, const void *data,
                              ptrdiff_t batch_stride, ptrdiff_t stride)
{
    size_t parts = plan->is_real && !is_spectrum ? 1 : 2;
    sbi_view line = sbi_view_of(data, plan->type, in_parts(stride, parts), 1);
    return (sbi_fft_lines){sbi_stacked(line, 0, in_parts(batch_stride, parts)),
                           plan->is_real && is_spectrum ? plan->n / 2 + 1 : plan->n, parts};
}

static sbi_fft_lines paired(sbi_fft_lines x)
{
    if (x.parts == 2 || x.n % 2 != 0)
        return x;
    x.view.column = x.view.row;
    x.view.row *= 2;
    return (sbi_fft_lines){x.view, x.n / 2, 2};
}

typedef struct {
    const sb_fft_plan *plan;
    const sb_fft_args *args;
    bool inverse;
} request;

static sb_status transform(sbi_call *call, void *arguments)
{
    const request *r = arguments;
    if (r->plan == NULL)
        return sbi_refuse(call->function, "plan is null");
    sb_fft_args copy;
    const sb_fft_args *a = sbi_read_arguments(
        call->function, "args", r->args, SBI_SIZE_UP_TO(sb_fft_args, y_stride), sizeof copy, &copy);
    if (a == NULL)
        return SB_ERROR_ARGUMENT;
    sbi_fft_lines x = lines_of(r->plan, r->inverse, a->x, a->x_batch_stride, a->x_stride);
    sbi_fft_lines y = lines_of(r->plan, !r->inverse, a->y, a->y_batch_stride, a->y_stride);
    const sbi_array arrays[] = {
        {"x", r->plan->is_real ? SBI_INPUT : SBI_REPLACEABLE, x.view, {1, a->batch, x.n, x.parts}},
        {"y", SBI_OUTPUT, y.view, {1, a->batch, y.n, y.parts}}};
    sb_status status = sbi_check_arrays(call->function, SBI_COUNT(arrays), arrays);
    if (status != SB_OK || a->batch == 0)
        return status;
    const sbi_fft_job job = {r->plan, r->inverse, a->scale, paired(x), paired(y)};
    return sbi_run_fft(call, &job, a->batch);
}

sb_status sb_fft(const sb_fft_plan *plan, const sb_fft_args *args)
{
    return sbi_run(__func__, transform, &(request){plan, args, false});
}

sb_status sb_ifft(const sb_fft_plan *plan, const sb_fft_args *args)
{
    return sbi_run(__func__, transform, &(request){plan, args, true});
}
