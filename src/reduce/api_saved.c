/* The saved form of an accumulator; docs/reductions.md gives the layout. Each state has one form,
 * and nothing else loads. */
#include <string.h>

#include "src/base/status.h"
#include "src/reduce/state.h"

enum { VERSION = 1, NEGATIVE = 4, WORD_BYTES = 4 };

static const uint8_t MAGIC[2] = {'s', 'a'};

/* CRC-32, as in zlib, four bits at a time. */
static uint32_t checksum(size_t n, const uint8_t *bytes)
{
    static const uint32_t of_bit[4] = {0x1db71064, 0x3b6e20c8, 0x76dc4190, 0xedb88320};
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < 2 * n; i++) {
        uint32_t nibble = crc ^ (uint32_t)(bytes[i / 2] >> i % 2 * 4);
        crc >>= 4;
        for (unsigned bit = 0; bit < 4; bit++)
            crc ^= of_bit[bit] & (0 - (nibble >> bit & 1));
    }
    return ~crc;
}

typedef struct {
    sb_accumulator_kind kind;
    uint64_t count;
    sbi_digits sums[2];
} contents;

static size_t sum_count(sb_accumulator_kind kind)
{
    return kind == SB_ACCUMULATE_MOMENTS ? 2 : 1;
}

static uint8_t *put(uint8_t *to, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *to++ = (uint8_t)(value >> 8 * i);
    return to;
}

static int bit_length(uint64_t x)
{
    return x == 0 ? 0 : 64 - __builtin_clzll(x);
}

static size_t count_bytes(uint64_t count)
{
    return (size_t)(bit_length(count) + 7) / 8;
}

static size_t encode(const contents *c, uint8_t *form)
{
    memcpy(form, MAGIC, sizeof MAGIC);
    uint8_t *to = put(form + sizeof MAGIC, VERSION, 1);
    to = put(to, c->kind, 1);
    to = put(to, count_bytes(c->count), 1);
    to = put(to, c->count, count_bytes(c->count));
    for (size_t k = 0; k < sum_count(c->kind); k++) {
        const sbi_digits *value = &c->sums[k];
        to = put(to, value->infinities | (value->negative ? NEGATIVE : 0), 1);
        to = put(to, (uint64_t)value->low, 1);
        to = put(to, (uint64_t)value->high, 1);
        for (int i = value->low; i < value->high; i++)
            to = put(to, value->digits[i], WORD_BYTES);
    }
    to = put(to, checksum((size_t)(to - form), form), WORD_BYTES);
    return (size_t)(to - form);
}

sb_status sb_accumulator_save(const sb_accumulator *accumulator, size_t capacity, void *bytes,
                              size_t *length)
{
    if (accumulator == NULL || length == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is null", __func__,
                        accumulator == NULL ? "accumulator" : "length");
    contents c;
    c.kind = accumulator->kind;
    c.count = accumulator->count;
    sbi_exact_read(&accumulator->sum, &c.sums[0]);
    sbi_exact_read(&accumulator->squares, &c.sums[1]);
    uint8_t form[SB_ACCUMULATOR_MAX_SAVED];
    size_t needed = encode(&c, form);
    if (bytes != NULL && capacity < needed)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: capacity is %zu bytes, and the form takes %zu",
                        __func__, capacity, needed);
    if (bytes != NULL)
        memcpy(bytes, form, needed);
    *length = needed;
    return SB_OK;
}

/* Past the end it gives zeros, and `at` goes on counting. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
    size_t at;
} reader;

static uint64_t take(reader *r, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++, r->at++)
        value |= r->at < r->length ? (uint64_t)r->bytes[r->at] << 8 * i : 0;
    return value;
}

/* Whether `count` terms, each a product of this many doubles, could give the value. That keeps all
 * later merges and results within the limbs. */
