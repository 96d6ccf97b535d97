/* The output of tools/coefficients/f64_tables.py erfinv_table. */
#ifndef SBI_F64_ERFINV_TABLE_H
#define SBI_F64_ERFINV_TABLE_H

#include "src/base/lanes/lanes.h"

/* erfinv(y) / y, as a ratio in sqrt(-log(1 - y^2)). */
static const double ERFINV_TOP[] = {
    -0x1.14186288e73d3p+17, 0x1.be4678a794a9bp+16, -0x1.5f3da38f1b99ep+16, 0x1.3a1f7eb72d635p+15,
    -0x1.045a889cced16p+14, 0x1.02c84b996220bp+12, -0x1.a587fbb70a860p+9,  0x1.164e24fe5df80p+5};
static const double ERFINV_BOTTOM[] = {
    -0x1.378a472e941edp+17, 0x1.f791941e842e8p+16, -0x1.d26bc3b4d81f5p+15, 0x1.6aa2db1299d72p+13,
    -0x1.f6bd3ac8482a7p+9,  -0x1.0e3edb67b7947p+8, -0x1.66cab7fadc4f4p+0,  0x1.0000000000000p+0};

#endif
