/* libmvec's functions. The vector ABI's names read _ZGV, a letter for the instruction set, N and
 * the number of lanes, and a v for each vector argument.
 *
 * The letter says only how arguments are passed. Every name runs the same kernel, a register at a
 * time, and a register that is not ordinary goes lane by lane through libm's function. */
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "src/dropin/libm/loops.h"

#define VECTOR(T, lanes) __typeof__(T __attribute__((vector_size((lanes) * sizeof(T)))))

#ifdef __x86_64__
enum { REGISTER_LANES = 4 };
#define ABI_b
#define ABI_c __attribute__((target("avx")))
#define ABI_d __attribute__((target("avx2")))
#define ABI_e __attribute__((target("avx512f")))
#define EACH_ABI(X, c_name, name, arity)                                                           \
    X(b, 2, c_name, name##_f64, double, arity)                                                     \
    X(b, 4, c_name##f, name##_f32, float, arity) X(c, 4, c_name, name##_f64, double, arity)        \
        X(c, 8, c_name##f, name##_f32, float, arity) X(d, 4, c_name, name##_f64, double, arity)    \
            X(d, 8, c_name##f, name##_f32, float, arity)                                           \
                X(e, 8, c_name, name##_f64, double, arity)                                         \
                    X(e, 16, c_name##f, name##_f32, float, arity)
#else
enum { REGISTER_LANES = 2 };
#define ABI_n __attribute__((aarch64_vector_pcs))
#define EACH_ABI(X, c_name, name, arity)                                                           \
    X(n, 2, c_name, name##_f64, double, arity)                                                     \
    X(n, 4, c_name##f, name##_f32, float, arity) X(n, 2, c_name##f, name##_f32, float, arity)
#endif

#ifdef SBI_HAS_REGISTER_UNIT
#define BY_REGISTER(name, ...) (sbi_registers_run && sbi_register_##name(__VA_ARGS__))
#else
#define BY_REGISTER(name, ...) false
#endif

/* Lane by lane, out of line so that the usual path keeps nothing in registers. */
#define AT_1(i) a[i]
#define AT_2(i) a[i], b[i]
#define LANE_BY_LANE(c_name, name, T, arity)                                                       \
    SBI_NOINLINE static void each_##name(size_t n, const T *a, const T *b, T *y)                   \
    {                                                                                              \
        (void)b;                                                                                   \
        for (size_t i = 0; i < n; i++)                                                             \
            y[i] = c_name(AT_##arity(i));                                                          \
    }

#define SYMBOL_1(abi, lanes, c_name) _ZGV##abi##N##lanes##v_##c_name
#define SYMBOL_2(abi, lanes, c_name) _ZGV##abi##N##lanes##vv_##c_name
#define EXPORT(abi, lanes, c_name, name, T, arity)                                                 \
    SBI_EXPORT ABI_##abi VECTOR(T, lanes)                                                          \
        SYMBOL_##arity(abi, lanes, c_name)(PARAMETERS_##arity(VECTOR(T, lanes)))                   \
    {                                                                                              \
        enum { STEP = lanes < REGISTER_LANES ? lanes : REGISTER_LANES };                           \
        VECTOR(T, lanes) result;                                                                   \
        T *first = (T *)&a, *last = (T *)&LAST_##arity, *y = (T *)&result;                         \
        for (size_t i = 0; i < lanes; i += STEP)                                                   \
            if (!BY_REGISTER(name, first + i, last + i, y + i, lanes < REGISTER_LANES))            \
                each_##name(STEP, first + i, last + i, y + i);                                     \
        return result;                                                                             \
    }
#define EXPORT_ALL(c_name, name, arity, kind, vector, ...)                                         \
    SBI_IF_##vector(LANE_BY_LANE(c_name, name##_f64, double, arity) LANE_BY_LANE(                  \
        c_name##f, name##_f32, float, arity) EACH_ABI(EXPORT, c_name, name, arity))
SBI_LIBM_FUNCTIONS(EXPORT_ALL)

#ifdef __x86_64__

/* sincos takes two vectors of addresses. Each comes in as many registers as it fills, and those of
 * AVX hold only 16 bytes of integers. */
#define REGISTERS_1(P, name) P name##0
#define REGISTERS_2(P, name) REGISTERS_1(P, name), P name##1
#define REGISTERS_4(P, name) REGISTERS_2(P, name), P name##2, P name##3
#define SINCOS(abi, lanes, f, T, count)                                                            \
    SBI_EXPORT ABI_##abi void _ZGV##abi##N##lanes##vvv_sincos##f(                                  \
        VECTOR(T, lanes) x, REGISTERS_##count(VECTOR(uint64_t, lanes / count), sine),              \
        REGISTERS_##count(VECTOR(uint64_t, lanes / count), cosine))                                \
    {                                                                                              \
        VECTOR(uint64_t, lanes / count)                                                            \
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
SINCOS(b, 2, , double, 1)
SINCOS(c, 4, , double, 2)
SINCOS(d, 4, , double, 1)
SINCOS(e, 8, , double, 1)
SINCOS(b, 4, f, float, 2)
SINCOS(c, 8, f, float, 4)
SINCOS(d, 8, f, float, 2)
SINCOS(e, 16, f, float, 2)

#endif
