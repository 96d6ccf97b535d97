/* Loops that a compiler sends to libmvec, with data that it cannot work out beforehand. */
#include <stdio.h>

#pragma omp declare simd notinbranch
double exp(double x);
#pragma omp declare simd notinbranch
float powf(float x, float y);

enum { N = 1003 };
double x[N];
float y[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        y[i] = (float)(x[i] = i * 0.037);
    __asm__ volatile("" : : : "memory");
#pragma omp simd
    for (int i = 0; i < N; i++) {
        x[i] = exp(x[i]);
        y[i] = powf(y[i], y[i] / 8);
    }
    for (int i = 0; i < N; i++)
        printf("%a %a\n", x[i], y[i]);
    return 0;
}
