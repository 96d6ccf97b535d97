/* Kernels for `samebits sweep --lib`, one for each kind of signature, and two that misbehave. */
#include <stddef.h>
#include <stdlib.h>

void negate_f64(size_t n, const double *x, double *y)
{
    for (size_t i = 0; i < n; i++) {
        y[i] = -x[i];
    }
}

void strided(int n, const float *x, int incx, float *y, int incy)
{
    for (ptrdiff_t i = 0; i < n; i++) {
        y[i * incy] = -x[i * incx];
    }
}

void length_last(const float *x, float *y, int n)
{
    strided(n, x, 1, y, 1);
}

void length_by_address(float *y, const float *x, const int *n)
{
    strided(*n, x, 1, y, 1);
}

void length_in_bytes(size_t bytes, const float *x, float *y, const void *parameters)
{
    strided(parameters == NULL ? (int)(bytes / sizeof *x) : 0, x, 1, y, 1);
}

void in_place(float *xy, size_t n)
{
    strided((int)n, xy, 1, xy, 1);
}

void larger(size_t n, const float *a, const float *b, float *y)
{
    for (size_t i = 0; i < n; i++) {
        y[i] = a[i] > b[i] ? a[i] : b[i];
    }
}

void widen(size_t n, const float *x, double *y)
{
    for (size_t i = 0; i < n; i++) {
        y[i] = x[i];
    }
}

float negate_one(float x)
{
    return -x;
}

void overruns(size_t n, const float *x, float *y)
{
    strided((int)(n + (n == 5)), x, 1, y, 1);
}

void aborts(size_t n, const float *x, float *y)
{
    if (n == 5) {
        abort();
    }
    strided((int)n, x, 1, y, 1);
}
