/* The truncated normal distribution. The method is in kernels/random/truncated.h. */
#include <math.h>
#include <string.h>

#include "samebits/elementwise.h"
#include "src/base/target.h"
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

static void deliver(sb_type type, size_t count, const double *values, void *y)
{
    if (type == SB_F16)
        sb_f64_to_f16(count, values, y);
    else if (type == SB_BF16)
        sb_f64_to_bf16(count, values, y);
    else if (type == SB_F32)
        sb_f64_to_f32(count, values, y);
    else
        memcpy(y, values, count * sizeof *values);
}

/* Each attempt runs on a packed list of the elements that still lack a value. */
static void fill_piece(const void *context, size_t start, size_t count)
{
    const request *r = context;
    size_t variant = sbi_variant();
    sbi_source source = {r->slice.stream, SBI_FOR_TRUNCATED, 0};
    uint64_t first = r->slice.offset + start;
    uint64_t pending[SBI_CHUNK], blocks[2 * SBI_CHUNK];
    double attempts[SBI_CHUNK], values[SBI_CHUNK];

    for (size_t i = 0; i < sbi_round_up(count, sbi_real_f64[variant]->lanes()); i++)
        pending[i] = first + i;
    for (size_t left = count; left > 0; source.attempt++) {
        size_t padded = sbi_round_up(left, sbi_real_f64[variant]->lanes());
        sbi_philox_now()->listed(&source, padded, pending, blocks);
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
    deliver(r->type, count, values, (char *)r->y + start * sb_type_size(r->type));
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

static sb_status check_and_plan(request *r)
{
    const char *function = r->slice.function;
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

static sb_status fill(void *context)
{
    request *r = context;
    sb_status status = sbi_check_type(r->slice.function, r->type);
    if (status == SB_OK)
        status = check_and_plan(r);
    if (status == SB_OK)
        status = sbi_check_slice(&r->slice, r->y, "y");
    if (status == SB_OK)
        sbi_in_pieces(r->slice.n, SBI_CHUNK, fill_piece, r);
    return status;
}

sb_status sb_random_truncated_normal(sb_type type, size_t n, sb_stream stream, uint64_t offset,
                                     double mean, double deviation, double low, double high,
                                     void *y)
{
    request r = {{__func__, n, stream, offset}, type, mean, deviation, low, high, y, {0}};
    return sbi_guarded(fill, &r);
}
