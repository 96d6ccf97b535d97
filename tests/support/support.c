#include "support.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CONTEXT_BYTES = 512 };

static void fail(sb_type type, uint64_t got, uint64_t expected, const char *position,
                 const char *context, va_list arguments)
{
    char text[CONTEXT_BYTES];
    (void)vsnprintf(text, sizeof text, context, arguments);
    int digits = 2 * (int)sb_type_size(type);
    cr_assert_fail("%s, on %s%s: got 0x%0*" PRIx64 " (%a), expected 0x%0*" PRIx64 " (%a)", text,
                   sb_target(), position, digits, got, element_to_double(type, got), digits,
                   expected, element_to_double(type, expected));
}

void assert_fails_with(sb_status got, sb_status expected, const char *words)
{
    if (got != expected)
        cr_assert_fail("status %d where %d and \"%s\" were due", (int)got, (int)expected, words);
    if (strstr(sb_last_error(), words) == NULL)
        cr_assert_fail("\"%s\" lacks \"%s\"", sb_last_error(), words);
}

void assert_refused(sb_status got, const char *words)
{
    assert_fails_with(got, SB_ERROR_ARGUMENT, words);
}

void assert_bits(sb_type type, uint64_t got, uint64_t expected, const char *context, ...)
{
    if (got == expected)
        return;
    va_list arguments;
    va_start(arguments, context);
    fail(type, got, expected, "", context, arguments);
    va_end(arguments);
}

void assert_same_bits(sb_type type, size_t n, const void *got, const void *expected,
                      const char *context, ...)
{
    if (n == 0 || memcmp(got, expected, n * sb_type_size(type)) == 0)
        return;
    size_t size = sb_type_size(type);
    size_t i = 0;
    while (element_load(size, got, i) == element_load(size, expected, i))
        i++;
    char position[64];
    (void)snprintf(position, sizeof position, ", position %zu of %zu", i, n);
    va_list arguments;
    va_start(arguments, context);
    fail(type, element_load(size, got, i), element_load(size, expected, i), position, context,
         arguments);
    va_end(arguments);
}

void assert_same_in_every_mode(const char *what, void (*call)(void *context), void *context,
                               sb_type type, size_t n, void *output, const void *expected)
{
    for (size_t t = 0; use_target(t); t++) {
        for (size_t mode = 0; mode < fp_mode_count(); mode++) {
            memset(output, 0xa5, n * sb_type_size(type));
            const char *changed = fp_mode_run(mode, call, context);
            if (changed)
                cr_assert_fail("%s, on %s in mode \"%s\", changed %s", what, sb_target(),
                               fp_mode_name(mode), changed);
            assert_same_bits(type, n, output, expected, "%s in mode \"%s\"", what,
                             fp_mode_name(mode));
        }
    }
}

uint32_t f32_bits(float value)
{
    return (uint32_t)element_load(sizeof value, &value, 0);
}

uint64_t f64_bits(double value)
{
    return element_load(sizeof value, &value, 0);
}

float f32_from_bits(uint32_t bits)
{
    float value;
    element_store(sizeof value, &value, 0, bits);
    return value;
}

double f64_from_bits(uint64_t bits)
{
    return element_to_double(SB_F64, bits);
}
