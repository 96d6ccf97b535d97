/* NumPy's complex loops. The module holds the drop-in for libm, so cexp and its kin are ours. */
#include "loops.h"

#include <complex.h>
#include <fenv.h>
#include <math.h>

#include "src/base/compiler.h"

#define RE(z) __real__(z)
#define IM(z) __imag__(z)

/* clang-format off */
#define COMPLEX_UFUNCS(X)                                                                          \
    X(multiply, 2, Z, F(product)(a, b))  X(square, 1, Z, F(product)(a, a))                         \
    X(divide, 2, Z, F(quotient)(a, b))   X(reciprocal, 1, Z, F(inverse)(a))                        \
    X(power, 2, Z, F(raised)(a, b))      X(float_power, 2, Z, F(raised)(a, b))                     \
    X(sign, 1, Z, F(direction)(a))       X(sqrt, 1, Z, F(csqrt)(a))                                \
    X(exp, 1, Z, F(cexp)(a))             X(exp2, 1, Z, F(cexp)(F(scaled)(a, M_LN2)))               \
    X(expm1, 1, Z, F(exp_minus_1)(a))    X(log2, 1, Z, F(scaled)(F(clog)(a), M_LOG2E))             \
    X(log, 1, Z, F(clog)(a))             X(log10, 1, Z, F(scaled)(F(clog)(a), M_LOG10E))           \
    X(log1p, 1, Z, F(parts)(F(log)(F(hypot)(RE(a) + 1, IM(a))), F(atan2)(IM(a), RE(a) + 1)))       \
    X(sin, 1, Z, F(csin)(a))             X(arcsin, 1, Z, F(casin)(a))                              \
    X(cos, 1, Z, F(ccos)(a))             X(arccos, 1, Z, F(cacos)(a))                              \
    X(tan, 1, Z, F(ctan)(a))             X(arctan, 1, Z, F(catan)(a))                              \
    X(sinh, 1, Z, F(csinh)(a))           X(arcsinh, 1, Z, F(casinh)(a))                            \
    X(cosh, 1, Z, F(ccosh)(a))           X(arccosh, 1, Z, F(cacosh)(a))                            \
    X(tanh, 1, Z, F(ctanh)(a))           X(arctanh, 1, Z, F(catanh)(a))
/* clang-format on */

#define R float
#define F(name) name##f
#include "complex_formulas.h"
#undef R
#undef F
#define R double
#define F(name) name
#include "complex_formulas.h" // NOLINT(readability-duplicate-include)

/* NumPy's own raises no flag. */
static void absolute(const replacement *r, char **operands, const npy_intp *sizes,
                     const npy_intp *steps)
{
    double buffer[1024];
    npy_intp size = (npy_intp)sb_type_size(r->type), run = (npy_intp)sizeof buffer / size;
    for (npy_intp i = 0; i < sizes[0]; i += run) {
        npy_intp n = Py_MIN(run, sizes[0] - i);
        const char *z = operands[0] + i * steps[0];
        (void)sb_apply2(r->kernel, (size_t)n, z, steps[0] / size, z + size, steps[0] / size, buffer,
                        1);
        for (npy_intp j = 0; j < n; j++)
            set_bits((size_t)size, operands[1] + (i + j) * steps[1],
                     bits_at((size_t)size, (char *)buffer + j * size));
    }
}

bool sbi_find_complex_loop(const char *name, replacement *r)
{
#define FIND(ufunc, ...)                                                                           \
    if (strcmp(name, #ufunc) == 0)                                                                 \
        r->loop = r->type == SB_F32 ? ufunc##_loopf : ufunc##_loop;
    COMPLEX_UFUNCS(FIND)
    if (strcmp(name, "absolute") == 0) {
        r->loop = absolute;
        r->kernel = sbi_kernel_of("hypot", r->type);
    }
    return r->loop != NULL;
}
