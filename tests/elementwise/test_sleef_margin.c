/* The precise stages stay right with a SLEEF that errs by over twice what it has been seen to.
 *
 * This program is linked without SLEEF. Its stand-ins give MPFR's double, moved by a few ULP. A
 * kernel that calls one more of SLEEF's functions needs it added below, or the link fails. */
#include "records.h"
#include "support.h"
#include "tools/common/call.h"

#include <inttypes.h>
#include <math.h>

/* With MPFR's own rounding, 3.5 ULP. */
enum { LARGEST_SHIFT = 3, CONSTRUCTED = 400 };

static int shift;
static size_t calls;

static double stand_in(const char *function, double a, double b)
{
    uint64_t bits = oracle_result(oracle_find(function), SB_F64, SB_F64, f64_bits(a), f64_bits(b));
    double y = f64_from_bits(bits);
    calls++;
    return isnormal(y) ? f64_from_bits(bits + (uint64_t)shift) : y;
}

#define UNARY(f, accuracy)                                                                         \
    double Sleef_##f##_##accuracy(double x)                                                        \
    {                                                                                              \
        return stand_in(#f, x, 0);                                                                 \
    }
#define BINARY(f, accuracy)                                                                        \
    double Sleef_##f##_##accuracy(double a, double b)                                              \
    {                                                                                              \
        return stand_in(#f, a, b);                                                                 \
    }

/* clang-format off */
UNARY(exp, u10) UNARY(exp2, u10) UNARY(exp10, u10) UNARY(expm1, u10)
UNARY(log, u10) UNARY(log2, u10) UNARY(log10, u10) UNARY(log1p, u10) UNARY(cbrt, u10)
UNARY(sin, u10) UNARY(cos, u10) UNARY(tan, u10) UNARY(asin, u10) UNARY(acos, u10) UNARY(atan, u10)
UNARY(sinh, u10) UNARY(cosh, u10) UNARY(tanh, u10)
UNARY(asinh, u10) UNARY(acosh, u10) UNARY(atanh, u10) UNARY(erf, u10) UNARY(erfc, u15)
BINARY(pow, u10) BINARY(atan2, u10)

static void check_every_shift(const sb_kernel *kernel, operands in)
/* clang-format on */
{
    sb_type type = kernel->output_type;
    uint64_t expected = oracle_result(oracle_find(kernel->function), type, type, in.a, in.b);
    for (shift = -LARGEST_SHIFT; shift <= LARGEST_SHIFT; shift++)
        if (call_alone(kernel, in.a, in.b) != expected)
            cr_expect_fail("%s(0x%" PRIx64 ", 0x%" PRIx64 ") is wrong if SLEEF is %d ULP off",
                           kernel->name, in.a, in.b, shift);
}

/* The constructed cases of two arguments hold exact results and ties. */
Test(sleef_margin, the_hardest_inputs_and_exact_cases_are_still_rounded_correctly)
{
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        if (kernel->result_class == SB_FAST || kernel->input_type != kernel->output_type)
            continue;
        operands hardest[RECORDS_MAX_HARDEST];
        int count =
            records_read(DATA_FOLDER, RECORDS_HARDEST, kernel, hardest, RECORDS_MAX_HARDEST);
        for (int i = 0; i < count; i++)
            check_every_shift(kernel, hardest[i]);
        uint64_t cases = case_special_count(kernel) + (kernel->arity == 2 ? CONSTRUCTED : 0);
        for (uint64_t i = 0; i < cases; i++)
            check_every_shift(kernel, case_at(kernel, CONSTRUCTED, i));
    }
    cr_assert_gt(calls, 5000, "the stand-ins were called only %zu times", calls);
}
