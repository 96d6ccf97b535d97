#include "bench.h"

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
