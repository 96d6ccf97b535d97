/* One lane can send its whole vector down another path. So an enumerated function is run again on
 * each SIMD target, with a neighbour in every vector that forces such a path. */
#ifndef VERIFY_NEIGHBOURS_H
#define VERIFY_NEIGHBOURS_H

#include "plan.h"

enum { MAX_NEIGHBOURS = 4 };

typedef struct neighbour {
    const char *name;
    uint64_t bits;
    size_t chunk_step; /* 1 if every input is run beside it */
} neighbour;

/* Returns their count, or -1 if one that should exist was not found. They are:
 *
 *     "NaN"     which fails every test of a range
 *     "huge"    for a periodic function: a finite number that needs the long reduction
 *     "retry"   for one with TWO_TRIES: a number that only the first try leaves open
 *     "open"    for a correctly rounded one: an everyday number that must be refined
 *
 * In f32 without TWO_TRIES, the open one brings no new estimate: the other lanes have the same one
 * rounded by round_any instead of round_normal. That costly pass takes a sample of the chunks.
 * The SLOW functions have none in f32: they round every vector by round_any, and refine only their
 * few hardest inputs. */
int neighbours_find(const plan *p, neighbour found[MAX_NEIGHBOURS]);

/* A number of lanes that divides this target's vectors; 0 if they have only one. */
size_t neighbour_period_on(const char *target);

#endif
