/* The sweep harness: checks that an element-wise kernel gives each element the bits that it has
 * alone, at every length and in every layout. It is the library `samebits-sweep`, for test suites.
 *
 *     sb_sweep_report *report = sb_sweep_f32(my_sigmoid, NULL);
 *     if (report->verdict != SB_SWEEP_SAME)
 *         fputs(report->text, stderr);
 *     sb_sweep_free(report);
 *
 * Structs that you fill begin with their own size, so that later releases can extend them. Zero is
 * every other member's default: `sb_sweep_options options = {.struct_size = sizeof options};`.
 */
#ifndef SAMEBITS_SWEEP_H
#define SAMEBITS_SWEEP_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SB_SWEEP_MAX_LENGTH = 65536, SB_SWEEP_MAX_VALUES = 1048576 };

/* What a call varies. Each is a bit, so that a set of them is a mask. */
typedef enum sb_sweep_check {
    SB_SWEEP_ALONE = 1,       /* length 1, against the same call on the first target */
    SB_SWEEP_LENGTH = 2,      /* length and position, in arrays aligned to 64 bytes */
    SB_SWEEP_OFFSET = 4,      /* each array's alignment */
    SB_SWEEP_STRIDE = 8,      /* positive, negative and zero strides; needs a strided function */
    SB_SWEEP_IN_PLACE = 16,   /* the output is an input; needs equal element sizes */
    SB_SWEEP_CHUNKS = 32,     /* one array cut into several calls at random */
    SB_SWEEP_NEIGHBOURS = 64, /* NaN, infinite, huge and subnormal values in the other lanes */
    SB_SWEEP_PAGE_EDGE = 128  /* arrays that touch an unreadable page; needs `isolate` */
} sb_sweep_check;

/* "alone", "length", "offset", "stride", "in-place", "chunks", "neighbours" or "page-edge".
 * Null for any other value. */
SB_API const char *sb_sweep_check_name(sb_sweep_check check);

typedef struct sb_sweep_options {
    size_t struct_size;
    size_t max_length; /* every length from 1 to this is run; default 1024 */

    /* Lengths up to this get every check, and longer ones SB_SWEEP_LENGTH and one other in turn.
     * Default: max_length. */
    size_t full_length;

    /* Inputs, in the subject's input type, to use in place of the seeded ones. */
    size_t value_count;
    const void *values;
    const void *second_values; /* as many, for a subject with two inputs */

    uint64_t seed;
    unsigned skip; /* checks to leave out; SB_SWEEP_ALONE and SB_SWEEP_LENGTH always run */
    int any_nan;   /* if set, two NaNs agree whatever their signs and payloads */

    /* If set, the subject runs in a forked child, so a crash or a hang becomes a verdict. On Linux
     * the child never outlives the caller. */
    int isolate;

    /* Called now and then with the share done, from 0 to 1; in the child, if there is one. */
    void (*progress)(void *context, double done);
    void *progress_context;

    /* With `isolate`, the seconds that one call may take; default 10, and INFINITY for no limit. */
    double timeout;
} sb_sweep_options;

/* Any kernel, behind adapters. b is null when there is one input. */
typedef struct sb_sweep_subject {
    size_t struct_size;
    const char *name; /* for the report's text */
    sb_type input_type;
    sb_type output_type;
    int arity;        /* 1 or 2 inputs */
    int every_target; /* if set, repeat on each samebits target, then restore the current one */
    void (*contiguous)(void *context, size_t n, const void *a, const void *b, void *y);

    /* Optional. Strides are as in sb_apply2(). */
    void (*strided)(void *context, size_t n, const void *a, ptrdiff_t a_stride, const void *b,
                    ptrdiff_t b_stride, void *y, ptrdiff_t y_stride);
    void *context;
} sb_sweep_subject;

typedef enum sb_sweep_verdict {
    SB_SWEEP_SAME = 0,
    SB_SWEEP_DIFFERENT = 1,   /* an element's bits changed */
    SB_SWEEP_STRAY_WRITE = 2, /* an input, or memory around the output, was written */
    SB_SWEEP_UNWRITTEN = 3,   /* a call of length 1 left its output, or part of it, as it was */
    SB_SWEEP_CRASHED = 4,     /* the child died or exited */
    SB_SWEEP_NOT_RUN = 5,     /* bad arguments, or no memory or process to be had */
    SB_SWEEP_HUNG = 6         /* a call did not return within `timeout` */
} sb_sweep_verdict;

/* The harness stops at the first failure. Later releases may add members at the end. */
typedef struct sb_sweep_report {
    sb_sweep_verdict verdict;
    const char *text; /* the whole report for people, in lines */

    /* What ran. */
    unsigned checks;
    uint64_t calls;
    uint64_t elements;

    /* After a failure: its cause, and the simplest call found that shows it. target is null without
     * every_target. */
    sb_sweep_check check;
    const char *target;
    size_t length;

    /* With SB_SWEEP_DIFFERENT: the element, as bit patterns, and the map that text ends with. */
    size_t position;
    uint64_t input[2];
    uint64_t expected;
    uint64_t got;
    const char *map;

    /* The check that first met the failure, which need not be its cause. */
    sb_sweep_check found_by;

    /* Null, or why SB_SWEEP_SAME shows little, such as that all inputs gave one result. */
    const char *warning;
} sb_sweep_report;

/* Each of these returns a report, never null, for sb_sweep_free(). Null options are the defaults.
 */
SB_API sb_sweep_report *sb_sweep_f32(void (*function)(size_t n, const float *x, float *y),
                                     const sb_sweep_options *options);
SB_API sb_sweep_report *sb_sweep_f64(void (*function)(size_t n, const double *x, double *y),
                                     const sb_sweep_options *options);
SB_API sb_sweep_report *sb_sweep_run(const sb_sweep_subject *subject,
                                     const sb_sweep_options *options);

/* One of the library's own kernels, contiguous and strided, on every target. */
SB_API sb_sweep_report *sb_sweep_kernel(const sb_kernel *kernel, const sb_sweep_options *options);

/* Null is fine. */
SB_API void sb_sweep_free(sb_sweep_report *report);

#ifdef __cplusplus
}
#endif

#endif
