/* The tail driver of every loop along a row. A span is the part of the row in one vector:
 *
 *     FOR_EACH_SPAN(s, n, { store_span(y, s, mul(load_span(x, s, 1.0F), r)); });
 *
 * The block is written once and compiled twice: for whole vectors, and for a last, partial one.
 * There only the row's own elements are touched, and a load fills the other lanes as it is told.
 * load_as_f32() and load_as_f64() read elements of any narrower type too, and fill with zeros. */
#ifndef SBI_BASE_LANES_SPANS_H
#define SBI_BASE_LANES_SPANS_H

#include "src/base/lanes/lanes.h"
#include "src/base/sizes.h"

typedef struct {
    size_t at; /* the index of its first element */
    size_t count;
    bool partial;
} span;

SBI_INLINE span whole_span(size_t at)
{
    span s = {at, LANES, false};
    return s;
}

SBI_INLINE span partial_span(size_t at, size_t count)
{
    span s = {at, count, true};
    return s;
}

/* For a loop whose block is too large to compile twice. */
SBI_INLINE span span_at(size_t at, size_t n)
{
    return SBI_LIKELY(at + LANES <= n) ? whole_span(at) : partial_span(at, n - at);
}

#define FOR_EACH_SPAN(s, n, ...)                                                                   \
    do {                                                                                           \
        span s = whole_span(0);                                                                    \
        for (; s.at + LANES <= (n); s.at += LANES)                                                 \
            __VA_ARGS__                                                                            \
        s = partial_span(s.at, (n)-s.at);                                                          \
        if (s.count > 0)                                                                           \
            __VA_ARGS__                                                                            \
    } while (0)

#define load_span(p, s, fill)                                                                      \
    ((s).partial ? load_first((p) + (s).at, (s).count, fill) : load((p) + (s).at))
#define store_span(p, s, v)                                                                        \
    ((s).partial ? store_first((p) + (s).at, (s).count, v) : store((p) + (s).at, v))

SBI_INLINE vf32 load_as_f32(sb_type type, const void *p, span s)
{
    if (type == SB_F32)
        return load_span((const float *)p, s, 0.0F);
    uint16_t padded[MAX_LANES];
    const uint16_t *halves = (const uint16_t *)p + s.at;
    if (s.partial) {
        memset(padded, 0, sizeof padded);
        memcpy(padded, halves, s.count * sizeof *padded);
        halves = padded;
    }
    return type == SB_F16 ? load_f16(halves) : load_bf16(halves);
}

SBI_INLINE vf64 load_as_f64(sb_type type, const void *p, span s)
{
    if (type == SB_F64)
        return load_span((const double *)p, s, 0.0);
    if (type == SB_F32 && !s.partial)
        return load_widened((const float *)p + s.at);
    return widen(load_as_f32(type, p, s));
}

/* Rounds to f32, f16 or bf16, and stores a whole vector at element i. It needs one_nan. */
SBI_INLINE void store_as(sb_type type, void *p, size_t i, vf32 v)
{
    if (type == SB_F32)
        store((float *)p + i, v);
    else if (type == SB_F16)
        store_f16((uint16_t *)p + i, v);
    else
        store_bf16((uint16_t *)p + i, v);
}

/* Stores a span, and returns it as load_as_f64() would. */
SBI_INLINE vf64 store_and_widen(float *p, span s, vf32 v)
{
    store_span(p, s, v);
    if (s.partial)
        return widen(keep(first_lanes(s.count), v));
    __asm__("" ::: "memory"); /* x86 widens faster from memory than from a register */
    return load_widened(p + s.at);
}

#endif
