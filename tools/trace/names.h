/* What the functions that names.py writes have in common. */
#ifndef SAMEBITS_TRACE_NAMES_H
#define SAMEBITS_TRACE_NAMES_H

#include "blas.h"

#include <float.h>

#define complex _Complex
#define VECTOR(T, lanes) T __attribute__((vector_size((lanes) * sizeof(T))))

/* x86's long double ends in padding. */
#define LONG_BYTES (LDBL_MANT_DIG == 64 ? 10 : sizeof(long double))

#ifdef SBI_ABI_n
#define ABI EXPORT __attribute__((aarch64_vector_pcs))
#else
#define ABI EXPORT
#endif

#endif
