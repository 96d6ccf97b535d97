/* Lane unit: conversions among the four types. Each reads into f32 lanes and writes from them. */
#define LANES_DEPTH 2
#include "src/frame/conversions.h"
#include "src/frame/map.h"

#include "kernels/formats.h"

#define DEFINE_CONVERSION(from, to)                                                                \
    static void from##_to_##to##_vectors(size_t n, const void *x, const void *unused, void *y)     \
    {                                                                                              \
        (void)unused;                                                                              \
        for (size_t i = 0; i < n; i += LANES)                                                      \
            write_##to((element_##to *)y + i,                                                      \
                       read_##from((const element_##from *)x + i, sizeof(element_##to) == 2));     \
    }                                                                                              \
    DEFINE_LOOP(from##_to_##to, element_##from, element_##to)

SBI_CONVERSIONS(DEFINE_CONVERSION)
