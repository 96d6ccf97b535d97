#include "targets.h"

#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>

bool use_target(size_t index)
{
    const char *name = sb_target_at(index);
    if (sb_set_target(name) != SB_OK) {
        (void)fprintf(stderr, "use_target: %s\n", sb_last_error());
        abort();
    }
    return name != NULL;
}
