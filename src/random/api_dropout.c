/* Bernoulli trials, and dropout, which drops an element when its trial succeeds.
 *
 * A trial succeeds if a 48-bit random number is below floor(p * 2^48). Its leading 16 bits nearly
 * always decide that, so the other 32 are drawn only on a tie, and a block serves eight trials.
 */
#include "samebits/dropout.h"

#include <string.h>

#include "src/base/target.h"
#include "src/random/plan.h"

SBI_VARIANT_TABLE(const sbi_mask_loops, sbi_masks);

enum { GROUP = 64, TRIALS = 4 * SBI_CHUNK };

typedef struct {
    sbi_slice slice;
    double probability;
    bool training;
    sb_type type;
    const void *x;
    void *y;
    const uint8_t *given_mask;
    uint8_t *mask;
} request;

/* A bit for each of `count` trials; then spare ones, up to a whole group. */
static void run_trials(const request *r, sbi_purpose purpose, size_t start, size_t count,
                       uint64_t *successes)
{
    const sbi_source leading = {r->slice.stream, purpose, 0};
    const sbi_source trailing = {r->slice.stream, purpose, 1};
    uint64_t limit = (uint64_t)(r->probability * 0x1p48);
    uint32_t leading_limit = (uint32_t)(limit >> 32);
    uint64_t first = r->slice.offset + start;
    size_t padded = sbi_round_up(count, GROUP);

    sbi_word_buffer buffer;
    const uint16_t *numbers = sbi_draw_words(&leading, 2, first, padded, &buffer);
    uint64_t ties =
        sbi_masks[sbi_variant()]->below(padded / GROUP, numbers, leading_limit, successes);
    for (; ties != 0; ties &= ties - 1) {
        size_t group = (size_t)__builtin_ctzll(ties);
        for (size_t i = group * GROUP; i < (group + 1) * GROUP; i++) {
            if (numbers[i] == leading_limit &&
                sbi_draw_word(&trailing, 4, first + i) < (uint32_t)limit)
                successes[group] |= UINT64_C(1) << i % GROUP;
        }
    }
}

static void fill_bernoulli(const void *context, size_t start, size_t count)
{
    const request *r = context;
    uint64_t successes[TRIALS / GROUP];
    run_trials(r, SBI_FOR_BERNOULLI, start, count, successes);

    /* Copies eight bits to every byte, keeps bit i of byte i, and carries it to that byte's top. */
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t flags[TRIALS / 8];
    for (size_t i = 0; i < (count + 7) / 8; i++) {
        uint64_t picked =
            ((const uint8_t *)successes)[i] * each_byte & UINT64_C(0x8040201008040201);
        flags[i] = (picked + 0x7f * each_byte) >> 7 & each_byte;
    }
    memcpy((uint8_t *)r->y + start, flags, count);
}

static sb_status draw_bernoulli(void *context)
{
    const request *r = context;
    sb_status status = sbi_check_probability(r->slice.function, "probability", r->probability);
    if (status == SB_OK)
        status = sbi_check_slice(&r->slice, r->y, "y");
    if (status == SB_OK)
        sbi_in_pieces(r->slice.n, TRIALS, fill_bernoulli, r);
    return status;
}

sb_status sb_random_bernoulli(size_t n, sb_stream stream, uint64_t offset, double probability,
                              uint8_t *y)
{
    request r = {.slice = {__func__, n, stream, offset}, .probability = probability, .y = y};
    return sbi_guarded(draw_bernoulli, &r);
}

static void find_kept(const request *r, double rate, size_t start, size_t count, uint64_t *kept)
{
    size_t groups = (count + GROUP - 1) / GROUP;
    if (rate == 0 || rate == 1) {
        memset(kept, rate == 0 ? 0xff : 0, groups * sizeof *kept);
    } else if (r->given_mask != NULL) {
        kept[groups - 1] = 0;
        memcpy(kept, r->given_mask + start / 8, (count + 7) / 8);
    } else {
        run_trials(r, SBI_FOR_DROPOUT, start, count, kept);
        for (size_t group = 0; group < groups; group++)
            kept[group] = ~kept[group];
    }
    kept[groups - 1] &= UINT64_MAX >> (groups * GROUP - count);
}

