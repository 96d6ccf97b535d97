/* libFuzzer target: whatever sb_accumulator_load() accepts saves back to the same bytes, and can be
 * merged until it is full and then read. The last four bytes are replaced by the right checksum,
 * which a fuzzer would not find. */
#include <stdlib.h>
#include <string.h>

#include <samebits.h>

enum { CHECKSUM_BYTES = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void append_checksum(uint8_t *form, size_t length)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < length; i++) {
        crc ^= form[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    for (size_t i = 0; i < CHECKSUM_BYTES; i++)
        form[length + i] = (uint8_t)(~crc >> 8 * i);
}

static void exercise(sb_accumulator *accumulator, const uint8_t *form, size_t size)
{
    uint8_t saved[SB_ACCUMULATOR_MAX_SAVED];
    size_t length;
    if (sb_accumulator_save(accumulator, sizeof saved, saved, &length) != SB_OK || length != size ||
        memcmp(saved, form, size) != 0)
        abort();
    for (int doubling = 0; doubling < 64; doubling++)
        (void)sb_accumulator_merge(accumulator, accumulator);
    for (int operation = SB_SUM; operation <= SB_STD; operation++) {
        double result;
        (void)sb_accumulator_result(accumulator, (sb_reduction)operation, 1, SB_F64, &result);
    }
    if (sb_accumulator_save(accumulator, sizeof saved, saved, &length) != SB_OK ||
        sb_accumulator_load(accumulator, length, saved, NULL) != SB_OK)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sb_accumulator *accumulator;
    if (size < CHECKSUM_BYTES || sb_accumulator_new(SB_ACCUMULATE_SUM, &accumulator) != SB_OK)
        return 0;
    uint8_t *form = malloc(size);
    if (form != NULL) {
        memcpy(form, data, size);
        append_checksum(form, size - CHECKSUM_BYTES);
        if (sb_accumulator_load(accumulator, size, form, NULL) == SB_OK)
            exercise(accumulator, form, size);
    }
    free(form);
    sb_accumulator_free(accumulator);
    return 0;
}
