/* Visiting every target that this CPU has. */
#ifndef TESTS_TARGETS_H
#define TESTS_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

/* for (size_t t = 0; use_target(t); t++) runs its body on each target, scalar first. Past the last
 * one, this returns false with the best target in use. */
bool use_target(size_t index);

#endif
