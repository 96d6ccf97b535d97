/* The truncated normal distribution. The method is in kernels/random/truncated.h. */
#include <math.h>

#include "src/random/parameters.h"
#include "src/random/plan.h"

SBI_VARIANT_TABLE(const sbi_real_loops, sbi_real_f64);
SBI_VARIANT_TABLE(sbi_truncated_loop, sbi_truncated);

typedef struct {
    sbi_slice slice;
    sb_type type;
    double mean, deviation, low, high;
    void *y;
    sbi_truncation truncation; /* set once the parameters have passed */
} request;

/* Each attempt runs on a packed list of the elements that still lack a value. */
static void fill_chunk(void *context, const sbi_call *worker, size_t start, size_t count)
{
    const request *r = context;
    size_t variant = worker->variant;
    sbi_source source = {r->slice.stream, SBI_FOR_TRUNCATED, 0};
    uint64_t first = r->slice.offset + start;
    uint64_t pending[SBI_CHUNK], blocks[2 * SBI_CHUNK];
    double attempts[SBI_CHUNK], values[SBI_CHUNK];

    for (size_t i = 0; i < sbi_round_up(count, sbi_real_f64[variant]->lanes()); i++)
        pending[i] = first + i;
    for (size_t left = count; left > 0; source.attempt++) {
        size_t padded = sbi_round_up(left, sbi_real_f64[variant]->lanes());
        sbi_philox[variant]->listed(&source, padded, pending, blocks);
        sbi_truncated[variant](padded, blocks, &r->truncation, attempts);
        size_t failed = 0;
        for (size_t i = 0; i < left; i++) {
            uint64_t element = pending[i];
            values[element - first] = attempts[i];
            pending[failed] = element;
            failed += isnan(attempts[i]) != 0;
        }
        left = failed;
    }
    sbi_stage(variant, 1, count, sbi_from(sbi_view_of(r->y, r->type, 0, 1), 0, start),
              sbi_view_of(values, SB_F64, 0, 1));
}

/* For finite bounds. */
static sbi_truncation plan(double mean, double deviation, double low, double high)
{
    bool mirrored = mean - low > high - mean;
    sbi_truncation t = {
        .alpha = (mirrored ? mean - high : low - mean) / deviation,
        .beta = (mirrored ? mean - low : high - mean) / deviation,
        .width = (high - low) / deviation,
        .step = mirrored ? -deviation : deviation,
        .origin = mirrored ? high : low,
        .low = low,
        .high = high,
    };
    /* How far the density's logarithm falls over the interval. */
    double fall = t.alpha < 0 ? 0.5 * t.beta * t.beta : t.width * (0.5 * t.width + t.alpha);
    if (fall <= 1) {
        t.proposal = SBI_PROPOSE_UNIFORM;
    } else if (t.alpha >= 0) {
        t.proposal = SBI_PROPOSE_EXPONENTIAL;
    } else {
        t.proposal = SBI_PROPOSE_NORMAL;
        t.origin = mean;
    }
    return t;
}

static sb_status check_and_plan(const char *function, request *r)
{
    double largest = sbi_largest_of(r->type);
    double low = sbi_rounded_to(r->type, r->low);
    double high = sbi_rounded_to(r->type, r->high);
    if (!(r->deviation > 0))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the deviation %g is not positive", function,
                        r->deviation);
    if (!isfinite(fabs(r->mean) + 10 * r->deviation))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the mean %g +- 10 deviations of %g is not finite",
                        function, r->mean, r->deviation);
    if (!(r->low <= r->high) || low > largest || high < -largest)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the range [%.9g, %.9g] holds no finite %s",
                        function, r->low, r->high, sb_type_name(r->type));
    r->truncation = plan(r->mean, r->deviation, low < -largest ? -largest : low,
                         high > largest ? largest : high);
    if (r->truncation.alpha == INFINITY)
        return sbi_fail(SB_ERROR_ARGUMENT,
                        "%s: the range [%g, %g] is too many deviations of %g from the mean %g",
                        function, r->low, r->high, r->deviation, r->mean);
    return SB_OK;
}

static sb_status fill(sbi_call *call, void *arguments)
{
    request *r = arguments;
    if (sbi_check_type(call->function, "type", r->type) != SB_OK ||
        check_and_plan(call->function, r) != SB_OK ||
        sbi_check_draw(call->function, &r->slice, r->y, (int)sbi_element_size(r->type)) != SB_OK)
        return SB_ERROR_ARGUMENT;
    sbi_draw_chunks(call, r->slice.n, SBI_CHUNK, fill_chunk, r);
    return SB_OK;
}

sb_status sb_random_truncated_normal(sb_type type, size_t n, sb_stream stream, uint64_t offset,
                                     double mean, double deviation, double low, double high,
                                     void *y)
{
    request r = {{n, stream, offset}, type, mean, deviation, low, high, y, {0}};
    return sbi_run(__func__, fill, &r);
}
