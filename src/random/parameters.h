/* A distribution's parameters, as values of the output's type. All this needs the guard. */
#ifndef SBI_RANDOM_PARAMETERS_H
#define SBI_RANDOM_PARAMETERS_H

#include "src/random/loops.h"

/* The type in which uniform and normal values are computed. */
static inline sb_type sbi_working_type(sb_type type)
{
    return type == SB_F64 ? SB_F64 : SB_F32;
}

SBI_EXTERN double sbi_rounded_to(sb_type type, double x);

/* The type's largest finite value. */
SBI_EXTERN double sbi_largest_of(sb_type type);

/* For finite bounds of this type, with low < high. */
SBI_EXTERN sbi_scaling sbi_uniform_scaling(sb_type type, double low, double high);

#endif
