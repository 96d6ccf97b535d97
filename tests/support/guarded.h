/* Memory between two pages that fault on any access. */
#ifndef TESTS_GUARDED_H
#define TESTS_GUARDED_H

#include <stddef.h>

typedef struct guarded {
    unsigned char *begin; /* begin[-1] faults */
    unsigned char *end;   /* end[0] faults */
} guarded;

/* At least `bytes` of zeroed memory. Aborts if there is none. */
guarded guarded_new(size_t bytes);
void guarded_free(guarded memory);

/* Where an array of `bytes` starts if it touches the lower guard, or the upper one. */
typedef enum guarded_side { GUARDED_START, GUARDED_END, GUARDED_SIDES } guarded_side;
void *guarded_at(guarded memory, guarded_side side, size_t bytes);

#endif
