/* The sweep harness on one value: it catches a sigmoid with a separate scalar tail, and passes
 * ours.
 *
 *     cc catch_the_tail.c tail_sigmoid.c $(pkg-config --cflags --libs samebits-sweep) -lm
 */
#include "tail_sigmoid.h"

#include <samebits.h>
#include <samebits/sweep.h>

#include <stdio.h>

static sb_sweep_verdict sweep(const char *title, void (*sigmoid)(size_t, const float *, float *))
{
    const float value = 0.06770703196525574F;
    sb_sweep_options options = {.struct_size = sizeof options, .value_count = 1, .values = &value};
    sb_sweep_report *report = sb_sweep_f32(sigmoid, &options);
    sb_sweep_verdict verdict = report->verdict;
    printf("== %s\n%s\n", title, report->text);
    sb_sweep_free(report);
    return verdict;
}

int main(void)
{
    sb_sweep_verdict theirs = sweep("with a scalar tail", tail_sigmoid);
    sb_sweep_verdict ours = sweep("sb_sigmoid_f32", sb_sigmoid_f32);
    return theirs == SB_SWEEP_DIFFERENT && ours == SB_SWEEP_SAME ? 0 : 1;
}
