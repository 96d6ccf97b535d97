#include "model.h"

#include <math.h>

#include <Random123/philox.h>

__extension__ typedef unsigned __int128 uint128;

static philox4x32_ctr_t block(sb_stream s, uint32_t purpose, uint32_t attempt, uint64_t index)
{
    philox4x32_ctr_t counter = {
        {(uint32_t)index, (uint32_t)(index >> 32), purpose + 256 * attempt, s.id[2]}};
    philox4x32_key_t key = {{s.id[0], s.id[1]}};
    return philox4x32_R(10, counter, key);
}

static uint64_t word(int bits, sb_stream s, uint32_t purpose, uint32_t attempt, uint64_t i)
{
    uint64_t in_block = 128 / (uint64_t)bits;
    philox4x32_ctr_t b = block(s, purpose, attempt, i / in_block);
    uint128 whole = 0;
    for (int k = 3; k >= 0; k--)
        whole = whole << 32 | b.v[k];
    return (uint64_t)(whole >> (i % in_block * (uint64_t)bits)) & UINT64_MAX >> (64 - bits);
}

static sb_stream derive(sb_stream s, uint32_t purpose, uint64_t index)
{
    philox4x32_ctr_t b = block(s, purpose, 0, index);
    return (sb_stream){{b.v[0], b.v[1], b.v[2]}};
}

sb_stream model_child(sb_stream parent, const char *name)
{
    size_t length = strlen(name);
    uint64_t piece = 0;
    for (size_t i = 0; i < length; i++) {
        piece |= (uint64_t)(unsigned char)name[i] << i % 8 * 8;
        if (i % 8 == 7 || i + 1 == length) {
            parent = derive(parent, 130, piece);
            piece = 0;
        }
    }
    return derive(parent, 131, length);
}

sb_stream model_from_seed(uint64_t seed, const char *name)
{
    return model_child(derive((sb_stream){{0}}, 128, seed), name);
}

sb_stream model_child_at(sb_stream parent, uint64_t number)
{
    return derive(parent, 129, number);
}

uint32_t model_check_word(sb_stream stream, uint64_t position)
{
    return block(stream, 132, 0, position).v[0];
}

/* Arithmetic in f32 or f64, on doubles. A double's product, quotient, sum or root of floats rounds
 * to the right float. */
static double in(sb_type type, double x)
{
    return element_to_double(type, element_from_double(type, x));
}

static double fused(sb_type w, double a, double b, double c)
{
    return w == SB_F64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
}

static double minus_log(sb_type w, uint64_t a)
{
    int bits = w == SB_F64 ? 64 : 32;
    double u = fused(w, in(w, (double)(a >> 1)), ldexp(1, 1 - bits), ldexp(1, -bits));
    u = fmin(u, w == SB_F64 ? 1 - 0x1p-53 : 1 - 0x1p-24);
    return -element_to_double(
        w, oracle_result(oracle_find("log"), w, w, element_from_double(w, u), 0));
}

/* The Taylor series of the cosine, or with `odd` of the sine over t. */
static double series(sb_type w, double t2, int odd)
{
    double sum = 0;
    for (int k = w == SB_F64 ? 8 : 4; k >= 0; k--) {
        double factorial = 1;
        for (int j = 2; j <= 2 * k + odd; j++)
            factorial *= j;
        sum = fused(w, sum, t2, in(w, (k % 2 == 0 ? 1 : -1) / factorial));
    }
    return sum;
}

static double standard_normal(sb_type w, uint64_t a, uint64_t b, uint64_t which)
{
    double radius = in(w, sqrt(2 * minus_log(w, a)));
    double turn =
        w == SB_F64 ? (double)(int64_t)(b | 1) * 0x1p-63 : (float)(int32_t)(b | 1) * 0x1p-31;
    double t = in(w, turn * in(w, 0.78539816339744830962));
    double t2 = in(w, t * t);
    double sine = in(w, t * series(w, t2, 1));
    double cosine = series(w, t2, 0) * (b % 2 == 0 ? 1 : -1);
    return in(w, radius * (a % 2 == which ? cosine : sine));
}

static double normal(const draw *d, sb_stream s, uint64_t i)
{
    sb_type w = d->type == SB_F64 ? SB_F64 : SB_F32;
    int bits = w == SB_F64 ? 64 : 32;
    uint32_t purpose = w == SB_F64 ? 4 : 3;
    double z = standard_normal(w, word(bits, s, purpose, 0, i - i % 2),
                               word(bits, s, purpose, 0, i | 1), i % 2);
    return fused(w, z, in(w, d->deviation), in(w, d->mean));
}

