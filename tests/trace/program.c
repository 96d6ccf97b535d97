/* Does each of the things that its arguments name. Its data start from the variable START. */
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

double cblas_ddot(int n, const double *x, int x_step, const double *y, int y_step);

static double start = 0.5, y[10000];

static void *waves(void *pause)
{
    usleep((useconds_t)(size_t)pause);
    double total = 0;
    for (int i = 0; i < 10000; i++)
        total += log(1 + exp(sin(start + i))); /* the waves */
    printf("%a\n", total);
    return NULL;
}

static void *cosines(void *pause)
{
    usleep((useconds_t)(size_t)pause);
    for (int i = 0; i < 100; i++)
        y[i] = cos(exp(start / (i + 1)));
    return NULL;
}

static void feedback(void)
{
    double x = start;
    for (int i = 0; i < 10000; i++)
        x = exp(sin(37 * x) / 4); /* the feedback */
    printf("%a\n", x);
}

static void dots(void)
{
    for (int i = 0; i < 9; i++)
        y[i + 1] = start + cblas_ddot(i + 1, y, 1, y, 1) / 8; /* the dots */
}

/* SLOW says which of the two is the later to make a call. */
static void together(int in_processes)
{
    void *(*const work[])(void *) = {cosines, waves};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++) {
        void *pause = (void *)(size_t)(*getenv("SLOW") == "01"[i] ? 50000 : 0);
        if (!in_processes)
            pthread_create(&threads[i], NULL, work[i], pause);
        else if (fork() == 0)
            _exit(work[i](pause) != NULL);
    }
    for (size_t i = 0; i < 2; i++)
        (void)(in_processes ? wait(NULL) : pthread_join(threads[i], NULL));
}

static void faults(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    errno = 77;
    y[0] = exp(start - start);
    printf("%d %d ", errno, fetestexcept(FE_ALL_EXCEPT));
    y[0] = log(-start);
    printf("%d %d\n", errno == EDOM, fetestexcept(FE_ALL_EXCEPT) == FE_INVALID);
}

static void take_descriptors(void)
{
    int own = open("own.txt", O_WRONLY | O_CREAT, 0666);
    for (int file = own + 1; file < 300; file++)
        dup2(own, file);
}

int main(int count, char **words)
{
    start = getenv("START") != NULL ? strtod(getenv("START"), NULL) : start;
    for (char **word = words + 1; word < words + count; word++) {
        if (strcmp(*word, "waves") == 0)
            waves(NULL);
        else if (strcmp(*word, "cosines") == 0)
            cosines(NULL);
        else if (strcmp(*word, "feedback") == 0)
            feedback();
        else if (strcmp(*word, "dots") == 0)
            dots();
        else if (strcmp(*word, "threads") == 0 || strcmp(*word, "processes") == 0)
            together(**word == 'p');
        else if (strcmp(*word, "faults") == 0)
            faults();
        else if (strcmp(*word, "descriptors") == 0)
            take_descriptors();
        else
            raise(SIGKILL);
    }
    return 0;
}
