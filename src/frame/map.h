/* For lane units: the driver of loops that map elements.
 *
 * A kernel is inlined once, into a loop over whole vectors. The tail is copied into one partly
 * filled vector and sent through that same loop, so it runs the very same machine code.
 */
#ifndef SBI_FRAME_MAP_H
#define SBI_FRAME_MAP_H

#include "src/base/lanes/lanes.h"
#include "src/frame/conversions.h"

/* Fills one vector's worth of buffer from n elements. The other lanes get a value near 0.5 in each
 * type, which is ordinary for almost every kernel. */
SBI_INLINE void fill_vector(void *buffer, const void *from, size_t n, size_t size)
{
    if (size == 4) {
        store((float *)buffer, load_first((const float *)from, n, 0.5F));
    } else if (size == 8) {
        store((double *)buffer, load_first((const double *)from, n, 0.5));
    } else {
        store_u16((uint16_t *)buffer, splat(UINT32_C(0x3a00)));
        memcpy(buffer, from, n * size);
    }
}

SBI_INLINE void drain_vector(void *to, const void *buffer, size_t n, size_t size)
{
    if (size == 4)
        store_first((float *)to, n, load((const float *)buffer));
    else if (size == 8)
        store_first((double *)to, n, load((const double *)buffer));
    else
        memcpy(to, buffer, n * size);
}

/* Runs `vectors`, a loop that takes multiples of LANES, over any n. */
static SBI_NOINLINE void drive(size_t n, const void *a, const void *b, void *y, sbi_loop *vectors,
                               size_t in_size, size_t out_size)
{
    size_t tail = n % LANES;
    size_t body = n - tail;
    if (body > 0)
        vectors(body, a, b, y);
    if (tail == 0)
        return;

    union {
        double f64[MAX_LANES];
        float f32[MAX_LANES];
        uint16_t half[MAX_LANES];
    } first SBI_ALIGNED, second SBI_ALIGNED, result SBI_ALIGNED;
    fill_vector(&first, (const char *)a + body * in_size, tail, in_size);
    if (b != NULL)
        fill_vector(&second, (const char *)b + body * in_size, tail, in_size);
    vectors(LANES, &first, b != NULL ? &second : NULL, &result);
    drain_vector((char *)y + body * out_size, &result, tail, out_size);
}

/* Defines this variant's sbi_loop for a kernel, from its loop over whole vectors. */
#define DEFINE_LOOP(name, In, Out)                                                                 \
    SBI_DEFINE void SBI_PER_VARIANT(sbi_##name)(size_t n, const void *a, const void *b, void *y)   \
    {                                                                                              \
        if (LANES == 1)                                                                            \
            name##_vectors(n, a, b, y);                                                            \
        else                                                                                       \
            drive(n, a, b, y, name##_vectors, sizeof(In), sizeof(Out));                            \
    }

/* Defines a loop over whole vectors, from a kernel of one or two vectors whose lanes have type T.
 */
#define DEFINE_VECTORS(loop, kernel, T, arity)                                                     \
    static SBI_NOINLINE void loop(size_t n, const void *a, const void *b, void *y)                 \
    {                                                                                              \
        (void)b;                                                                                   \
        for (size_t i = 0; i < n; i += LANES)                                                      \
            store((T *)y + i,                                                                      \
                  kernel(ARGUMENTS_##arity(load((const T *)a + i), load((const T *)b + i))));      \
    }

/* Defines both loops. */
#define DEFINE_MAP(name, T, arity)                                                                 \
    DEFINE_VECTORS(name##_vectors, name, T, arity)                                                 \
    DEFINE_LOOP(name, T, T)

#define ARGUMENTS_1(a, b) a
#define ARGUMENTS_2(a, b) a, b

#endif
