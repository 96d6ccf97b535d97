/* Independent items of work, shared among threads that each need a block of scratch. */
#ifndef SBI_ROWS_WORKERS_H
#define SBI_ROWS_WORKERS_H

#include "samebits/core.h"
#include "src/base/compiler.h"

typedef struct {
    size_t items;
    size_t threads;       /* at most */
    size_t scratch_bytes; /* for each thread: a multiple of 64, and aligned so */
    void (*run)(const void *context, size_t item, void *scratch);
    const void *context;
} sbi_work;

/* Runs every item inside a guard, or none if there is no memory for even one thread. */
SBI_EXTERN sb_status sbi_run_work(const char *caller, const sbi_work *work);

/* A block for free(), aligned to 64 bytes, or null. Keeps errno. */
SBI_EXTERN void *sbi_scratch_block(size_t count, size_t bytes);

static inline size_t sbi_whole_lines(size_t bytes)
{
    return (bytes + 63) & ~(size_t)63;
}

#endif
