/* Every operation gives the bits of the scalar target and one thread, on each target with several.
 * A plain program, so that it also runs under ThreadSanitizer and emulators. */
#include "targets.h"
#include "tools/common/inputs.h"

#include <samebits.h>

#include <stdio.h>

enum { ELEMENTS = 132000, MANY_LINES = 4000, SHORT_LINES = ELEMENTS / 5 };

static double x[ELEMENTS + 1];
static uint64_t expected[ELEMENTS];
static uint64_t got[ELEMENTS];

static bool is_the_same(sb_reduction operation, sb_type type, size_t lines)
{
    sb_reduce_args args = {
        .struct_size = sizeof args,
        .operation = operation,
        .type = type,
        .result_type = type,
        .outer = 1,
        .n = ELEMENTS / lines,
        .inner = lines,
        .x = x,
        .x_strides = {0, (ptrdiff_t)lines, 1},
        .y = x + 1,
        .y_strides = {0, (ptrdiff_t)lines, 1},
        .result = memset(expected, 0, sizeof expected),
        .result_strides = {0, (ptrdiff_t)lines, 1},
    };
    if (!use_target(0) || sb_set_threads(1) != SB_OK || sb_reduce(&args) != SB_OK ||
        sb_set_threads(3) != SB_OK)
        return false;
    for (size_t t = sb_target_count() > 1; use_target(t); t++) {
        args.result = memset(got, 0, sizeof got);
        if (sb_reduce(&args) != SB_OK || memcmp(got, expected, sizeof got) != 0) {
            printf("operation %d of %zu columns of %s differs on %s\n", operation, lines,
                   sb_type_name(type), sb_target());
            return false;
        }
    }
    return true;
}

int main(void)
{
    rng r = {31};
    bool same = true;
    for (int operation = SB_SUM; operation <= SB_CUMSUM; operation++) {
        sb_type type = operation % 2 == 0 ? SB_F32 : SB_F64;
        input_fill(&r, type, INPUT_UNIT, ELEMENTS + 1, x);
        /* A NaN has its tile surveyed, or among many sends its line to the long accumulator. */
        if (operation == SB_MEAN || operation == SB_STD || operation == SB_CUMSUM)
            element_store(sb_type_size(type), x, ELEMENTS - 1, element_format_of(type).nan);
        same &= is_the_same((sb_reduction)operation, type, operation % 3 == 0 ? 1 : 5);
        same &= is_the_same((sb_reduction)operation, type, MANY_LINES);
        if (operation == SB_SUM)
            same &= is_the_same(SB_SUM, type, SHORT_LINES);
    }
    return same ? 0 : 1;
}
