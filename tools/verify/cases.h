/* Inputs for kernels that cannot be enumerated. Each is a pure function of kernel and index. */
#ifndef VERIFY_CASES_H
#define VERIFY_CASES_H

#include <samebits.h>

/* Bit patterns of the kernel's input type. A one-input kernel ignores b. */
typedef struct operands {
    uint64_t a;
    uint64_t b;
} operands;

/* Every special value, or for two inputs every pair of them. */
uint64_t case_special_count(const sb_kernel *kernel);
operands case_special(const sb_kernel *kernel, uint64_t index);

/* Exact results, ties, near-ties and cancellation, for conversions and two-input functions.
 * An f64 function gets the doubles beside its edges first. The rest are seeded inputs. */
operands case_constructed(const sb_kernel *kernel, uint64_t index);

/* A mix of bit patterns, everyday sizes, and inputs that spread results over the whole range. */
operands case_seeded(const sb_kernel *kernel, uint64_t index);

/* The special values, then `constructed` constructed cases, then seeded ones without end. */
operands case_at(const sb_kernel *kernel, uint64_t constructed, uint64_t index);

#endif
