/* NumPy's formulas for complex numbers, with nothing fused, on the functions of our libm. They are
 * what its scalars compute on x86-64. complex.c includes this for each type: R is the real one, and
 * F(name) adds its suffix. */

typedef R complex F(number);
#define Z F(number)

SBI_INLINE Z F(parts)(R re, R im)
{
    return __builtin_complex(re, im);
}

SBI_INLINE Z F(product)(Z a, Z b)
{
    return F(parts)(RE(a) * RE(b) - IM(a) * IM(b), RE(a) * IM(b) + IM(a) * RE(b));
}

/* Smith's method. */
SBI_INLINE Z F(quotient)(Z a, Z b)
{
    if (RE(b) == 0 && IM(b) == 0)
        return F(parts)(RE(a) / F(fabs)(RE(b)), IM(a) / F(fabs)(IM(b)));
    if (isgreaterequal(F(fabs)(RE(b)), F(fabs)(IM(b)))) {
        R ratio = IM(b) / RE(b), scale = 1 / (RE(b) + IM(b) * ratio);
        return F(parts)((RE(a) + IM(a) * ratio) * scale, (IM(a) - RE(a) * ratio) * scale);
    }
    R ratio = RE(b) / IM(b), scale = 1 / (IM(b) + RE(b) * ratio);
    return F(parts)((RE(a) * ratio + IM(a)) * scale, (IM(a) * ratio - RE(a)) * scale);
}

SBI_INLINE Z F(inverse)(Z a)
{
    if (RE(a) == 0 && IM(a) == 0)
        return F(quotient)(1, a);
    bool by_re = islessequal(F(fabs)(IM(a)), F(fabs)(RE(a)));
    R ratio = by_re ? IM(a) / RE(a) : RE(a) / IM(a);
    R size = by_re ? RE(a) + IM(a) * ratio : RE(a) * ratio + IM(a);
    return by_re ? F(parts)(1 / size, -ratio / size) : F(parts)(ratio / size, -1 / size);
}

/* A small whole power is a chain of products. */
static Z F(raised)(Z a, Z b)
{
    if (RE(b) == 0 && IM(b) == 0)
        return 1;
    if (RE(a) == 0 && IM(a) == 0) {
        if (isgreater(RE(b), 0))
            return 0;
        (void)feraiseexcept(FE_INVALID);
        return F(parts)(NAN, NAN);
    }
    if (IM(b) != 0 || !isless(F(fabs)(RE(b)), 100) || RE(b) != (R)(int)RE(b))
        return F(cpow)(a, b);
    int n = (int)RE(b);
    if (n >= 1 && n <= 3)
        return n == 1 ? a : n == 2 ? F(product)(a, a) : F(product)(a, F(product)(a, a));
    Z y = 1;
    for (int left = abs(n); left > 0; left /= 2) {
        y = left % 2 == 1 ? F(product)(y, a) : y;
        a = left > 1 ? F(product)(a, a) : a;
    }
    return n < 0 ? F(quotient)(1, y) : y;
}

static Z F(direction)(Z a)
{
    R size = F(hypot)(RE(a), IM(a));
    if (isnan(size) || (isinf(RE(a)) && isinf(IM(a))))
        return F(parts)(NAN, NAN);
    if (isinf(size))
        return isinf(RE(a)) ? F(parts)(F(copysign)(1, RE(a)), 0)
                            : F(parts)(0, F(copysign)(1, IM(a)));
    return size == 0 ? 0 : F(parts)(RE(a) / size, IM(a) / size);
}

static Z F(exp_minus_1)(Z a)
{
    R half = F(sin)(IM(a) / 2);
    return F(parts)(F(expm1)(RE(a)) * F(cos)(IM(a)) - 2 * half * half,
                    F(exp)(RE(a)) * F(sin)(IM(a)));
}

SBI_INLINE Z F(scaled)(Z a, double factor)
{
    return F(parts)(RE(a) * (R)factor, IM(a) * (R)factor);
}

#define DEFINE_LOOP(name, arity, Y, formula)                                                       \
    static void F(name##_loop)(const replacement *r, char **operands, const npy_intp *sizes,       \
                               const npy_intp *steps)                                              \
    {                                                                                              \
        const char *first = operands[0], *last = operands[arity - 1];                              \
        char *y = operands[arity];                                                                 \
        const npy_intp step[] = {steps[0], steps[arity - 1], steps[arity]};                        \
        (void)r;                                                                                   \
        for (npy_intp n = sizes[0]; n > 0; n--, first += step[0], last += step[1], y += step[2]) { \
            Z a = *(const Z *)first, b = *(const Z *)last;                                         \
            (void)b;                                                                               \
            *(Y *)y = formula;                                                                     \
        }                                                                                          \
    }
COMPLEX_UFUNCS(DEFINE_LOOP)

#undef DEFINE_LOOP
#undef Z
