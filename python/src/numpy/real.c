/* NumPy's transcendental loops, correctly rounded. NumPy warns by the floating-point flags, so each
 * result that is no normal number raises them as the drop-in for libm would. */
#include "loops.h"

#include <math.h>

#include "src/base/formats.h"
#include "src/dropin/libm/faults.h"
#include "src/frame/view.h"

/* By the exponent alone, so that the compiler can vectorise it. */
static bool all_normal(size_t size, size_t n, const void *y)
{
    uint32_t odd = 0;
    if (size == 8)
        for (size_t i = 0; i < n; i++)
            odd |= (((uint32_t)(((const uint64_t *)y)[i] >> 32) + 0x100000) & 0x7fe00000) - 1;
    else if (size == 4)
        for (size_t i = 0; i < n; i++)
            odd |= ((((const uint32_t *)y)[i] + 0x800000) & 0x7f000000) - 1;
    else
        for (size_t i = 0; i < n; i++)
            odd |= (uint32_t)((((const uint16_t *)y)[i] + 0x400) & 0x7800) - 1;
    return odd >> 31 == 0;
}

static void report(const replacement *r, size_t n, const char *a, npy_intp a_step, const char *b,
                   npy_intp b_step, char *y)
{
    enum { RUN = 128 };
    size_t size = sb_type_size(r->type);
    for (size_t first = 0; first < n; first += RUN) {
        size_t end = Py_MIN(first + RUN, n);
        if (all_normal(size, end - first, y + first * size))
            continue;
        for (size_t i = first; i < end; i++) {
            uint64_t result = bits_at(size, y + i * size), exponent = result & infinity_bits(size);
            uint64_t x = bits_at(size, a + (npy_intp)i * a_step);
            if (exponent == infinity_bits(size) || (exponent == 0 && x != 0))
                set_bits(size, y + i * size,
                         sbi_libm_report((sbi_libm_kind)r->variety, r->type, x,
                                         bits_at(size, b + (npy_intp)i * b_step), result));
        }
    }
}

/* The flags depend on the inputs, so a result that would overwrite one waits in a buffer. */
static void rounded(const replacement *r, char **operands, const npy_intp *sizes,
                    const npy_intp *steps)
{
    double buffer[1024];
    npy_intp size = (npy_intp)sb_type_size(r->type), n = sizes[0];
    int last = r->kernel->arity - 1, out = last + 1;
    bool buffered =
        steps[out] != size || operands[out] == operands[0] || operands[out] == operands[last];
    npy_intp run = sbi_is_serial(out, operands, n, steps, size) ? 1
                   : buffered                                   ? (npy_intp)sizeof buffer / size
                   : sb_threads() > 1                           ? n
                                                                : 4096;
    for (npy_intp i = 0; i < n; i += run) {
        size_t count = (size_t)Py_MIN(run, n - i);
        char *a = operands[0] + i * steps[0], *b = operands[last] + i * steps[last];
        char *y = buffered ? (char *)buffer : operands[out] + i * size;
        if (last == 0)
            (void)sb_apply(r->kernel, count, a, steps[0] / size, y, 1);
        else
            (void)sb_apply2(r->kernel, count, a, steps[0] / size, b, steps[1] / size, y, 1);
        report(r, count, a, steps[0], b, steps[last], y);
        if (buffered)
            sbi_copy_run((int)size, count, operands[out] + i * steps[out], steps[out] / size, y, 1);
    }
}

/* A square is correctly rounded too, and far quicker. */
static void power(const replacement *r, char **operands, const npy_intp *sizes,
                  const npy_intp *steps)
{
    bool scalar = steps[1] == 0 && sizes[0] > 0;
    bool doubles = scalar && r->type == SB_F64 && *(double *)operands[1] == 2;
    bool floats = scalar && r->type == SB_F32 && *(float *)operands[1] == 2;
    for (npy_intp i = 0; i < sizes[0] && (doubles || floats); i++) {
        char *x = operands[0] + i * steps[0], *y = operands[2] + i * steps[2];
        if (doubles)
            *(double *)y = *(double *)x * *(double *)x;
        else
            *(float *)y = *(float *)x * *(float *)x;
    }
    if (!doubles && !floats)
        rounded(r, operands, sizes, steps);
}

static double widened(sb_type type, const char *p)
{
    return type == SB_F64   ? *(const double *)p
           : type == SB_F32 ? *(const float *)p
                            : sbi_widen_f16(*(const uint16_t *)p);
}

/* NumPy's own formula, in f64 and on correctly rounded functions. */
static void logaddexp2(const replacement *r, char **operands, const npy_intp *sizes,
                       const npy_intp *steps)
{
    for (npy_intp i = 0; i < sizes[0]; i++) {
        double a = widened(r->type, operands[0] + i * steps[0]);
        double b = widened(r->type, operands[1] + i * steps[1]);
        double y = a == b ? a + 1
                          : (isgreater(a, b) ? a : b) +
                                0x1.71547652b82fep0 * sb_log1p(sb_exp2(-fabs(a - b)));
        if (r->kernel != NULL)
            (void)sb_apply(r->kernel, 1, &y, 1, operands[2] + i * steps[2], 1);
        else
            *(double *)(operands[2] + i * steps[2]) = y;
    }
}

bool sbi_find_real_loop(const char *name, replacement *r)
{
    /* clang-format off */
    static const struct {
        const char *numpy, *ours;
        sbi_libm_kind kind;
    } FUNCTIONS[] = {
        {"exp", "exp", SBI_PLAIN},         {"exp2", "exp2", SBI_POWER_OF_2},
        {"expm1", "expm1", SBI_PLAIN},     {"cbrt", "cbrt", SBI_PLAIN},
        {"log", "log", SBI_LOGARITHM},     {"log2", "log2", SBI_LOGARITHM},
        {"log10", "log10", SBI_LOGARITHM}, {"log1p", "log1p", SBI_LOGARITHM},
        {"sin", "sin", SBI_PLAIN},         {"arcsin", "asin", SBI_PLAIN},
        {"cos", "cos", SBI_PLAIN},         {"arccos", "acos", SBI_LOGARITHM},
        {"tan", "tan", SBI_PLAIN},         {"arctan", "atan", SBI_PLAIN},
        {"sinh", "sinh", SBI_PLAIN},       {"arcsinh", "asinh", SBI_PLAIN},
        {"cosh", "cosh", SBI_PLAIN},       {"arccosh", "acosh", SBI_LOGARITHM},
        {"tanh", "tanh", SBI_PLAIN},       {"arctanh", "atanh", SBI_LOGARITHM},
        {"arctan2", "atan2", SBI_PLAIN},   {"hypot", "hypot", SBI_LENGTH},
        {"power", "pow", SBI_POWER},       {"float_power", "pow", SBI_POWER},
        {"logaddexp", "logaddexp", SBI_CHOICE},
    };
    /* clang-format on */
    if (strcmp(name, "logaddexp2") == 0) {
        r->loop = logaddexp2;
        r->kernel = sbi_kernel_of("f64_to", r->type);
        return true;
    }
    for (size_t i = 0; i < Py_ARRAY_LENGTH(FUNCTIONS); i++) {
        if (strcmp(name, FUNCTIONS[i].numpy) == 0) {
            r->loop = FUNCTIONS[i].kind == SBI_POWER ? power : rounded;
            r->kernel = sbi_kernel_of(FUNCTIONS[i].ours, r->type);
            r->variety = (int)FUNCTIONS[i].kind;
            return true;
        }
    }
    return false;
}
