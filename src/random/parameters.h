/* A distribution's parameters, as values of the output's type. All this needs the guard. */
#ifndef SBI_RANDOM_PARAMETERS_H
#define SBI_RANDOM_PARAMETERS_H

#include "src/base/sizes.h"
#include "src/random/loops.h"

SBI_EXTERN double sbi_rounded_to(sb_type type, double x);

/* The type's largest finite value. */
SBI_EXTERN double sbi_largest_of(sb_type type);

/* For finite bounds of this type, with low < high. */
SBI_EXTERN sbi_scaling sbi_uniform_scaling(sb_type type, double low, double high);

#endif
