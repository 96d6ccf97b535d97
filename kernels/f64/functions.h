/* The f64 functions. Correctly rounded: X(name). Fast: X(name, error bound in ULP). */
#ifndef SBI_F64_FUNCTIONS_H
#define SBI_F64_FUNCTIONS_H

#define SBI_F64_FUNCTIONS(X)
#define SBI_F64_FAST_FUNCTIONS(X)

#endif
