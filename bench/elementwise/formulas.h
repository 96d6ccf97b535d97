// The usual formula for each function that the peers lack, over functions that they have.
// V is a scalar or a compiler vector, and T its element. Pieces come in the order of workload.c.
// The functions are static, since each instruction set compiles its own copy.
#ifndef BENCH_FORMULAS_H
#define BENCH_FORMULAS_H

#include "calls.h"

#include <cstring>

// y = f(x, x2), a vector at a time.
template <class T, class V, class F>
static void map(void *context, F f)
{
    const arrays data = static_cast<const call *>(context)->data;
    for (size_t at = 0; at < data.n * sizeof(T); at += sizeof(V)) {
        V x;
        V x2;
        std::memcpy(&x, static_cast<const char *>(data.x) + at, sizeof x);
        std::memcpy(&x2, static_cast<const char *>(data.x2) + at, sizeof x2);
        V y = f(x, x2);
        std::memcpy(static_cast<char *>(data.y) + at, &y, sizeof y);
    }
}

// Defines the loop `name` over up to three pieces. F::get(context) gives something callable on V.
#define FORMULA(name, expression)                                                                  \
    template <class T, class V, class F, class G = F, class H = F>                                 \
    static void name(void *context)                                                                \
    {                                                                                              \
        [[maybe_unused]] auto f = F::get(context);                                                 \
        [[maybe_unused]] auto g = G::get(context);                                                 \
        [[maybe_unused]] auto h = H::get(context);                                                 \
        map<T, V>(context, [=](V x, [[maybe_unused]] V x2) -> V { return expression; });           \
    }
FORMULA(rsqrt_formula, T(1) / f(x))
FORMULA(sigmoid_formula, T(1) / (T(1) + f(-x)))
FORMULA(silu_formula, x / (T(1) + f(-x)))
FORMULA(gelu_formula, T(0.5) * x * (T(1) + f(x * T(0.7071067811865476))))
FORMULA(gelu_tanh_formula,
        T(0.5) * x * (T(1) + f(T(0.7978845608028654) * (x + T(0.044715) * x * x * x))))
FORMULA(logit_formula, f(x / (T(1) - x)))
FORMULA(softplus_formula, g(f(x)))
FORMULA(logsigmoid_formula, -g(f(-x)))
FORMULA(mish_formula, h(g(f(x))) * x)
FORMULA(logaddexp_formula, (x > x2 ? x : x2) + g(f(x > x2 ? x2 - x : x - x2)))
#undef FORMULA

struct named_loop {
    const char *name;
    call_loop loop;
};

template <size_t COUNT>
static call_loop find_named(const named_loop (&loops)[COUNT], const char *name)
{
    for (const named_loop &entry : loops)
        if (std::strcmp(entry.name, name) == 0)
            return entry.loop;
    return nullptr;
}

// A piece that was found in a shared library.
template <class Function, int INDEX>
struct linked_piece {
    static Function *get(void *context)
    {
        return reinterpret_cast<Function *>(static_cast<const call *>(context)->pieces[INDEX]);
    }
};

template <class T, class V>
static call_loop linked_loop(const sb_kernel *kernel)
{
    using first = linked_piece<V(V), 0>;
    using second = linked_piece<V(V), 1>;
    using third = linked_piece<V(V), 2>;
    const named_loop formulas[] = {
        {"rsqrt", rsqrt_formula<T, V, first>},
        {"sigmoid", sigmoid_formula<T, V, first>},
        {"silu", silu_formula<T, V, first>},
        {"gelu", gelu_formula<T, V, first>},
        {"gelu_tanh", gelu_tanh_formula<T, V, first>},
        {"logit", logit_formula<T, V, first>},
        {"softplus", softplus_formula<T, V, first, second>},
        {"logsigmoid", logsigmoid_formula<T, V, first, second>},
        {"mish", mish_formula<T, V, first, second, third>},
        {"logaddexp", logaddexp_formula<T, V, first, second>},
    };
    if (call_loop loop = find_named(formulas, kernel->function))
        return loop;
    if (kernel->arity == 2)
        return [](void *context) { map<T, V>(context, linked_piece<V(V, V), 0>::get(context)); };
    return [](void *context) {
        map<T, V>(context, [f = first::get(context)](V x, V) { return f(x); });
    };
}

#endif
