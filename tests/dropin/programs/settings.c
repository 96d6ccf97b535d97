/* A program that uses both libsamebits and BLAS. */
#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>

void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int,
                 double, double *, int);

enum { N = 400 };
static double a[N * N], c[N * N];

static void multiply(void)
{
    cblas_dgemm(101, 111, 111, N, N, N, 1, a, N, a, N, 0, c, N);
}

static void count(void *context, size_t tasks, sb_task *task, void *job)
{
    (void)task;
    (void)job;
    *(size_t *)context = tasks;
}

int main(void)
{
    multiply();
    char line[200];
    FILE *status = fopen("/proc/self/status", "r");
    while (status != NULL && fgets(line, sizeof line, status) != NULL)
        if (strncmp(line, "Threads:", 8) == 0)
            printf("%ld", strtol(line + 8, NULL, 10));

    size_t tasks = 0;
    if (sb_set_executor(7, count, &tasks) != SB_OK)
        return 1;
    multiply();
    printf(" %zu\n", tasks);
    return 0;
}