static bool is_reachable(const sbi_digits *value, uint64_t count, int factors)
{
    if (value->low == value->high)
        return value->low == 0 && !value->negative && (count > 0 || value->infinities == 0);
    uint32_t first = value->digits[value->low];
    uint32_t last = value->digits[value->high - 1];
    if (count == 0 || value->infinities != 0 || first == 0 || last == 0)
        return false;
    int least = (value->low - SBI_UNIT_LIMB) * SBI_LIMB_BITS + __builtin_ctz(first);
    int top = (value->high - 1 - SBI_UNIT_LIMB) * SBI_LIMB_BITS + bit_length(last);
    if (least < factors * (DBL_MIN_EXP - DBL_MANT_DIG) || top > factors * DBL_MAX_EXP + 63)
        return false;

    /* A term is below 2^(1024 factors), so the digits from there up are a number below the count.
     */
    uint64_t multiples = 0;
    for (int i = value->high - 1; i >= SBI_UNIT_LIMB + factors * DBL_MAX_EXP / SBI_LIMB_BITS; i--)
        multiples = multiples << SBI_LIMB_BITS | (i >= value->low ? value->digits[i] : 0);
    return multiples < count;
}

static bool take_sum(reader *r, uint64_t count, int factors, sbi_digits *value)
{
    uint64_t flags = take(r, 1);
    value->infinities = flags & SBI_NOT_A_NUMBER;
    value->negative = (flags & NEGATIVE) != 0;
    value->low = (int)take(r, 1);
    value->high = (int)take(r, 1);
    if (flags > NEGATIVE || value->low > value->high || value->high > SBI_LIMBS)
        return false;
    for (int i = value->low; i < value->high; i++)
        value->digits[i] = (uint32_t)take(r, WORD_BYTES);
    return is_reachable(value, count, factors);
}

/* All that follows the version. */
static bool take_contents(reader *r, contents *c)
{
    uint64_t kind = take(r, 1);
    size_t size = take(r, 1);
    if (kind > SB_ACCUMULATE_MOMENTS || size > sizeof c->count)
        return false;
    c->kind = (sb_accumulator_kind)kind;
    c->count = take(r, size);
    if (c->count > INT64_MAX || count_bytes(c->count) != size ||
        !take_sum(r, c->count, kind == SB_ACCUMULATE_DOT ? 2 : 1, &c->sums[0]))
        return false;
    if (kind == SB_ACCUMULATE_MOMENTS &&
        (!take_sum(r, c->count, 2, &c->sums[1]) || c->sums[1].negative ||
         c->sums[1].infinities == SBI_MINUS_INFINITY))
        return false;
    size_t covered = r->at;
    uint64_t stored = take(r, WORD_BYTES);
    return r->at <= r->length && stored == checksum(covered, r->bytes);
}

static sb_status bad_form(const char *cause)
{
    return sbi_fail(SB_ERROR_FORMAT, "sb_accumulator_load: %s", cause);
}

sb_status sb_accumulator_load(sb_accumulator *accumulator, size_t length, const void *bytes,
                              size_t *used)
{
    if (accumulator == NULL || (bytes == NULL && length > 0))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is null", __func__,
                        accumulator == NULL ? "accumulator" : "bytes");
    if (length <= sizeof MAGIC)
        return bad_form("the bytes are truncated");
    if (memcmp(bytes, MAGIC, sizeof MAGIC) != 0)
        return bad_form("the bytes are not a saved accumulator");
    reader r = {bytes, length, sizeof MAGIC};
    unsigned version = (unsigned)take(&r, 1);
    if (version != VERSION)
        return sbi_fail(SB_ERROR_FORMAT, "%s: the form has version %u, and this release reads %d",
                        __func__, version, VERSION);
    contents c;
    if (!take_contents(&r, &c))
        return bad_form(r.at > length ? "the bytes are truncated" : "the bytes are corrupt");
    if (used == NULL && r.at != length)
        return bad_form("more bytes follow the form");

    sb_accumulator_reset(accumulator);
    accumulator->kind = c.kind;
    accumulator->count = c.count;
    sbi_exact_add_digits(&accumulator->sum, &c.sums[0]);
    if (c.kind == SB_ACCUMULATE_MOMENTS)
        sbi_exact_add_digits(&accumulator->squares, &c.sums[1]);
    if (used != NULL)
        *used = r.at;
    return SB_OK;
}
