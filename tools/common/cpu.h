/* What Linux says of the CPU, for reports. Each function returns the text that it has written. */
#ifndef SAMEBITS_COMMON_CPU_H
#define SAMEBITS_COMMON_CPU_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The first CPU's value for a key, or "". */
static inline char *cpu_entry(const char *key, char *text, size_t size)
{
    char line[4096];
    FILE *file = fopen("/proc/cpuinfo", "re");
    *text = '\0';
    while (file != NULL && *text == '\0' && fgets(line, sizeof line, file) != NULL &&
           *line != '\n') {
        const char *value = strstr(line, "\t: ");
        if (value != NULL && strncmp(line, key, strlen(key)) == 0 && line[strlen(key)] == '\t')
            (void)snprintf(text, size, "%.*s", (int)strcspn(value + 3, "\n"), value + 3);
    }
    if (file != NULL)
        (void)fclose(file);
    return text;
}

/* Arm's kernels give numbers in place of a name. */
static inline char *cpu_name(char *text, size_t size)
{
    char maker[16], part[16];
    if (*cpu_entry("model name", text, size) == '\0')
        (void)snprintf(text, size, "implementer %s, part %s",
                       cpu_entry("CPU implementer", maker, sizeof maker),
                       cpu_entry("CPU part", part, sizeof part));
    return text;
}

/* Those by which math libraries choose their code. */
static inline char *cpu_features(char *text, size_t size)
{
    static const char *const WANTED[] = {" avx ",         " fma ",      " avx2 ",  " avx512f ",
                                         " avx512_bf16 ", " amx_tile ", " asimd ", " bf16 ",
                                         " sve ",         " sve2 ",     " sme "};
    char all[4096] = " ";
    if (*cpu_entry("flags", all + 1, sizeof all - 2) == '\0')
        (void)cpu_entry("Features", all + 1, sizeof all - 2);
    all[strlen(all)] = ' ';
    size_t used = 0;
    *text = '\0';
    for (size_t i = 0; i < sizeof WANTED / sizeof *WANTED && used < size; i++)
        if (strstr(all, WANTED[i]) != NULL)
            used +=
                (size_t)snprintf(text + used, size - used, "%.*s",
                                 (int)strlen(WANTED[i]) - 1 - (used == 0), WANTED[i] + (used == 0));
    return text;
}

#endif
