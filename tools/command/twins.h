/* The loops over libm that `samebits bench` compares with. */
#ifndef SAMEBITS_COMMAND_TWINS_H
#define SAMEBITS_COMMAND_TWINS_H

#include <samebits/core.h>

typedef void twin_loop(size_t n, const void *a, const void *b, void *y);

/* For a kernel's `function`, in SB_F32 or SB_F64. Null if there is none. */
twin_loop *find_twin(const char *function, sb_type type);

#endif
