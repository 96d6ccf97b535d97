/* Bernoulli trials, and dropout, which drops an element when its trial succeeds.
 *
 * A trial succeeds if a 48-bit random number is below floor(p * 2^48). Its leading 16 bits nearly
 * always decide that, so the other 32 are drawn only on a tie, and a block serves eight trials.
 */
#include "samebits/dropout.h"

#include <string.h>

#include "src/random/internal.h"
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
static void run_trials(const sbi_call *worker, const request *r, sbi_purpose purpose, size_t start,
                       size_t count, uint64_t *successes)
{
    const sbi_source leading = {r->slice.stream, purpose, 0};
    const sbi_source trailing = {r->slice.stream, purpose, 1};
    uint64_t limit = (uint64_t)(r->probability * 0x1p48);
    uint32_t leading_limit = (uint32_t)(limit >> 32);
    uint64_t first = r->slice.offset + start;
    size_t padded = sbi_round_up(count, GROUP);

    sbi_word_buffer buffer;
    const uint16_t *numbers = sbi_draw_words(worker->variant, &leading, 2, first, padded, &buffer);
    uint64_t ties =
        sbi_masks[worker->variant]->below(padded / GROUP, numbers, leading_limit, successes);
    for (; ties != 0; ties &= ties - 1) {
        size_t group = (size_t)__builtin_ctzll(ties);
        for (size_t i = group * GROUP; i < (group + 1) * GROUP; i++) {
            if (numbers[i] == leading_limit &&
                sbi_draw_word(&trailing, 4, first + i) < (uint32_t)limit)
                successes[group] |= UINT64_C(1) << i % GROUP;
        }
    }
}

