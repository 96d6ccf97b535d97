/* The recipes of docs/random.md, one element at a time, over Random123 and MPFR. It shares no code
 * with the library. */
#ifndef TESTS_RANDOM_MODEL_H
#define TESTS_RANDOM_MODEL_H

#include "draws.h"

sb_stream model_from_seed(uint64_t seed, const char *name);
sb_stream model_child(sb_stream parent, const char *name);
sb_stream model_child_at(sb_stream parent, uint64_t number);
uint32_t model_check_word(sb_stream stream, uint64_t position);

/* The bits of element i. */
uint64_t model_element(const draw *d, sb_stream stream, uint64_t i);

/* The 48-bit number that decides trial i of BERNOULLI or DROPOUT. */
uint64_t model_trial(draw_kind kind, sb_stream stream, uint64_t i);

void model_permutation(size_t n, sb_stream stream, uint64_t offset, int64_t *y);

#endif
