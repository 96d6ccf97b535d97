/* What Linux says of this process, and of the machine that it runs on. */
#define _GNU_SOURCE
#include "watch.h"

#include "common/cpu.h"

#include <gnu/libc-version.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static size_t read_start(const char *path, char *text, size_t size)
{
    FILE *file = fopen(path, "re");
    size_t length = file != NULL ? fread(text, 1, size - 1, file) : 0;
    text[length] = '\0';
    if (file != NULL)
        (void)fclose(file);
    return length;
}

/* Writes the tick at which a task began and, to break ties, its number. Returns its parent. */
static long write_birth(char *text, size_t size, long task)
{
    enum { PARENT = 4, START = 22 };
    char path[64], status[1024];
    (void)snprintf(path, sizeof path, "/proc/%ld/task/%ld/stat", task, task);
    (void)read_start(path, status, sizeof status);
    unsigned long long fields[START + 1] = {0};
    const char *at = strrchr(status, ')'); /* the end of the second field */
    for (int i = 3; i <= START && at != NULL && (at = strchr(at + 1, ' ')) != NULL; i++)
        fields[i] = strtoull(at, NULL, 10);
    (void)snprintf(text, size, "%09llx%06lx", fields[START], task);
    return (long)fields[PARENT];
}

void trace_thread_birth(char *text, size_t size)
{
    (void)write_birth(text, size, syscall(SYS_gettid));
}

void trace_process_birth(char *text, size_t size)
{
    char births[48][32];
    size_t count = 0;
    for (long task = getpid(); task > 1 && count < sizeof births / sizeof *births; count++)
        task = write_birth(births[count], sizeof *births, task);
    *text = '\0';
    while (count-- > 0)
        (void)snprintf(text + strlen(text), size - strlen(text), "/%s", births[count]);
}

long trace_rank(void)
{
    static const char *const NAMES[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        const char *rank = getenv(NAMES[i]);
        if (rank != NULL && *rank >= '0' && *rank <= '9')
            return strtol(rank, NULL, 10);
    }
    return -1;
}

/* Only those that steer a math library, since others may hold secrets. */
static void describe_variables(void)
{
    static const char *const STARTS[] = {
        "OMP_",  "KMP_",           "GOMP_",           "MKL_",        "OPENBLAS_",
        "BLIS_", "ATEN_",          "DNNL_",           "ONEDNN_",     "NPY_",
        "GOTO",  "GLIBC_TUNABLES", "PYTHONHASHSEED=", "WORLD_SIZE=", "SAMEBITS_T"};
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals == NULL || strncmp(*entry, "SAMEBITS_TRACE", 14) == 0)
            continue;
        char name[64];
        (void)snprintf(name, sizeof name, "%.*s", (int)(equals - *entry), *entry);
        for (size_t i = 0; i < sizeof STARTS / sizeof *STARTS; i++)
            if (strncmp(*entry, STARTS[i], strlen(STARTS[i])) == 0)
                samebits_trace_fact(name, equals + 1);
    }
}

void trace_describe_machine(void)
{
    char text[512];
    size_t length = read_start("/proc/self/cmdline", text, sizeof text);
    for (size_t i = 0; i + 1 < length; i++)
        text[i] = text[i] == '\0' ? ' ' : text[i];
    samebits_trace_fact("command", text);

    struct utsname system;
    if (uname(&system) == 0)
        samebits_trace_fact("architecture", system.machine);
    samebits_trace_fact("CPU", cpu_name(text, sizeof text));
    samebits_trace_fact("CPU features", cpu_features(text, sizeof text));
    cpu_set_t usable;
    if (sched_getaffinity(0, sizeof usable, &usable) == 0) {
        (void)snprintf(text, sizeof text, "%d", CPU_COUNT(&usable));
        samebits_trace_fact("CPUs", text);
    }
    samebits_trace_fact("glibc", gnu_get_libc_version());
    const char *preloaded = getenv("LD_PRELOAD");
    bool has_dropins = preloaded != NULL && (strstr(preloaded, "libsamebits-libm") != NULL ||
                                             strstr(preloaded, "libsamebits-blas") != NULL);
    samebits_trace_fact("samebits run", has_dropins ? "on" : "off");
    describe_variables();
}