static void fill_bernoulli(void *context, const sbi_call *worker, size_t start, size_t count)
{
    const request *r = context;
    uint64_t successes[TRIALS / GROUP];
    run_trials(worker, r, SBI_FOR_BERNOULLI, start, count, successes);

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

static sb_status draw_bernoulli(sbi_call *call, void *arguments)
{
    request *r = arguments;
    if (sbi_check_probability(call->function, "probability", r->probability) != SB_OK ||
        sbi_check_draw(call->function, &r->slice, r->y, 1) != SB_OK)
        return SB_ERROR_ARGUMENT;
    sbi_draw_chunks(call, r->slice.n, TRIALS, fill_bernoulli, r);
    return SB_OK;
}

sb_status sb_random_bernoulli(size_t n, sb_stream stream, uint64_t offset, double probability,
                              uint8_t *y)
{
    request r = {.slice = {n, stream, offset}, .probability = probability, .y = y};
    return sbi_run(__func__, draw_bernoulli, &r);
}

static void find_kept(const sbi_call *worker, const request *r, double rate, size_t start,
                      size_t count, uint64_t *kept)
{
    size_t groups = (count + GROUP - 1) / GROUP;
    if (rate == 0 || rate == 1) {
        memset(kept, rate == 0 ? 0xff : 0, groups * sizeof *kept);
    } else if (r->given_mask != NULL) {
        kept[groups - 1] = 0;
        memcpy(kept, r->given_mask + start / 8, (count + 7) / 8);
    } else {
        run_trials(worker, r, SBI_FOR_DROPOUT, start, count, kept);
        for (size_t group = 0; group < groups; group++)
            kept[group] = ~kept[group];
    }
    kept[groups - 1] &= UINT64_MAX >> (groups * GROUP - count);
}

/* The last, partial group goes through a buffer. */
static void scale_kept(const sbi_call *worker, sb_type type, size_t count, const uint64_t *kept,
                       double scale, const char *x, char *y)
{
    const sbi_mask_loops *loops = sbi_masks[worker->variant];
    size_t size = (size_t)sbi_element_size(type);
    size_t groups = count / GROUP;
    size_t done = groups * GROUP * size;
    if (groups > 0)
        loops->scale_kept(type, groups, kept, scale, x, y);
    if (done < count * size) {
        double tail[GROUP];
        memset(tail, 0, GROUP * size);
        memcpy(tail, x + done, count * size - done);
        loops->scale_kept(type, 1, kept + groups, scale, tail, tail);
        memcpy(y + done, tail, count * size - done);
    }
}

static void drop_chunk(void *context, const sbi_call *worker, size_t start, size_t count)
{
    const request *r = context;
    double rate = r->training ? r->probability : 0;
    uint64_t kept[TRIALS / GROUP];
    find_kept(worker, r, rate, start, count, kept);
    if (r->mask != NULL)
        memcpy(r->mask + start / 8, kept, (count + 7) / 8);
    if (r->y == NULL)
        return;

    size_t size = (size_t)sbi_element_size(r->type);
    const char *x = (const char *)r->x + start * size;
    char *y = (char *)r->y + start * size;
    if (rate == 1)
        memset(y, 0, count * size);
    else if (rate > 0)
        scale_kept(worker, r->type, count, kept, 1 / (1 - rate), x, y);
    else if (x != y)
        memcpy(y, x, count * size);
}

void sbi_drop_row(const sbi_call *worker, size_t n, sb_stream stream, uint64_t offset, double rate,
                  float *x, uint8_t *mask)
{
    request r = {{n, stream, offset}, rate, true, SB_F32, x, x, NULL, mask};
    for (size_t start = 0; start < n; start += TRIALS)
        drop_chunk(&r, worker, start, sbi_least(n - start, TRIALS));
}

static sb_status drop(sbi_call *call, void *arguments)
{
    request *r = arguments;
    if (sbi_check_probability(call->function, "rate", r->probability) != SB_OK ||
        sbi_check_slice(call->function, &r->slice) != SB_OK)
        return SB_ERROR_ARGUMENT;
    sbi_draw_chunks(call, r->slice.n, TRIALS, drop_chunk, r);
    return SB_OK;
}

static size_t mask_bytes(size_t n)
{
    return n / 8 + (n % 8 != 0);
}

SBI_INLINE sb_status apply(const char *function, sbi_slice slice, sb_type type, double rate,
                           bool training, const uint8_t *given_mask, const void *x, void *y,
                           uint8_t *mask)
{
    const sbi_array arrays[] = {
        {"x", SBI_REPLACEABLE, sbi_view_of(x, type, 0, 1), {1, 1, 1, slice.n}},
        sbi_optional("mask", SBI_INPUT, given_mask, 1, mask_bytes(slice.n)),
        {"y", SBI_OUTPUT, sbi_view_of(y, type, 0, 1), {1, 1, 1, slice.n}},
        sbi_optional("mask", SBI_OUTPUT, mask, 1, mask_bytes(slice.n))};
    if (sbi_check_type(function, "type", type) != SB_OK ||
        sbi_check_arrays(function, SBI_COUNT(arrays), arrays) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (given_mask != NULL)
        slice.offset = 0;
    return sbi_run(function, drop, &(request){slice, rate, training, type, x, y, given_mask, mask});
}

sb_status sb_dropout(sb_type type, size_t n, sb_stream stream, uint64_t offset, double rate,
                     bool training, const void *x, void *y, uint8_t *mask)
{
    return apply(__func__, (sbi_slice){n, stream, offset}, type, rate, training, NULL, x, y, mask);
}

sb_status sb_dropout_f32(size_t n, sb_stream stream, uint64_t offset, double rate, bool training,
                         const float *x, float *y, uint8_t *mask)
{
    return apply(__func__, (sbi_slice){n, stream, offset}, SB_F32, rate, training, NULL, x, y,
                 mask);
}

sb_status sb_dropout_backward(sb_type type, size_t n, sb_stream stream, uint64_t offset,
                              double rate, bool training, const uint8_t *mask, const void *dy,
                              void *dx)
{
    return apply(__func__, (sbi_slice){n, stream, offset}, type, rate, training, mask, dy, dx,
                 NULL);
}

sb_status sb_dropout_backward_f32(size_t n, sb_stream stream, uint64_t offset, double rate,
                                  bool training, const uint8_t *mask, const float *dy, float *dx)
{
    return apply(__func__, (sbi_slice){n, stream, offset}, SB_F32, rate, training, mask, dy, dx,
                 NULL);
}

sb_status sb_dropout_mask(size_t n, sb_stream stream, uint64_t offset, double rate, uint8_t *mask)
{
    request r = {.slice = {n, stream, offset}, .probability = rate, .training = true, .mask = mask};
    const sbi_array array = {
        "mask", SBI_OUTPUT, sbi_integers_at(mask, 1, 0, 1), {1, 1, 1, mask_bytes(n)}};
    sb_status status = sbi_check_arrays(__func__, 1, &array);
    return status == SB_OK ? sbi_run(__func__, drop, &r) : status;
}
