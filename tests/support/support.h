/* Everything that the Criterion tests share: include this alone. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "fp_modes.h"
#include "guarded.h"
#include "oracle.h"
#include "targets.h"
#include "tools/common/inputs.h"

#include <criterion/criterion.h>
#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>

/* These end the test unless the bits agree, and print the context (as printf would), the target,
 * the position and both values in hex. They are cheap when they pass, unlike cr_assert, which
 * sends the runner a message each time: use them in inner loops. */
void assert_bits(sb_type type, uint64_t got, uint64_t expected, const char *context, ...)
    __attribute__((format(printf, 4, 5)));
void assert_same_bits(sb_type type, size_t n, const void *got, const void *expected,
                      const char *context, ...) __attribute__((format(printf, 5, 6)));

/* On each target and in each caller mode: fills `output` with a marker, runs call(context), and
 * asserts that its n elements equal `expected` and that the caller's state is as it was. */
void assert_same_in_every_mode(const char *what, void (*call)(void *context), void *context,
                               sb_type type, size_t n, void *output, const void *expected);

/* These end the test unless the call failed with this status, or with SB_ERROR_ARGUMENT, and its
 * message holds these words. */
void assert_fails_with(sb_status got, sb_status expected, const char *words);
void assert_refused(sb_status got, const char *words);

uint32_t f32_bits(float value);
uint64_t f64_bits(double value);
float f32_from_bits(uint32_t bits);
double f64_from_bits(uint64_t bits);

#endif
