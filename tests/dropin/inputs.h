/* Inputs for the drop-in's tests, and the drop-in's own copy of a symbol. */
#ifndef TESTS_DROPIN_INPUTS_H
#define TESTS_DROPIN_INPUTS_H

#include "tools/common/inputs.h"
#include "tools/common/libm.h"

#include <fenv.h>

enum { FAULTS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW };

/* The first modes of fp_modes.h: each rounding direction and each kind of flushing. */
enum { QUIET_MODES = 6 };

/* Null if the name would reach another library. A sanitizer's own, in the program, do not count. */
static inline void *dropin_symbol(const char *name)
{
    Dl_info found;
    void *address = dlsym(RTLD_NEXT, name);
    return address && dladdr(address, &found) && strstr(found.dli_fname, "samebits-libm") ? address
                                                                                          : NULL;
}

/* Of any size, and often at the ends of the ordinary ranges, near 1, or of few bits. */
static inline uint64_t dropin_input(rng *r, sb_type type)
{
    uint64_t bits;
    switch (rng_below(r, 6)) {
    case 0:
        return input_any(r, type);
    case 1:
        return input_scaled(r, type, type == SB_F64 ? 310 : 104);
    case 2:
        return input_scaled(r, type, 10);
    case 3:
        bits = element_from_double(type, rng_next(r) & 1 ? 1 : -1);
        return bits + (rng_next(r) >> 12 >> rng_below(r, 52) >> (type == SB_F64 ? 0 : 29)) *
                          (rng_next(r) & 1 ? 1 : UINT64_MAX);
    case 4:
        return element_from_double(type, ((double)rng_below(r, 4400) - 2200) / 2);
    default:
        return input_uniform(r, type, -10, 10);
    }
}

#endif
