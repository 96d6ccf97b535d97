#include "bench.h"

#include <samebits.h>

#include <stdlib.h>
#include <string.h>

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
