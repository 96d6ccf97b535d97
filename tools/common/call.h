/* Calls any element-wise kernel, whatever its types and arity, and finds its domain. */
#ifndef SAMEBITS_COMMON_CALL_H
#define SAMEBITS_COMMON_CALL_H

#include "element.h"

#include <samebits/kernel.h>

/* The C function itself. b is ignored by a kernel with one input. All data pointers are passed
 * alike on the supported platforms, so one prototype serves every element type. */
#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
static inline void
call_contiguous(const sb_kernel *kernel, size_t n, const void *a, const void *b, void *y)
{
    if (kernel->arity == 1) {
        ((void (*)(size_t, const void *, void *))kernel->contiguous)(n, a, y);
    } else {
        ((void (*)(size_t, const void *, const void *, void *))kernel->contiguous)(n, a, b, y);
    }
}

/* One result, from bit patterns, with only copies of itself for neighbours. There are enough of
 * them to reach the target's vectors, which a shorter call passes by. */
static inline uint64_t call_alone(const sb_kernel *kernel, uint64_t a, uint64_t b)
{
    enum { COPIES = 5 };
    uint64_t slots[3][COPIES] = {0};
    for (size_t i = 0; i < COPIES; i++) {
        element_store(sb_type_size(kernel->input_type), slots[0], i, a);
        element_store(sb_type_size(kernel->input_type), slots[1], i, b);
    }
    call_contiguous(kernel, COPIES, slots[0], slots[1], slots[2]);
    return element_load(sb_type_size(kernel->output_type), slots[2], 0);
}

typedef struct domain {
    int low;
    int high;
} domain;

/* The part of [-10, 10] where the first input is ordinary: the widest of the usual domains near
 * both of whose ends the function is not NaN. A second input is taken to be free. */
static inline domain find_domain(sb_type input_type, sb_type output_type,
                                 uint64_t (*function)(void *context, uint64_t a, uint64_t b),
                                 void *context)
{
    static const domain usual[] = {{-10, 10}, {0, 10}, {1, 10}, {-1, 1}, {0, 1}};
    uint64_t b = element_from_double(input_type, 0.5);
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++) {
        uint64_t low = element_from_double(input_type, usual[i].low + 0.125);
        uint64_t high = element_from_double(input_type, usual[i].high - 0.125);
        if (!element_is_nan(output_type, function(context, low, b)) &&
            !element_is_nan(output_type, function(context, high, b))) {
            return usual[i];
        }
    }
    return usual[0];
}

#endif
