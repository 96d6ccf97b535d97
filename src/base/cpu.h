/* What this CPU and operating system can run. */
#ifndef SBI_BASE_CPU_H
#define SBI_BASE_CPU_H

#include <stdbool.h>

#include "src/base/compiler.h"

/* Whether code built for this variant ("scalar_fma", "avx2", ...) runs here. */
SBI_EXTERN bool sbi_cpu_runs(const char *variant);

#endif
