/* The loops of libm.h. Built once for each letter of the vector ABI, with its flags. */
#include "libm.h"

#define LOOP(letter, lanes, T, V, convention)                                                      \
    void libm_loop_##letter##lanes##T(void *f, int arity, size_t n, const void *a, const void *b,  \
                                      void *y)                                                     \
    {                                                                                              \
        typedef convention V unary(V);                                                             \
        typedef convention V binary(V, V);                                                         \
        for (size_t at = 0; at < n * sizeof(T); at += sizeof(V)) {                                 \
            V x;                                                                                   \
            V second;                                                                              \
            memcpy(&x, (const char *)a + at, sizeof x);                                            \
            memcpy(&second, (const char *)b + at, sizeof x);                                       \
            x = arity == 1 ? ((unary *)f)(x) : ((binary *)f)(x, second);                           \
            memcpy((char *)y + at, &x, sizeof x);                                                  \
        }                                                                                          \
    }

#ifdef SBI_ABI_n
#define CONVENTION __attribute__((aarch64_vector_pcs))
#else
#define CONVENTION
#endif
#define VECTOR(T, lanes) __typeof__(T __attribute__((vector_size((lanes) * sizeof(T)))))
#define VECTOR_LOOP(letter, lanes, T) LOOP(letter, lanes, T, VECTOR(T, lanes), CONVENTION)
LIBM_ABI(VECTOR_LOOP)

#if defined(SBI_ABI_b) || defined(SBI_ABI_n)
LOOP(s, 1, double, double, )
LOOP(s, 1, float, float, )
#endif