/* The last, partial group goes through a buffer. */
static void scale_kept(sb_type type, size_t count, const uint64_t *kept, double scale,
                       const char *x, char *y)
{
    const sbi_mask_loops *loops = sbi_masks[sbi_variant()];
    size_t size = sb_type_size(type);
    size_t groups = count / GROUP;
    size_t done = groups * GROUP * size;
    loops->scale_kept(type, groups, kept, scale, x, y);
    if (done < count * size) {
        double tail[GROUP] = {0};
        memcpy(tail, x + done, count * size - done);
        loops->scale_kept(type, 1, kept + groups, scale, tail, tail);
        memcpy(y + done, tail, count * size - done);
    }
}

static void drop_piece(const void *context, size_t start, size_t count)
{
    const request *r = context;
    double rate = r->training ? r->probability : 0;
    uint64_t kept[TRIALS / GROUP];
    find_kept(r, rate, start, count, kept);
    if (r->mask != NULL)
        memcpy(r->mask + start / 8, kept, (count + 7) / 8);
    if (r->y == NULL)
        return;

    size_t size = sb_type_size(r->type);
    const char *x = (const char *)r->x + start * size;
    char *y = (char *)r->y + start * size;
    if (rate == 1)
        memset(y, 0, count * size);
    else if (rate > 0)
        scale_kept(r->type, count, kept, 1 / (1 - rate), x, y);
    else if (x != y)
        memcpy(y, x, count * size);
}

static sb_status drop(void *context)
{
    const request *r = context;
    sb_status status = sbi_check_probability(r->slice.function, "rate", r->probability);
    if (status == SB_OK)
        sbi_in_pieces(r->slice.n, TRIALS, drop_piece, r);
    return status;
}

static sb_status apply(sbi_slice slice, sb_type type, double rate, bool training,
                       const uint8_t *given_mask, const void *x, void *y, uint8_t *mask)
{
    if (given_mask != NULL)
        slice.offset = 0;
    request r = {slice, rate, training, type, x, y, given_mask, mask};
    sb_status status = sbi_check_type(slice.function, type);
    if (status == SB_OK)
        status = sbi_check_slice(&slice, x, "the input");
    if (status == SB_OK)
        status = sbi_check_slice(&slice, y, "the output");
    return status == SB_OK ? sbi_guarded(drop, &r) : status;
}

sb_status sb_dropout(sb_type type, size_t n, sb_stream stream, uint64_t offset, double rate,
                     bool training, const void *x, void *y, uint8_t *mask)
{
    return apply((sbi_slice){__func__, n, stream, offset}, type, rate, training, NULL, x, y, mask);
}

sb_status sb_dropout_f32(size_t n, sb_stream stream, uint64_t offset, double rate, bool training,
                         const float *x, float *y, uint8_t *mask)
{
    return apply((sbi_slice){__func__, n, stream, offset}, SB_F32, rate, training, NULL, x, y,
                 mask);
}

sb_status sb_dropout_backward(sb_type type, size_t n, sb_stream stream, uint64_t offset,
                              double rate, bool training, const uint8_t *mask, const void *dy,
                              void *dx)
{
    return apply((sbi_slice){__func__, n, stream, offset}, type, rate, training, mask, dy, dx,
                 NULL);
}

sb_status sb_dropout_backward_f32(size_t n, sb_stream stream, uint64_t offset, double rate,
                                  bool training, const uint8_t *mask, const float *dy, float *dx)
{
    return apply((sbi_slice){__func__, n, stream, offset}, SB_F32, rate, training, mask, dy, dx,
                 NULL);
}

sb_status sb_dropout_mask(size_t n, sb_stream stream, uint64_t offset, double rate, uint8_t *mask)
{
    request r = {.slice = {__func__, n, stream, offset},
                 .probability = rate,
                 .training = true,
                 .mask = mask};
    sb_status status = sbi_check_slice(&r.slice, mask, "mask");
    return status == SB_OK ? sbi_guarded(drop, &r) : status;
}
