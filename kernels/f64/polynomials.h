/* The output of tools/coefficients/f64.sollya: coefficients from degree 0 up. */
#ifndef SBI_F64_POLYNOMIALS_H
#define SBI_F64_POLYNOMIALS_H

/* clang-format off */

/* (exp(r) - 1 - r) / r^2 for |r| <= 0.001354, within 2^-63. */
static const double EXP_TAIL[] = {
    0x1p-1,
    0x1.555555555554ep-3,
    0x1.555555555554fp-5,
    0x1.1111120949bd6p-7,
    0x1.6c16c29a007c4p-10,
};

/* (exp(r) - 1 - r) / r^2 for |r| <= 0.3466, within 2^-52. */
static const double EXP_FAST_TAIL[] = {
    0x1.0000000000001p-1,
    0x1.5555555555558p-3,
    0x1.5555555553cd6p-5,
    0x1.111111110f8d9p-7,
    0x1.6c16c178acbaap-10,
    0x1.a01a01afb874ap-13,
    0x1.a019b8b2468d4p-16,
    0x1.71ddf783208c6p-19,
    0x1.2891d915cad64p-22,
    0x1.af61c91537733p-26,
};

/* (log(1 + r) - r + r^2 / 2) / r^3 for |r| <= 3/1024, within 2^-55. */
static const double LOG_TAIL[] = {
    0x1.5555555555555p-2,
    -0x1p-2,
    0x1.99999999c5f39p-3,
    -0x1.555555552cb7cp-3,
    0x1.249290775f2a8p-3,
    -0x1.0000ba3380541p-3,
};

/* (2 atanh(s) - 2s) / s^3 for s^2 <= 0.02944, in s^2, within 2^-51. */
static const double LOG_FAST_TAIL[] = {
    0x1.5555555555558p-1,
    0x1.99999999952d2p-2,
    0x1.2492492df8483p-2,
    0x1.c71c62dad4db7p-3,
    0x1.7462b7ceeab02p-3,
    0x1.39fdf94333fdbp-3,
    0x1.2b5d203d51af6p-3,
};
/* clang-format on */

#endif
