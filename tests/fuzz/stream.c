/* libFuzzer target: whatever sb_stream_load() accepts saves back to the same bytes. */
#include <stdlib.h>
#include <string.h>

#include <samebits.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sb_stream stream;
    uint64_t position;
    if (sb_stream_load(size, data, &stream, &position) != SB_OK)
        return 0;
    uint8_t saved[SB_STREAM_SAVED_SIZE];
    if (size != sizeof saved || sb_stream_save(stream, position, sizeof saved, saved) != SB_OK ||
        memcmp(saved, data, size) != 0)
        abort();
    return 0;
}
