/* exp(d) for the terms of softmax. The unit that includes this file first defines the types `real`,
 * `vreal` and `mreal`, `exp_real`, and EXP_IS_ZERO, below which exp rounds to 0. */
#ifndef SBI_KERNELS_ROWS_TERMS_H
#define SBI_KERNELS_ROWS_TERMS_H

#include "kernels/rows/scan.h"

/* Masked lanes stay out of exp, whose path for extreme arguments is slower. */
SBI_INLINE vreal term_of(vreal d)
{
    mreal masked = lt(d, EXP_IS_ZERO);
    if (all(masked))
        return splat((real)0);
    return drop(masked, exp_real(drop(masked, d)));
}

#endif
