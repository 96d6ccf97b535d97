// The vector peers' loops. Compiled once for each instruction set, which VECTOR_LOOP names.
#include "formulas.h"

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

static_assert(HWY_TARGET == SBI_HIGHWAY_TARGET, "Highway chose another target");

HWY_BEFORE_NAMESPACE();
namespace
{
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct peers {
    using D = hn::ScalableTag<T>;
    using V = decltype(hn::Zero(D()).raw);

// A piece that inlines into its loop, as it does for Highway's users.
#define INLINE_PIECE(piece, ...)                                                                   \
    struct piece {                                                                                 \
        static piece get(void *)                                                                   \
        {                                                                                          \
            return {};                                                                             \
        }                                                                                          \
        HWY_INLINE V operator()(V raw) const                                                       \
        {                                                                                          \
            const hn::Vec<D> x{raw};                                                               \
            return hn::__VA_ARGS__.raw;                                                            \
        }                                                                                          \
    }
    INLINE_PIECE(acos, Acos(D(), x));
    INLINE_PIECE(acosh, Acosh(D(), x));
    INLINE_PIECE(asin, Asin(D(), x));
    INLINE_PIECE(asinh, Asinh(D(), x));
    INLINE_PIECE(atan, Atan(D(), x));
    INLINE_PIECE(atanh, Atanh(D(), x));
    INLINE_PIECE(cos, Cos(D(), x));
    INLINE_PIECE(exp, Exp(D(), x));
    INLINE_PIECE(expm1, Expm1(D(), x));
    INLINE_PIECE(log, Log(D(), x));
    INLINE_PIECE(log10, Log10(D(), x));
    INLINE_PIECE(log1p, Log1p(D(), x));
    INLINE_PIECE(log2, Log2(D(), x));
    INLINE_PIECE(sin, Sin(D(), x));
    INLINE_PIECE(sinh, Sinh(D(), x));
    INLINE_PIECE(sqrt, Sqrt(x));
    INLINE_PIECE(tanh, Tanh(D(), x));
#undef INLINE_PIECE

    template <class Piece>
    static void alone(void *context)
    {
        map<T, V>(context, [](V x, V) { return Piece()(x); });
    }

    static call_loop highway(const char *name)
    {
        const named_loop loops[] = {
            {"acos", alone<acos>},
            {"acosh", alone<acosh>},
            {"asin", alone<asin>},
            {"asinh", alone<asinh>},
            {"atan", alone<atan>},
            {"atanh", alone<atanh>},
            {"cos", alone<cos>},
            {"exp", alone<exp>},
            {"expm1", alone<expm1>},
            {"log", alone<log>},
            {"log10", alone<log10>},
            {"log1p", alone<log1p>},
            {"log2", alone<log2>},
            {"sin", alone<sin>},
            {"sinh", alone<sinh>},
            {"tanh", alone<tanh>},
            {"sigmoid", sigmoid_formula<T, V, exp>},
            {"silu", silu_formula<T, V, exp>},
            {"gelu_tanh", gelu_tanh_formula<T, V, tanh>},
            {"logit", logit_formula<T, V, log>},
            {"softplus", softplus_formula<T, V, exp, log1p>},
            {"logsigmoid", logsigmoid_formula<T, V, exp, log1p>},
            {"mish", mish_formula<T, V, exp, log1p, tanh>},
            {"logaddexp", logaddexp_formula<T, V, exp, log1p>},
        };
        return find_named(loops, name);
    }

    static call_loop find(contestant who, const sb_kernel *kernel)
    {
        if (who == HIGHWAY)
            return highway(kernel->function);
        if (who != HARDWARE)
            return linked_loop<T, V>(kernel);
        if (std::strcmp(kernel->function, "rsqrt") == 0)
            return rsqrt_formula<T, V, sqrt>;
        return std::strcmp(kernel->function, "sqrt") == 0 ? alone<sqrt> : nullptr;
    }
};
} // namespace
HWY_AFTER_NAMESPACE();

call_loop VECTOR_LOOP(contestant who, const sb_kernel *kernel)
{
    return kernel->input_type == SB_F32 ? peers<float>::find(who, kernel)
                                        : peers<double>::find(who, kernel);
}
