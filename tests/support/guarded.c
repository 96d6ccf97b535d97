#include "guarded.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

guarded guarded_new(size_t bytes)
{
    size_t page = page_size();
    size_t usable = (bytes / page + 1) * page;
    unsigned char *base =
        mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED || mprotect(base + page, usable, PROT_READ | PROT_WRITE) != 0) {
        perror("guarded_new");
        abort();
    }
    return (guarded){base + page, base + page + usable};
}

void guarded_free(guarded memory)
{
    munmap(memory.begin - page_size(), (size_t)(memory.end - memory.begin) + 2 * page_size());
}

void *guarded_at(guarded memory, guarded_side side, size_t bytes)
{
    return side == GUARDED_START ? memory.begin : memory.end - bytes;
}
