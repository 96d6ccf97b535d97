/* gcc calls the vector ABI's sincos, whose arguments no other caller here passes. */
#include <stdio.h>

#pragma omp declare simd notinbranch
void sincos(double x, double *sine, double *cosine);
#pragma omp declare simd notinbranch
void sincosf(float x, float *sine, float *cosine);

enum { N = 1003 };
double x[N], s[N], c[N], *to_s[N], *to_c[N];
float xf[N], sf[N], cf[N], *to_sf[N], *to_cf[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        xf[i] = (float)(x[i] = i * 0.37);
        to_s[i] = &s[N - 1 - i], to_c[i] = &c[i], to_sf[i] = &sf[i], to_cf[i] = &cf[N - 1 - i];
    }
    __asm__ volatile("" : : : "memory");
#pragma omp simd
    for (int i = 0; i < N; i++)
        sincos(x[i], to_s[i], to_c[i]);
#pragma omp simd
    for (int i = 0; i < N; i++)
        sincosf(xf[i], to_sf[i], to_cf[i]);
    for (int i = 0; i < N; i++)
        printf("%a %a %a %a\n", s[i], c[i], sf[i], cf[i]);
    return 0;
}
