/* Runs code that may crash or hang in a child process, for the harness and for the command. */
#ifndef SAMEBITS_SWEEP_ISOLATE_H
#define SAMEBITS_SWEEP_ISOLATE_H

#include <samebits/sweep.h>

#include <stdbool.h>

enum { ISOLATE_SECONDS = 10 }; /* for one call, unless the user says otherwise */

/* Zeroed memory that children share with this process, or null. */
void *sbi_shared_open(size_t bytes);
void sbi_shared_close(void *memory, size_t bytes);

/* Lies in shared memory. */
typedef struct watch {
    volatile uint64_t calls; /* the child counts each call that it starts */
    volatile bool idle;      /* while it is set, the child may take any time */
    bool returned;
    int signal;     /* that ended the child, or 0 */
    char cause[96]; /* "crashed (Aborted)" */
} watch;

/* Gives SB_SWEEP_SAME if work() returned. Otherwise gives SB_SWEEP_CRASHED, SB_SWEEP_NOT_RUN or,
 * once w->calls has stood still for so many seconds, SB_SWEEP_HUNG. The child is gone by then, and
 * on Linux it also dies with this process. */
sb_sweep_verdict sbi_isolate(watch *w, double seconds, void (*work)(void *context), void *context);

#endif