static double uniform(const draw *d, sb_stream s, uint64_t i)
{
    sb_type w = d->type == SB_F64 ? SB_F64 : SB_F32;
    double u = w == SB_F64 ? (double)(word(64, s, 2, 0, i) >> 11) * 0x1p-53
                           : (double)(word(32, s, 1, 0, i) >> 8) * 0x1p-24;
    double low = in(d->type, d->low), high = in(d->type, d->high);
    double y = isinf(in(w, high - low)) ? 2 * fused(w, u, in(w, high / 2 - low / 2), low / 2)
                                        : fused(w, u, in(w, high - low), low);
    uint64_t end = element_from_double(d->type, high == 0 ? -0.0 : high);
    double top = element_to_double(d->type, high > 0 ? end - 1 : end + 1);
    return y < top ? y : top;
}

static double truncated(const draw *d, sb_stream s, uint64_t i)
{
    double largest = element_to_double(d->type, element_format_of(d->type).infinity - 1);
    double low = fmax(in(d->type, d->low), -largest), high = fmin(in(d->type, d->high), largest);
    double sign = d->mean - low > high - d->mean ? -1 : 1;
    double near = sign > 0 ? low : high, far = sign > 0 ? high : low;
    double step = sign * d->deviation;
    double alpha = (near - d->mean) / step, beta = (far - d->mean) / step;
    double width = (high - low) / d->deviation;
    double fall = alpha < 0 ? beta / 2 * beta : width * (width / 2 + alpha);

    for (uint32_t attempt = 0;; attempt++) {
        philox4x32_ctr_t words = block(s, 5, attempt, i);
        uint64_t a = (uint64_t)words.v[1] << 32 | words.v[0],
                 b = (uint64_t)words.v[3] << 32 | words.v[2];
        double v, origin = near;
        bool kept;
        if (fall <= 1) {
            v = (double)(a >> 11) * 0x1p-53 * width;
            kept = minus_log(SB_F64, b) >=
                   fma(v, fma(v, 0.5, alpha), alpha < 0 ? alpha / 2 * alpha : 0);
        } else if (alpha >= 0) {
            double gap = 1 / (alpha + 1);
            v = minus_log(SB_F64, a) / (alpha + gap);
            kept = v <= width && minus_log(SB_F64, b) >= (v - gap) / 2 * (v - gap);
        } else {
            v = standard_normal(SB_F64, a, b, 0);
            origin = d->mean;
            kept = v >= alpha && v <= beta;
        }
        if (kept)
            return fmin(fmax(fma(v, step, origin), low), high);
    }
}

static uint64_t below(uint64_t range, sb_stream s, uint32_t purpose, uint64_t i)
{
    for (uint32_t attempt = 0;; attempt++) {
        uint128 product = (uint128)word(64, s, purpose, attempt, i) * range;
        if ((uint64_t)product >= ((uint128)1 << 64) % range)
            return (uint64_t)(product >> 64);
    }
}

uint64_t model_trial(draw_kind kind, sb_stream stream, uint64_t i)
{
    uint32_t purpose = kind == BERNOULLI ? 6 : 9;
    return word(16, stream, purpose, 0, i) << 32 | word(32, stream, purpose, 1, i);
}

static bool succeeds(const draw *d, sb_stream s, uint64_t i)
{
    return (double)model_trial(d->kind, s, i) < floor(ldexp(d->probability, 48));
}

uint64_t model_element(const draw *d, sb_stream stream, uint64_t i)
{
    switch (d->kind) {
    case BITS:
        return word(32, stream, 0, 0, i);
    case UNIFORM:
        return element_from_double(d->type, uniform(d, stream, i));
    case NORMAL:
        return element_from_double(d->type, normal(d, stream, i));
    case TRUNCATED:
        return element_from_double(d->type, truncated(d, stream, i));
    case BERNOULLI:
        return succeeds(d, stream, i);
    case INTEGERS:
        return (uint64_t)d->least + below((uint64_t)d->past - (uint64_t)d->least, stream, 7, i);
    default:
        if (succeeds(d, stream, i))
            return 0;
        return element_from_double(
            d->type, in(d->type == SB_F64 ? SB_F64 : SB_F32, 1 / (1 - d->probability)));
    }
}

void model_permutation(size_t n, sb_stream stream, uint64_t offset, int64_t *y)
{
    for (size_t i = 0; i < n; i++) {
        size_t j = below(i + 1, stream, 8, offset + i);
        y[i] = j < i ? y[j] : 0;
        y[j] = (int64_t)i;
    }
}
