/* The floating-point states that a caller may be in: each rounding direction, flush-to-zero,
 * denormals-are-zero, unmasked traps, raised flags, and all at once. */
#ifndef TESTS_FP_MODES_H
#define TESTS_FP_MODES_H

#include <stddef.h>

size_t fp_mode_count(void);
const char *fp_mode_name(size_t mode);

/* Runs call(context) in this mode, then goes back to the earlier one. Returns null, or what the
 * call changed of the control bits, the flags (x87 too) and errno. `call` should do no arithmetic
 * of its own and assert nothing: let it store results, and compare them afterwards. */
const char *fp_mode_run(size_t mode, void (*call)(void *context), void *context);

#endif
