/* libmvec's functions. The vector ABI's names read _ZGV, a letter for the instruction set, N and
 * the number of lanes, and a v for each vector argument.
 *
 * The letter says only how arguments are passed. Every name runs the same kernel, a register at a
 * time, and a register that is not ordinary goes lane by lane through libm's function.
 *
 * This file is built once for each letter, with its flags. A function's own target attribute would
 * not do: clang passes vectors by the flags of the whole file. */
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "src/dropin/libm/loops.h"

/* X(letter, lanes, lanes in a step, ...) */
/* clang-format off */
#if defined(SBI_ABI_b)
#define FOR_DOUBLES(X, ...) X(b, 2, 2, __VA_ARGS__)
#define FOR_FLOATS(X, ...)  X(b, 4, 4, __VA_ARGS__)
#elif defined(SBI_ABI_c)
#define FOR_DOUBLES(X, ...) X(c, 4, 4, __VA_ARGS__)
#define FOR_FLOATS(X, ...)  X(c, 8, 8, __VA_ARGS__)
#elif defined(SBI_ABI_d)
#define FOR_DOUBLES(X, ...) X(d, 4, 4, __VA_ARGS__)
#define FOR_FLOATS(X, ...)  X(d, 8, 8, __VA_ARGS__)
#elif defined(SBI_ABI_e)
#define FOR_DOUBLES(X, ...) X(e, 8, 4, __VA_ARGS__)
#define FOR_FLOATS(X, ...)  X(e, 16, 8, __VA_ARGS__)
#else
#define FOR_DOUBLES(X, ...) X(n, 2, 2, __VA_ARGS__)
#define FOR_FLOATS(X, ...)  X(n, 2, 2, __VA_ARGS__) X(n, 4, 2, __VA_ARGS__)
#endif
/* clang-format on */

#ifdef SBI_ABI_n
#define CONVENTION __attribute__((aarch64_vector_pcs))
#else
#define CONVENTION
#endif

#ifdef SBI_HAS_REGISTER_UNIT
#define IF_REGISTERS SBI_IF_YES
#else
#define IF_REGISTERS SBI_IF_NO
#endif

#define SYMBOL_1(abi, lanes, c_name) _ZGV##abi##N##lanes##v_##c_name
#define SYMBOL_2(abi, lanes, c_name) _ZGV##abi##N##lanes##vv_##c_name
#define EXPORT(abi, lanes, step, c_name, name, T, arity)                                           \
    SBI_NOINLINE CONVENTION static VECTOR(T, lanes)                                                \
        name##_by_lanes_##abi##lanes(VECTOR(T, lanes) a, VECTOR(T, lanes) b)                       \
    {                                                                                              \
        sbi_each_##name(lanes, &a, &b, &a);                                                        \
        return a;                                                                                  \
    }                                                                                              \
    SBI_EXPORT CONVENTION VECTOR(T, lanes)                                                         \
        SYMBOL_##arity(abi, lanes, c_name)(PARAMETERS_##arity(VECTOR(T, lanes)))                   \
    {                                                                                              \
        IF_REGISTERS(if (SBI_LIKELY(sbi_registers_run)) {                                          \
            union {                                                                                \
                VECTOR(T, lanes) whole;                                                            \
                VECTOR(T, step) part[lanes / step];                                                \
            } x[] = {{a}, {LAST_##arity}}, y;                                                      \
            UNROLL(4)                                                                              \
            for (size_t i = 0; i < lanes / step; i++)                                              \
                y.part[i] =                                                                        \
                    REGISTER_CALL(name, step)(ARGUMENTS_##arity(x[0].part[i], x[1].part[i]));      \
            return y.whole;                                                                        \
        })                                                                                         \
        return name##_by_lanes_##abi##lanes(a, LAST_##arity);                                      \
    }
#define EXPORT_ALL(c_name, name, arity, kind, vector, ...)                                         \
    SBI_IF_##vector(FOR_DOUBLES(EXPORT, c_name, name##_f64, double, arity)                         \
                        FOR_FLOATS(EXPORT, c_name##f, name##_f32, float, arity))
SBI_LIBM_FUNCTIONS(EXPORT_ALL)

#ifdef __x86_64__

/* sincos takes two vectors of addresses. Each comes in as many registers as it fills, and those of
 * AVX hold only 16 bytes of integers. */
#define REGISTERS_1(P, name) P name##0
#define REGISTERS_2(P, name) REGISTERS_1(P, name), P name##1
#define REGISTERS_4(P, name) REGISTERS_2(P, name), P name##2, P name##3
DEFINE_VECTOR(uint64_t, 2);
DEFINE_VECTOR(uint64_t, 4);
DEFINE_VECTOR(uint64_t, 8);
#define SINCOS(abi, lanes, f, T, count, each)                                                      \
    SBI_EXPORT CONVENTION void _ZGV##abi##N##lanes##vvv_sincos##f(                                 \
        VECTOR(T, lanes) x, REGISTERS_##count(VECTOR(uint64_t, each), sine),                       \
        REGISTERS_##count(VECTOR(uint64_t, each), cosine))                                         \
    {                                                                                              \
        VECTOR(uint64_t, each)                                                                     \
        registers[] = {REGISTERS_##count(, sine), REGISTERS_##count(, cosine)};                    \
        T *to[2][lanes];                                                                           \
        memcpy(to, registers, sizeof to);                                                          \
        VECTOR(T, lanes) sines = SYMBOL_1(abi, lanes, sin##f)(x);                                  \
        VECTOR(T, lanes) cosines = SYMBOL_1(abi, lanes, cos##f)(x);                                \
        for (size_t i = 0; i < lanes; i++) {                                                       \
            *to[0][i] = sines[i];                                                                  \
            *to[1][i] = cosines[i];                                                                \
        }                                                                                          \
    }
#if defined(SBI_ABI_b)
SINCOS(b, 2, , double, 1, 2)
SINCOS(b, 4, f, float, 2, 2)
#elif defined(SBI_ABI_c)
SINCOS(c, 4, , double, 2, 2)
SINCOS(c, 8, f, float, 4, 2)
#elif defined(SBI_ABI_d)
SINCOS(d, 4, , double, 1, 4)
SINCOS(d, 8, f, float, 2, 4)
#else
SINCOS(e, 8, , double, 1, 8)
SINCOS(e, 16, f, float, 2, 8)
#endif

#endif
