/* A sum that follows the number of threads, and a function that samebits lacks. With an argument,
 * it insists on three threads. */
#define _DEFAULT_SOURCE
#include <math.h>
#include <omp.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        omp_set_num_threads(3);
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 1; i < 100000; i++)
        sum += exp(1.0 / i);
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    printf("%a %g\n", sum, fmod(j0(sum), 1));
    fprintf(stderr, "%d threads\n", threads);
    return 0;
}
