/* What C asks of a result that is no normal number: flags, errno and a NaN's payload. */
#ifndef SBI_DROPIN_LIBM_FAULTS_H
#define SBI_DROPIN_LIBM_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

#include "samebits/core.h"
#include "src/base/compiler.h"

/* What a function's zeros, subnormals and infinities mean. For every kind, they are exact where an
 * argument is zero or infinite, and an infinity at 0 is a pole. */
typedef enum {
    SBI_PLAIN,      /* otherwise they are underflow and overflow */
    SBI_LOGARITHM,  /* its zeros are exact, and its infinities up to x = 1 are poles */
    SBI_POWER_OF_2, /* in these three, a subnormal may be exact */
    SBI_POWER,
    SBI_LENGTH,
    SBI_CHOICE /* always exact */
} sbi_libm_kind;

/* Sets flags and errno for the result y, and returns it with the payload that it should have. The
 * numbers are the bits of SB_F16, SB_F32 or SB_F64, and a function of one argument passes it twice.
 */
SBI_EXTERN uint64_t sbi_libm_report(sbi_libm_kind kind, sb_type type, uint64_t a, uint64_t b,
                                    uint64_t y);

/* The same for the two parts of a complex y, from `count` parts of arguments. It leaves errno. A
 * result underflows only if both its parts do. */
SBI_EXTERN void sbi_complex_report(sbi_libm_kind kind, sb_type type, size_t count,
                                   const uint64_t *arguments, uint64_t y[2]);

/* Whether a subnormal y is the true value. It needs the guard. */
SBI_EXTERN bool sbi_libm_is_exact(sbi_libm_kind kind, sb_type type, uint64_t a, uint64_t b,
                                  uint64_t y);

#endif
