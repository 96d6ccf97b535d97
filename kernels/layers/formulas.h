/* The formulas of parameters.h along dense arrays. y may be any of the inputs. */
#ifndef SBI_KERNELS_LAYERS_FORMULAS_H
#define SBI_KERNELS_LAYERS_FORMULAS_H

#include "kernels/layers/parameters.h"
#include "src/base/lanes/real.h"

/* An input that a formula lacks is not read, once the compiler has seen that. */
#define FORMULA_CASE(name, expression)                                                             \
    case SBI_##name:                                                                               \
        FOR_EACH_SPAN(s, n, {                                                                      \
            vreal a = load_span((const real *)first, s, (real)1);                                  \
            vreal b = load_span((const real *)second, s, (real)1);                                 \
            vreal c = load_span((const real *)third, s, (real)1);                                  \
            (void)b, (void)c;                                                                      \
            store_span((real *)y, s, one_nan(expression));                                         \
        });                                                                                        \
        break;

static void evaluate(const sbi_step *step, size_t n, void *y, const void *first, const void *second,
                     const void *third)
{
    const real p = (real)step->p, q = (real)step->q, r = (real)step->r;
    switch (step->formula) {
        SBI_FORMULAS(FORMULA_CASE)
    }
}

#endif
