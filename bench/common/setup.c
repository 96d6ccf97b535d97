#include "bench.h"

#include <samebits.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

void *bench_alloc(size_t bytes, unsigned slot)
{
    static const size_t OFFSETS[] = {0, PAGE / 2, PAGE / 4, 3 * PAGE / 4};
    size_t total = (bytes / PAGE + 2) * PAGE;
    char *pages = aligned_alloc(PAGE, total);
    if (!pages) {
        fprintf(stderr, "bench: cannot allocate %zu bytes\n", total);
        exit(EXIT_FAILURE);
    }
    memset(pages, 0, total);
    return pages + OFFSETS[slot % 4];
}

void bench_free(void *memory)
{
    if (memory)
        free((char *)memory - (uintptr_t)memory % PAGE);
}

const char *bench_select_target(size_t index)
{
    const char *chosen = getenv("SAMEBITS_TARGET");
    if ((chosen && *chosen) || sb_target_count() == 1)
        return index == 0 ? sb_target() : NULL;

    const char *name = sb_target_at(index + 1);
    return name && sb_set_target(name) == SB_OK ? name : NULL;
}

bool bench_on_best_target(void)
{
    return strcmp(sb_target(), sb_target_at(sb_target_count() - 1)) == 0;
}

bool bench_wanted(int argc, char **argv, const char *name)
{
    bool filtered = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], name) == 0)
            return true;
        filtered |= argv[i][0] != '-';
    }
    return !filtered;
}
