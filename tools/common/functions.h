/* The domain and the laws of each element-wise function, from kernels/functions.h. */
#ifndef SAMEBITS_COMMON_FUNCTIONS_H
#define SAMEBITS_COMMON_FUNCTIONS_H

#include "../../kernels/functions.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Laws of the true function f, in its first argument x. */
enum {
    ODD = 1 << 0,
    EVEN = 1 << 1,
    RISING = 1 << 2,     /* never falls */
    FALLING = 1 << 3,    /* never rises */
    SYMMETRIC = 1 << 4,  /* f(x, y) = f(y, x) */
    PERIODIC = 1 << 5,   /* f(x + 2 pi) = f(x) */
    WITHIN_ONE = 1 << 6, /* |f(x)| <= 1 */
    GATED = 1 << 7,      /* f(x) = x g(x), where g goes from 0 to 1 and stays between them */
    HALF_GATE = 1 << 8,  /* for a tiny x, x/2 < f(x) < x/2 + x^2 */
    POLES = 1 << 9,      /* there is one at each negative integer */
    EXACT = 1 << 10,     /* f(x, y) is x or y */
    /* Of the kernels and their proofs rather than f. */
    TWO_TRIES = 1 << 11, /* NAME_f32 has a quicker vector stage before the usual one */
    SLOW = 1 << 12       /* MPFR judges every f64 result, so there are fewer */
};

typedef struct function_facts {
    const char *name;
    double low; /* the domain's ends */
    double high;
    unsigned laws;
    bool has_draft;
} function_facts;

/* By sb_kernel.function; null for any other name. */
static inline const function_facts *facts_of(const char *function)
{
    enum { DRAFT_NO, DRAFT_YES };
#define INF INFINITY
#define ROW(f, arity, halves, f64, fast_f32, fast_f64, draft, low, high, laws)                     \
    {#f, low, high, laws, DRAFT_##draft},
    static const function_facts rows[] = {{"convert", -INF, INF, ODD | RISING, false},
                                          SBI_FUNCTIONS(ROW)};
#undef ROW
#undef INF
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (strcmp(rows[i].name, function) == 0)
            return &rows[i];
    return NULL;
}

#endif
