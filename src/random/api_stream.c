/* Making streams, and their saved form. */
#include <string.h>

#include "src/random/plan.h"

/* The saved form, little-endian like every machine that builds src/base/lanes/words.h. */
typedef struct {
    char magic[4];
    uint32_t version;
    uint64_t position;
    sb_stream stream;
    uint32_t check;
} saved_stream;

_Static_assert(sizeof(saved_stream) == SB_STREAM_SAVED_SIZE, "the saved form has no padding");

static const char MAGIC[4] = {'S', 'B', 'R', 'S'};
enum { VERSION = 1 };

/* The stream that is the start of one of the parent's blocks. */
static sb_stream derive(sb_stream parent, sbi_purpose purpose, uint64_t block)
{
    const sbi_source source = {parent, purpose, 0};
    uint32_t words[4];
    sbi_draw_block(&source, block, words);
    return (sb_stream){{words[0], words[1], words[2]}};
}

sb_stream sb_stream_from_seed(uint64_t seed, const char *name)
{
    return sb_stream_child(derive((sb_stream){{0, 0, 0}}, SBI_FOR_SEED, seed), name);
}

sb_stream sb_stream_child(sb_stream parent, const char *name)
{
    size_t length = name == NULL ? 0 : strlen(name);
    for (size_t start = 0; start < length; start += 8) {
        uint64_t piece = 0;
        memcpy(&piece, name + start, sbi_least(length - start, 8));
        parent = derive(parent, SBI_FOR_NAME, piece);
    }
    return derive(parent, SBI_FOR_NAME_END, length);
}

sb_stream sb_stream_child_at(sb_stream parent, uint64_t number)
{
    return derive(parent, SBI_FOR_NUMBER, number);
}

static uint32_t check_word(sb_stream stream, uint64_t position)
{
    return derive(stream, SBI_FOR_CHECK, position).id[0];
}

sb_status sb_stream_save(sb_stream stream, uint64_t position, size_t size, void *bytes)
{
    if (bytes == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "sb_stream_save: bytes is null");
    if (size < SB_STREAM_SAVED_SIZE)
        return sbi_fail(SB_ERROR_ARGUMENT, "sb_stream_save: needs %d bytes, and has %zu",
                        SB_STREAM_SAVED_SIZE, size);
    saved_stream saved = {{0}, VERSION, position, stream, check_word(stream, position)};
    memcpy(saved.magic, MAGIC, sizeof MAGIC);
    memcpy(bytes, &saved, sizeof saved);
    return SB_OK;
}

sb_status sb_stream_load(size_t size, const void *bytes, sb_stream *stream, uint64_t *position)
{
    if (stream == NULL || (bytes == NULL && size > 0))
        return sbi_fail(SB_ERROR_ARGUMENT, "sb_stream_load: %s is null",
                        stream == NULL ? "stream" : "bytes");
    saved_stream saved = {.version = VERSION};
    if (size >= offsetof(saved_stream, position))
        memcpy(&saved, bytes, sbi_least(size, sizeof saved));
    if (memcmp(saved.magic, MAGIC, sizeof MAGIC) != 0)
        return sbi_fail(SB_ERROR_FORMAT, "sb_stream_load: these bytes are not a saved stream");
    if (saved.version != VERSION)
        return sbi_fail(SB_ERROR_FORMAT,
                        "sb_stream_load: the saved form has version %u, and this library reads %d",
                        (unsigned)saved.version, VERSION);
    if (size != sizeof saved)
        return sbi_fail(SB_ERROR_FORMAT, "sb_stream_load: a saved stream has %d bytes, not %zu",
                        SB_STREAM_SAVED_SIZE, size);
    if (saved.check != check_word(saved.stream, saved.position))
        return sbi_fail(SB_ERROR_FORMAT, "sb_stream_load: the saved stream is corrupt");
    *stream = saved.stream;
    if (position != NULL)
        *position = saved.position;
    return SB_OK;
}
