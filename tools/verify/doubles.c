#include "doubles.h"

#include "tools/common/inputs.h"

#include <math.h>

static long double long_rsqrt(long double x)
{
    return 1 / sqrtl(x);
}

static long double long_sigmoid(long double x)
{
    return 1 / (1 + expl(-x));
}

/* clang-format off */
static const double_function FUNCTIONS[] = {
    {"sqrt", sqrtl, NULL, 0, 16, {DBL_MIN, DBL_MAX, 2, 4}},
    {"rsqrt", long_rsqrt, NULL, 0, 16, {DBL_MIN, DBL_MAX, 0x1p-1000, 4}},
    {"exp", expl, NULL, -747, 711, {-745.1332191019412, -708.3964185322641, 708, 709.782712893384}},
    {"expm1", expm1l, NULL, -45, 45, {-37.42994775023705, 0.0013538, -0.0013538, 709.782712893384}},
    {"log", logl, NULL, 0, 4, {DBL_MIN, DBL_MAX, 0x1.6a8p-1, 1 - 3.0 / 1024}},
    {"log1p", log1pl, NULL, -1, 4, {-1, DBL_MAX, 0x1p-10, -0x1p-10}},
    {"sigmoid", long_sigmoid, NULL, -747, 45,
     {-745.1332191019412, -708.3964185322641, -88.72283911167299, 37.42994775023705}},
    {"tanh", tanhl, NULL, -21, 21, {0x1p-27, 0.0006769, 18.714973875118524, 19.061547465398494}},
};
/* clang-format on */

const double_function *double_function_find(const char *name)
{
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0)
            return &FUNCTIONS[i];
    return NULL;
}

/* Uniform in [0, 1). */
static double unit(rng *r)
{
    return (double)(rng_next(r) >> 1) * 0x1p-63;
}

/* Either sign, up to 2^-k in size, with k uniform below `scales`. */
static double offset(rng *r, uint64_t scales)
{
    int k = (int)rng_below(r, scales);
    return ldexp(2 * unit(r) - 1, -k);
}

/* Short series of such numbers are exact, so the next term alone breaks a tie. */
static double few_bits(rng *r)
{
    int width = 1 + (int)rng_below(r, 26);
    int scale = 26 + (int)rng_below(r, 50);
    return ldexp(rint(ldexp(offset(r, 1), width)), -scale);
}

static double any_input(const double_function *f, rng *r)
{
    switch (rng_below(r, 16)) {
    case 0:
        return element_to_double(SB_F64, input_any(r, SB_F64));
    case 1:
        return element_to_double(SB_F64, rng_next(r));
    case 2:
        return few_bits(r);
    case 3:
        return 1 + few_bits(r);
    case 4:
    case 5:
        return element_to_double(SB_F64, input_scaled(r, SB_F64, 60));
    case 6:
        return offset(r, 16);
    case 7:
    case 8:
        return 1 + offset(r, 54);
    case 9:
    case 10:
    case 11: {
        double edge = f->edges[rng_below(r, DOUBLE_EDGES)];
        return edge * (1 + offset(r, 54));
    }
    case 12:
        return 10 * offset(r, 1);
    default:
        return f->low + (f->high - f->low) * unit(r);
    }
}

double double_seeded(const double_function *f, rng *r)
{
    double x = any_input(f, r);
    bool outside_domain = f->low >= -1 && x < f->low;
    return outside_domain && rng_below(r, 16) != 0 ? -x : x;
}

uint64_t double_beside_edge(const double_function *f, uint64_t index)
{
    uint64_t edge = element_from_double(SB_F64, f->edges[index / BESIDE_AN_EDGE]);
    return edge + index % BESIDE_AN_EDGE - BESIDE_AN_EDGE / 2;
}
