/* This runs in the caller's mode, which may take subnormals for zeros, so it looks only at bits. */
#include "src/dropin/libm/faults.h"

#include <errno.h>

#include "src/base/guard.h"

typedef struct {
    uint64_t sign, infinity, least_normal, one;
} format;

static format format_of(sb_type type)
{
    int fraction = type == SB_F64 ? DBL_MANT_DIG - 1 : type == SB_F32 ? FLT_MANT_DIG - 1 : 10;
    uint64_t bias = type == SB_F64 ? DBL_MAX_EXP - 1 : type == SB_F32 ? FLT_MAX_EXP - 1 : 15;
    return (format){(2 * bias + 2) << fraction, (2 * bias + 1) << fraction, UINT64_C(1) << fraction,
                    bias << fraction};
}

static uint64_t size_of(format f, uint64_t x)
{
    return x & ~f.sign;
}

/* By arithmetic, which is some twenty times quicker than feraiseexcept, and traps alike. */
static void raise_flag(int flag)
{
    volatile double a = flag == FE_INVALID ? 0 : flag == FE_UNDERFLOW ? DBL_MIN : DBL_MAX;
    volatile double b = flag == FE_OVERFLOW ? DBL_MIN : flag == FE_UNDERFLOW ? DBL_MAX : 0;
    a = a / b;
}

/* The first NaN among the arguments, or a signalling one before that, as it came; else 0. */
static uint64_t nan_among(format f, size_t count, const uint64_t *arguments)
{
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (size_of(f, arguments[i]) <= f.infinity)
            continue;
        if ((arguments[i] & f.least_normal / 2) == 0)
            return arguments[i];
        found = found != 0 ? found : arguments[i];
    }
    return found;
}

/* A quiet NaN replaces only a NaN, as pow(1, NaN) is 1. A signalling one is invalid. */
static uint64_t with_payload(format f, uint64_t nan, uint64_t y)
{
    uint64_t quiet = nan | f.least_normal / 2;
    if (quiet != nan)
        raise_flag(FE_INVALID);
    return quiet != nan || size_of(f, y) > f.infinity ? quiet : y;
}

static bool is_exact(sbi_libm_kind kind, sb_type type, uint64_t a, uint64_t b, uint64_t y)
{
    if (kind == SBI_PLAIN || kind == SBI_LOGARITHM)
        return false;
    sbi_guard guard;
    sbi_guard_enter(&guard, sbi_one_lane_variant());
    bool exact = sbi_libm_is_exact(kind, type, a, b, y);
    sbi_guard_leave(&guard);
    return exact;
}

static int flag_for(sbi_libm_kind kind, sb_type type, uint64_t a, uint64_t b, uint64_t y)
{
    format f = format_of(type);
    uint64_t size = size_of(f, y);
    if (size > f.infinity)
        return FE_INVALID;
    if (kind == SBI_CHOICE || size_of(f, a) == f.infinity || size_of(f, b) == f.infinity)
        return 0;
    if (size == f.infinity) {
        bool up_to_one = a <= f.one || (a & f.sign);
        bool pole = size_of(f, a) == 0 || (kind == SBI_LOGARITHM && up_to_one);
        return pole ? FE_DIVBYZERO : FE_OVERFLOW;
    }
    if (size >= f.least_normal || size_of(f, a) == 0 || size_of(f, b) == 0)
        return 0;
    return (size == 0 ? kind == SBI_LOGARITHM : is_exact(kind, type, a, b, y)) ? 0 : FE_UNDERFLOW;
}

uint64_t sbi_libm_report(sbi_libm_kind kind, sb_type type, uint64_t a, uint64_t b, uint64_t y)
{
    format f = format_of(type);
    uint64_t nan = nan_among(f, 2, (const uint64_t[]){a, b});
    if (nan != 0)
        return with_payload(f, nan, y);
    int flag = flag_for(kind, type, a, b, y);
    if (flag == 0)
        return y;
    /* C leaves errno open on underflow. Like glibc, we set it only if nothing is left. */
    if (flag != FE_UNDERFLOW || size_of(f, y) == 0)
        errno = flag == FE_INVALID ? EDOM : ERANGE;
    raise_flag(flag);
    return y;
}

void sbi_complex_report(sbi_libm_kind kind, sb_type type, size_t count, const uint64_t *arguments,
                        uint64_t y[2])
{
    format f = format_of(type);
    uint64_t nan = nan_among(f, count, arguments);
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite = finite && size_of(f, arguments[i]) < f.infinity;
    bool at_zero = size_of(f, arguments[0] | arguments[1]) == 0;
    uint64_t size = size_of(f, size_of(f, y[0]) > size_of(f, y[1]) ? y[0] : y[1]);

    if (nan != 0) {
        y[0] = with_payload(f, nan, y[0]);
        y[1] = with_payload(f, nan, y[1]);
    } else if (size > f.infinity) {
        raise_flag(FE_INVALID);
    } else if (finite && size == f.infinity) {
        raise_flag(kind == SBI_LOGARITHM || at_zero ? FE_DIVBYZERO : FE_OVERFLOW);
    } else if (finite && !at_zero && size < f.least_normal) {
        if (size != 0 || kind != SBI_LOGARITHM)
            raise_flag(FE_UNDERFLOW);
    }
}
