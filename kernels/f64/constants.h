/* The output of tools/coefficients/f64_tables.py constants. */
#ifndef SBI_F64_CONSTANTS_H
#define SBI_F64_CONSTANTS_H

#include "src/base/lanes/lanes.h"

static const double LN2_PAIR[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const double LN10_PAIR[] = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
static const double LOG2_E_PAIR[] = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
static const double LOG10_E_PAIR[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
static const double HALF_PI_PAIR[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
static const double ROOT_HALF_PAIR[] = {0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55};
static const double GELU_LINEAR_PAIR[] = {0x1.9884533d43651p+0, -0x1.cbc0d30ebfd15p-54};
static const double GELU_CUBIC_PAIR[] = {0x1.2444f2a4d8b4bp-4, -0x1.6c843a29d1c70p-61};
static const double TWO_OVER_ROOT_PI = 0x1.20dd750429b6dp+0;

#endif
