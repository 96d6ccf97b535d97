/* Digests of strided arrays. */
#include "watch.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_AXES = 64, CACHE_LINE = 64, SMALL_BYTES = 4096, MOST_BAND_BYTES = 8 << 20 };

typedef struct {
    int64_t count, step;
} axis;

typedef struct {
    XXH3_state_t state;
    size_t size; /* of an element */
    char *buffer;
    size_t room; /* in elements */
} digester;

/* Column by column, so that a transposed matrix is read a cache line at a time. */
static inline void gather(char *to, const char *from, size_t size, axis rows, axis columns)
{
    for (int64_t j = 0; j < columns.count; j++)
        for (int64_t i = 0; i < rows.count; i++)
            memcpy(to + (size_t)(i * columns.count + j) * size,
                   from + i * rows.step + j * columns.step, size);
}

static void add_block(digester *d, const char *data, axis rows, axis columns)
{
    if (d->size == 2)
        gather(d->buffer, data, 2, rows, columns);
    else if (d->size == 4)
        gather(d->buffer, data, 4, rows, columns);
    else if (d->size == 8)
        gather(d->buffer, data, 8, rows, columns);
    else
        gather(d->buffer, data, d->size, rows, columns);
    (void)XXH3_64bits_update(&d->state, d->buffer, (size_t)(rows.count * columns.count) * d->size);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void add_matrix(digester *d, const char *data, axis rows, axis columns)
{
    int64_t width = least(columns.count, (int64_t)d->room);
    int64_t height = least((int64_t)d->room / width, (int64_t)(CACHE_LINE / d->size) + 1) - 1;
    height += height == 0;
    for (int64_t i = 0; i < rows.count; i += height)
        for (int64_t j = 0; j < columns.count; j += width)
            add_block(d, data + i * rows.step + j * columns.step,
                      (axis){least(height, rows.count - i), rows.step},
                      (axis){least(width, columns.count - j), columns.step});
}

static void add_array(digester *d, const char *data, size_t count, const axis *axes)
{
    bool has_dense_rows = axes[count - 1].step == (int64_t)d->size;
    if (count == 1)
        (void)XXH3_64bits_update(&d->state, data, (size_t)axes->count * d->size);
    else if (count == 2 && !has_dense_rows)
        add_matrix(d, data, axes[0], axes[1]);
    else
        for (int64_t i = 0; i < axes->count; i++)
            add_array(d, data + i * axes->step, count - 1, axes + 1);
}

uint64_t samebits_trace_digest(const char *data, size_t size, size_t axes, const int64_t *shape,
                               const int64_t *strides)
{
    axis joined[MOST_AXES + 2] = {{1, 0}, {1, (int64_t)size}};
    axis *last = joined + 1;
    for (size_t i = 0; i < axes && i < MOST_AXES; i++) {
        if (shape[i] == 0)
            return trace_hash("", 0);
        if (shape[i] > 1 && (last->count == 1 || last->step == shape[i] * strides[i]))
            *last = (axis){last->count * shape[i], strides[i]};
        else if (shape[i] > 1)
            *++last = (axis){shape[i], strides[i]};
    }
    char small[SMALL_BYTES];
    size_t band = (size_t)least(last->count * CACHE_LINE, MOST_BAND_BYTES);
    char *large = last->step != (int64_t)size && band > sizeof small ? malloc(band) : NULL;
    digester d = {.size = size,
                  .buffer = large != NULL ? large : small,
                  .room = (large != NULL ? band : sizeof small) / size};
    (void)XXH3_64bits_reset(&d.state);
    add_array(&d, data, (size_t)(last - joined) + 1, joined);
    free(large);
    return XXH3_64bits_digest(&d.state);
}
