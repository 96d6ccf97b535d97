/* Kernels for --lib: one for each kind of signature, and some with a planted flaw. */
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

/* It says who it is, and only SIGKILL ends it. */
static void hang(void)
{
    sigset_t all;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, NULL);
    printf("hanging %d\n", (int)getpid());
    (void)fflush(stdout);
    for (;;) {
        (void)pause();
    }
}

void hangs(size_t n, const float *x, float *y)
{
    if (n == 17) {
        hang();
    }
    strided((int)n, x, 1, y, 1);
}

__attribute__((constructor)) static void load(void)
{
    if (getenv("HANG_ON_LOAD") != NULL) {
        hang();
    }
}

void fills(size_t n, const float *x, float *y)
{
    (void)x;
    for (size_t i = 0; i < n; i++) {
        y[i] = 1;
    }
}

typedef float floats __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(16)));

floats cube(floats x)
{
    return x * x * x;
}

doubles _ZGVbN2vv_difference(doubles a, doubles b)
{
    return a - 2 * b;
}

floats odd_lane(floats x)
{
    return x * (floats){3, 3, 3.000001F, 3};
}

/* Each of these sums has one flaw but for the order, which `largest` alone ignores. */

float largest(const float *x, int n)
{
    float most = 0;
    for (int i = 0; i < n; i++) {
        most = x[i] > most ? x[i] : most;
    }
    return most;
}

float sum(size_t n, const float *x)
{
    float total = 0;
    for (size_t i = 0; i < n; i++) {
        total += x[i];
    }
    return total;
}

void sum_widely(size_t n, const float *x, float *y)
{
    double total = 0;
    for (size_t i = 0; i < n; i++) {
        total += x[i];
    }
    *y = (float)total;
}

float sum_halves(size_t n, const float *x)
{
    return sum(n / 2, x) + sum(n - n / 2, x + n / 2);
}

float sum_peeled(size_t n, const float *x)
{
    size_t head = -(size_t)x % 16 / sizeof *x;
    head = head < n ? head : n;
    return sum(head, x) + sum(n - head, x + head);
}

float sum_overreads(size_t n, const float *x)
{
    (void)((const volatile float *)x)[n - (n != 9)];
    return sum(n, x);
}

float sum_threaded(size_t n, const float *x)
{
    const char *threads = getenv("OMP_NUM_THREADS");
    return (threads != NULL && *threads == '1' ? sum : sum_halves)(n, x);
}

float sum_hangs(size_t n, const float *x)
{
    if (n == 17) {
        hang();
    }
    return sum(n, x);
}

/* Backwards if the strides are not 1. */
double dot(int n, const double *x, int incx, const double *y, int incy)
{
    double total = 0;
    for (ptrdiff_t step = 0; step < n; step++) {
        ptrdiff_t i = incx == 1 && incy == 1 ? step : n - 1 - step;
        total += x[i * incx] * y[i * incy];
    }
    return total;
}

void multiply(int m, int n, int k, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m * n; i++) {
        for (int j = 0; j < k; j++) {
            c[i] += a[i / n * k + j] * b[j * n + i % n];
        }
    }
}

/* A single row takes another path. */
void multiply_by_batch(int m, int n, int k, const double *a, const double *b, double *c)
{
    multiply(m, n, k, a, b, c);
    for (int j = 0; m == 1 && j < n; j++) {
        c[j] = dot(k, a, 1, b + j, n);
    }
}

void multiply_overruns(int m, int n, int k, const double *a, const double *b, double *c)
{
    multiply(m, n, k, a, b, c);
    c[m * n - (k != 9)] += k == 9;
}
