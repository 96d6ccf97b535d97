/* The f64 functions. Correctly rounded: X(name). Fast: X(name, error bound in ULP). */
#ifndef SBI_KERNELS_F64_FUNCTIONS_H
#define SBI_KERNELS_F64_FUNCTIONS_H

#define SBI_F64_FUNCTIONS(X) X(sqrt) X(rsqrt) X(exp) X(expm1) X(log) X(log1p) X(sigmoid) X(tanh)
#define SBI_F64_FAST_FUNCTIONS(X) X(exp, 2.0) X(log, 2.0) X(sigmoid, 3.5) X(tanh, 3.5)

#endif
