/* The output of tools/coefficients/f64_tables.py gamma_table. */
#ifndef SBI_F64_GAMMA_TABLE_H
#define SBI_F64_GAMMA_TABLE_H

#include "src/base/lanes/lanes.h"

/* Taylor's series of 1 / Gamma(1 + t), and of its slope. */
static const double RGAMMA[] = {
    0x1.0000000000000p+0,   0x1.2788cfc6fb619p-1,   -0x1.4fcf4026afa2ep-1,  -0x1.5815e8fa27048p-5,
    0x1.5512320b43fbep-3,   -0x1.59af103c34092p-5,  -0x1.3b4af28483e21p-7,  0x1.d919c527f60b2p-8,
    -0x1.317112ce3a2a8p-10, -0x1.c364fe6f1563dp-13, 0x1.0c8a78cd9f9d2p-13,  -0x1.51ce8af47eabep-16,
    -0x1.4fad41fc34fbbp-20, 0x1.302509dbc0de3p-20,  -0x1.b9986666c225dp-23, 0x1.a44b7ba22d629p-28,
    0x1.57bc3fc384334p-28,  -0x1.44b4cedca388fp-30, 0x1.cae7675c18607p-34,  0x1.11d065bfaf067p-37,
    -0x1.0423bac8ca3fbp-38, 0x1.1f20151323cd0p-41,  -0x1.72cb88ea5ae6ep-46, -0x1.815f72a05f16fp-48,
    0x1.6198491a83bcdp-50};
static const double RGAMMA_LOW[] = {0x0.0p+0,
                                    -0x1.6cb90701fbfabp-58,
                                    0x1.8a3db7a90c42ap-56,
                                    0x1.b85ea59bc3638p-60,
                                    0x1.77e9bfd84d0f8p-57,
                                    -0x1.ef8da0241c465p-59,
                                    -0x1.38dbcf40c139bp-61,
                                    -0x1.a91714b11611fp-62,
                                    0x1.0b48922be53b9p-64};
static const double RGAMMA_ERROR = 0x1.3000000000000p-71;
static const double RGAMMA_SLOPE[] = {
    0x1.2788cfc6fb619p-1,   -0x1.4fcf4026afa2ep+0,  -0x1.02106ebb9d436p-3,  0x1.5512320b43fbep-1,
    -0x1.b01ad44b410b7p-3,  -0x1.d8f06bc6c5d32p-5,  0x1.9df68c82f749bp-5,   -0x1.317112ce3a2a8p-7,
    -0x1.fbd19e3cf8105p-10, 0x1.4fad170107846p-10,  -0x1.d07bff102e2c5p-13, -0x1.f783e2fa4f799p-17,
    0x1.ee3c300519691p-17,  -0x1.82655999e9e11p-19, 0x1.8a06c3e80a8c6p-24,  0x1.57bc3fc384334p-24,
    -0x1.59001bca6dc18p-26, 0x1.02222a23cdb64p-29,  0x1.452778d39fd7bp-33,  -0x1.452ca97afccf9p-34,
    0x1.78da1ba91efd1p-37,  -0x1.fdd7dc423cfd8p-42, -0x1.14fc9a6344588p-43, 0x1.093236d3e2cdap-45,
    -0x1.a997f0ab68f76p-49};
static const double RGAMMA_SLOPE_LOW[] = {
    -0x1.6cb90701fbfabp-58, 0x1.8a3db7a90c42ap-55,  0x1.4a46fc34d28aap-58,
    0x1.77e9bfd84d0f8p-55,  -0x1.adc420b48d5fbp-59, 0x1.55b248f6f14c1p-62,
    0x1.8c0bcde50cb05p-59,  0x1.0b48922be53b9p-61,  0x1.e4fa3d80ddf45p-64};
static const double RGAMMA_SLOPE_ERROR = 0x1.7000000000000p-69;
static const double HALF_LOG_TWO_PI[] = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};

#endif
