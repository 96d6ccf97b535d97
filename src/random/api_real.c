/* The uniform and normal distributions. */
#include <math.h>

#include "src/base/formats.h"
#include "src/random/parameters.h"
#include "src/random/plan.h"

SBI_VARIANT_TABLE(const sbi_real_loops, sbi_real_f32);
SBI_VARIANT_TABLE(const sbi_real_loops, sbi_real_f64);

typedef struct {
    sbi_slice slice;
    sb_type type;
    bool normal;
    double parameters[2]; /* low and high, or mean and deviation */
    void *y;
    sbi_scaling scaling; /* set once the parameters have passed */
} request;

/* Chunks are counted from the even element at or before the offset, since normals come in pairs. */
static void fill_chunk(void *context, const sbi_call *worker, size_t start, size_t count)
{
    static const sbi_purpose purposes[2][2] = {{SBI_FOR_UNIFORM_F32, SBI_FOR_UNIFORM_F64},
                                               {SBI_FOR_NORMAL_F32, SBI_FOR_NORMAL_F64}};
    const request *r = context;
    bool wide = r->type == SB_F64;
    const sbi_real_loops *loops = (wide ? sbi_real_f64 : sbi_real_f32)[worker->variant];
    const sbi_source source = {r->slice.stream, purposes[r->normal][wide], 0};
    sbi_real_loop *loop = r->normal ? loops->normal : loops->uniform;
    size_t word_size = wide ? 8 : 4;
    size_t size = (size_t)sbi_element_size(r->type);
    size_t lead = r->slice.offset % 2;
    size_t unwanted = start == 0 ? lead : 0;
    char *y = (char *)r->y + (start + unwanted - lead) * size;

    size_t padded = sbi_round_up(count, 2 * loops->lanes());
    sbi_word_buffer buffer;
    const void *words = sbi_draw_words(worker->variant, &source, word_size,
                                       r->slice.offset - lead + start, padded, &buffer);
    if (size == word_size && padded == count && unwanted == 0) {
        loop(count, words, &r->scaling, y);
        return;
    }
    double values[SBI_CHUNK] SBI_ALIGNED;
    loop(padded, words, &r->scaling, values);
    sbi_stage(worker->variant, 1, count - unwanted, sbi_view_of(y, r->type, 0, 1),
              sbi_view_of((char *)values + unwanted * word_size, sbi_working_type(r->type), 0, 1));
}

static sb_status scale_uniform(const char *function, request *r)
{
    double low = sbi_rounded_to(r->type, r->parameters[0]);
    double high = sbi_rounded_to(r->type, r->parameters[1]);
    bool finite = isfinite(low) && isfinite(high);
    if (!finite || low >= high)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the range [%.9g, %.9g) is %s in %s", function,
                        r->parameters[0], r->parameters[1], finite ? "empty" : "not finite",
                        sb_type_name(r->type));
    r->scaling = sbi_uniform_scaling(r->type, low, high);
    return SB_OK;
}

static sb_status scale_normal(const char *function, request *r)
{
    double mean = sbi_rounded_to(sbi_working_type(r->type), r->parameters[0]);
    double deviation = sbi_rounded_to(sbi_working_type(r->type), r->parameters[1]);
    int reach = r->type == SB_F64 ? 10 : 7;
    if (r->parameters[1] < 0)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the deviation %g is negative", function,
                        r->parameters[1]);
    if (!(fabs(mean) + reach * deviation <= sbi_largest_of(r->type)))
        return sbi_fail(SB_ERROR_ARGUMENT,
                        "%s: the mean %g +- %d deviations of %g is not finite in %s", function,
                        r->parameters[0], reach, r->parameters[1], sb_type_name(r->type));
    r->scaling = (sbi_scaling){.scale = deviation, .shift = mean};
    return SB_OK;
}

static sb_status fill(sbi_call *call, void *arguments)
{
    request *r = arguments;
    const char *function = call->function;
    if (sbi_check_type(function, "type", r->type) != SB_OK ||
        (r->normal ? scale_normal : scale_uniform)(function, r) != SB_OK ||
        sbi_check_draw(function, &r->slice, r->y, (int)sbi_element_size(r->type)) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (r->slice.n > 0)
        sbi_draw_chunks(call, r->slice.n + r->slice.offset % 2, SBI_CHUNK, fill_chunk, r);
    return SB_OK;
}

SBI_INLINE sb_status draw(const char *function, sbi_slice slice, sb_type type, bool normal,
                          double a, double b, void *y)
{
    request r = {.slice = slice, .type = type, .normal = normal, .parameters = {a, b}, .y = y};
    return sbi_run(function, fill, &r);
}

sb_status sb_random_uniform(sb_type type, size_t n, sb_stream stream, uint64_t offset, double low,
                            double high, void *y)
{
    return draw(__func__, (sbi_slice){n, stream, offset}, type, false, low, high, y);
}

sb_status sb_random_uniform_f32(size_t n, sb_stream stream, uint64_t offset, float low, float high,
                                float *y)
{
    return draw(__func__, (sbi_slice){n, stream, offset}, SB_F32, false, sbi_widen_f32(low),
                sbi_widen_f32(high), y);
}

sb_status sb_random_uniform_f64(size_t n, sb_stream stream, uint64_t offset, double low,
                                double high, double *y)
{
    return draw(__func__, (sbi_slice){n, stream, offset}, SB_F64, false, low, high, y);
}

sb_status sb_random_normal(sb_type type, size_t n, sb_stream stream, uint64_t offset, double mean,
                           double deviation, void *y)
{
    return draw(__func__, (sbi_slice){n, stream, offset}, type, true, mean, deviation, y);
}

sb_status sb_random_normal_f32(size_t n, sb_stream stream, uint64_t offset, float mean,
                               float deviation, float *y)
{
    return draw(__func__, (sbi_slice){n, stream, offset}, SB_F32, true, sbi_widen_f32(mean),
                sbi_widen_f32(deviation), y);
}

sb_status sb_random_normal_f64(size_t n, sb_stream stream, uint64_t offset, double mean,
                               double deviation, double *y)
{
    return draw(__func__, (sbi_slice){n, stream, offset}, SB_F64, true, mean, deviation, y);
}
