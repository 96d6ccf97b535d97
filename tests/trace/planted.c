/* A libm and a BLAS that are one ULP off in one result each. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

static double off(double y, const char *variable, long *calls)
{
    const char *at = getenv(variable);
    return at != NULL && ++*calls == strtol(at, NULL, 10) ? nextafter(y, INFINITY) : y;
}

double exp(double x)
{
    static _Thread_local long calls;
    return off(((double (*)(double))dlsym(RTLD_NEXT, "exp"))(x), "WRONG_EXP", &calls);
}

double cblas_ddot(int n, const double *x, int x_step, const double *y, int y_step)
{
    static long calls;
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i * x_step] * y[i * y_step];
    return off(sum, "WRONG_DOT", &calls);
}
