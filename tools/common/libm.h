/* Calls the functions of any libm or libmvec, for the drop-in's tests and its benchmark. */
#ifndef SAMEBITS_COMMON_LIBM_H
#define SAMEBITS_COMMON_LIBM_H

#include "../../src/dropin/libm/functions.h"

#include <dlfcn.h>
#include <samebits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct libm_function {
    const char *name; /* C's, in double */
    const char *ours;
    int arity;
    bool in_libmvec;
} libm_function;

#define ROW(c_name, name, arity, kind, vector, ...)                                                \
    {#c_name, #name, arity, SBI_IF_##vector(!) false},
static const libm_function LIBM_FUNCTIONS[] = {SBI_LIBM_KERNELS(ROW)};
#undef ROW
enum { LIBM_FUNCTION_COUNT = sizeof LIBM_FUNCTIONS / sizeof *LIBM_FUNCTIONS };

/* y = f(a) or f(a, b), for n elements, a multiple of the lanes. */
typedef void libm_loop(void *f, int arity, size_t n, const void *a, const void *b, void *y);

/* A way to pass arguments: one number, or one of the vector ABI's. */
typedef struct libm_abi {
    char letter[2]; /* empty for one number */
    int lanes;
    sb_type type;
    libm_loop *loop;
} libm_abi;

/* clang-format off */
#define LIBM_ABI_b(X) X(b, 2, double) X(b, 4, float)
#define LIBM_ABI_c(X) X(c, 4, double) X(c, 8, float)
#define LIBM_ABI_d(X) X(d, 4, double) X(d, 8, float)
#define LIBM_ABI_e(X) X(e, 8, double) X(e, 16, float)
#define LIBM_ABI_n(X) X(n, 2, double) X(n, 4, float) X(n, 2, float)
#ifdef __x86_64__
#define VECTOR_ABIS(X) LIBM_ABI_b(X) LIBM_ABI_c(X) LIBM_ABI_d(X) LIBM_ABI_e(X)
#else
#define VECTOR_ABIS LIBM_ABI_n
#endif
/* clang-format on */

/* In libm_loops.c. */
#define DECLARE_LOOP(letter, lanes, T) libm_loop libm_loop_##letter##lanes##T;
VECTOR_ABIS(DECLARE_LOOP)
libm_loop libm_loop_s1double, libm_loop_s1float;

#define ROW(letter, lanes, T)                                                                      \
    {#letter, lanes, sizeof(T) == 8 ? SB_F64 : SB_F32, libm_loop_##letter##lanes##T},
/* The two scalar ones come first, and then each type in turn. */
static const libm_abi LIBM_ABIS[] = {
    {"", 1, SB_F64, libm_loop_s1double}, {"", 1, SB_F32, libm_loop_s1float}, VECTOR_ABIS(ROW)};
enum { LIBM_ABI_COUNT = sizeof LIBM_ABIS / sizeof *LIBM_ABIS };
#undef ROW
#undef DECLARE_LOOP
#undef VECTOR_ABIS

static inline bool libm_abi_runs(const libm_abi *abi)
{
#ifdef __x86_64__
    return (*abi->letter != 'c' || __builtin_cpu_supports("avx")) &&
           (*abi->letter != 'd' || __builtin_cpu_supports("avx2")) &&
           (*abi->letter != 'e' || __builtin_cpu_supports("avx512f"));
#else
    return abi != NULL;
#endif
}

/* The next call reuses it. */
static inline const char *libm_symbol(const libm_function *f, const libm_abi *abi)
{
    static char symbol[48];
    int length = *abi->letter == 0 ? 0
                                   : snprintf(symbol, sizeof symbol, "_ZGV%cN%d%.*s_", *abi->letter,
                                              abi->lanes, f->arity, "vv");
    (void)snprintf(symbol + length, sizeof symbol - (size_t)length, "%s%s", f->name,
                   abi->type == SB_F32 ? "f" : "");
    return symbol;
}

/* The array function with the same results. */
static inline const sb_kernel *libm_kernel(const libm_function *f, sb_type type)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%s_%s", f->ours, sb_type_name(type));
    return sb_find_kernel(name);
}

#endif
