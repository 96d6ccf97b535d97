/* The harness against kernels with one planted flaw each: the check meant for it must find it. */
#include <criterion/criterion.h>
#include <samebits.h>
#include <samebits/sweep.h>

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum flaw {
    NONE,
    TAIL,
    ONE_LENGTH,
    ONE_VALUE_IN_ONE_LANE,
    MISALIGNED,
    ALIASED,
    NAN_NEIGHBOUR,
    NEGATIVE_STRIDE,
    BROADCAST,
    BEST_TARGET,
    NAN_SIGN,
    WRITES_AFTER,
    WRITES_BEFORE,
    WRITES_GAP,
    WRITES_INPUT,
    WRITES_NOTHING,
    READS_AFTER,
    ABORTS,
    EXITS,
    HANGS,
    RARE_TAIL,
    HUGE_NEIGHBOUR,
    UNREPEATABLE,
    ABORTS_MISALIGNED
} flaw;

static bool is_wrong(flaw f, size_t n, size_t i, const float *x, ptrdiff_t stride, const float *y)
{
    switch (f) {
    case TAIL:
        return i < n / 4 * 4;
    case ONE_LENGTH:
        return n == 199 && i == 150;
    case ONE_VALUE_IN_ONE_LANE:
        return i == 29 && x[29 * stride] == 777;
    case MISALIGNED:
        return (uintptr_t)y % 64 == 12;
    case ALIASED:
        return x == y;
    case NAN_NEIGHBOUR:
        return i > 0 && isnan(x[(ptrdiff_t)(i - 1) * stride]);
    case NEGATIVE_STRIDE:
        return stride < 0;
    case BROADCAST:
        return stride == 0;
    case BEST_TARGET:
        return strcmp(sb_target(), "scalar") != 0;
    case RARE_TAIL: /* on so few inputs that any check may be the first to meet one */
        return i < n / 8 * 8 && x[(ptrdiff_t)i * stride] > 3 && x[(ptrdiff_t)i * stride] < 3.2F;
    case HUGE_NEIGHBOUR:
        return i > 0 && x[(ptrdiff_t)i * stride] == 3 && x[(ptrdiff_t)(i - 1) * stride] == 777;
    case UNREPEATABLE: {
        static unsigned calls;
        return n == 9 && i == 0 && calls++ % 3 == 0;
    }
    default:
        return false;
    }
}

static void misbehave(flaw f, size_t n, float *x, float *y, ptrdiff_t y_stride)
{
    if (f == WRITES_AFTER && n == 7) {
        y[7] = 0;
    } else if (f == WRITES_BEFORE && n == 7) {
        y[-2] = 0;
    } else if (f == WRITES_GAP && n > 1 && y_stride == 2) {
        y[1] = 0;
    } else if (f == WRITES_INPUT && n == 7) {
        x[3] = 12345;
    } else if (f == READS_AFTER && y_stride == 1) {
        (void)((volatile float *)x)[n];
    } else if ((f == ABORTS && n == 7) || (f == ABORTS_MISALIGNED && (uintptr_t)y % 64 == 12)) {
        abort();
    } else if (f == EXITS && n == 7) {
        _Exit(0);
    } else if (f == HANGS && n == 17) {
        (void)pause();
    }
}

/* y = x / 2 + b, or x / 2 with one input. */
static void strided(void *context, size_t n, const void *a, ptrdiff_t a_stride, const void *b,
                    ptrdiff_t b_stride, void *out, ptrdiff_t y_stride)
{
    flaw f = *(flaw *)context;
    const float *x = a;
    float *y = out;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)n && f != WRITES_NOTHING; i++) {
        float result = x[i * a_stride] / 2 + (b != NULL ? ((const float *)b)[i * b_stride] : 0);
        if (isnan(result)) {
            result = f == NAN_SIGN && i == 1 ? -NAN : NAN;
        }
        y[i * y_stride] = is_wrong(f, n, (size_t)i, x, a_stride, y) ? -result : result;
    }
    misbehave(f, n, (float *)a, y, y_stride);
}

static void contiguous(void *context, size_t n, const void *a, const void *b, void *y)
{
    strided(context, n, a, 1, b, 1, y, 1);
}

static sb_sweep_subject subject_with(flaw *f)
{
    return (sb_sweep_subject){.struct_size = sizeof(sb_sweep_subject),
                              .name = "half",
                              .input_type = SB_F32,
                              .output_type = SB_F32,
                              .arity = 1,
                              .contiguous = contiguous,
                              .strided = strided,
                              .context = f};
}

static const unsigned OPTIONAL = SB_SWEEP_OFFSET | SB_SWEEP_STRIDE | SB_SWEEP_IN_PLACE |
                                 SB_SWEEP_CHUNKS | SB_SWEEP_NEIGHBOURS | SB_SWEEP_PAGE_EDGE;

static sb_sweep_report *sweep(flaw f, sb_sweep_options options)
{
    sb_sweep_subject subject = subject_with(&f);
    options.struct_size = sizeof options;
    options.max_length = options.max_length == 0 ? 200 : options.max_length;
    return sb_sweep_run(&subject, &options);
}

static void expect(sb_sweep_report *report, sb_sweep_verdict verdict, const char *words)
{
    cr_expect_eq(report->verdict, verdict, "%s", report->text);
    cr_expect_not_null(strstr(report->text, words), "no '%s' in %s", words, report->text);
    sb_sweep_free(report);
}

Test(sweep, passes_a_sound_kernel_having_run_every_check)
{
    flaw f = NONE;
    sb_sweep_subject subject = subject_with(&f);
    sb_sweep_options options = {.struct_size = sizeof options, .max_length = 200, .isolate = 1};
    for (subject.arity = 1; subject.arity <= 2; subject.arity++) {
        sb_sweep_report *report = sb_sweep_run(&subject, &options);
        cr_expect_eq(report->checks, OPTIONAL | SB_SWEEP_ALONE | SB_SWEEP_LENGTH);
        cr_expect_geq(report->elements, 7 * 200 * 201 / 2);
        expect(report, SB_SWEEP_SAME, "half: same bits at lengths 1..200");
    }
}

Test(sweep, reports_a_tail_with_input_results_and_map)
{
    const float three = 3;
    sb_sweep_report *report =
        sweep(TAIL, (sb_sweep_options){.max_length = 6, .value_count = 1, .values = &three});
    cr_expect_eq(report->check, SB_SWEEP_LENGTH);
    cr_expect_eq(report->length, 4);
    cr_expect_eq(report->position, 0);
    cr_expect_eq(report->input[0], 0x40400000);
    cr_expect_eq(report->expected, 0x3fc00000);
    cr_expect_eq(report->got, 0xbfc00000);
    cr_expect_str_eq(report->map, "  length  position 0 onwards\n"
                                  "       1  .\n"
                                  "       2  ..\n"
                                  "       3  ...\n"
                                  "       4  XXXX\n"
                                  "       5  XXXX.\n"
                                  "       6  XXXX..\n");
    expect(report, SB_SWEEP_DIFFERENT, "0xbfc00000 (-1.5)");
}

Test(sweep, runs_every_length_even_past_full_length)
{
    sb_sweep_report *report = sweep(ONE_LENGTH, (sb_sweep_options){.full_length = 8});
    cr_expect_not_null(strchr(report->map, 'X'));
    expect(report, SB_SWEEP_DIFFERENT, "length 199, position 150");
}

Test(sweep, moves_every_value_through_the_positions)
{
    static float values[5000];
    values[4321] = 777;
    expect(sweep(ONE_VALUE_IN_ONE_LANE,
                 (sb_sweep_options){.value_count = 5000, .values = values, .skip = OPTIONAL}),
           SB_SWEEP_DIFFERENT, "position 29");
}

Test(sweep, finds_each_layout_flaw_by_its_own_check_only)
{
    static const struct {
        flaw flaw;
        sb_sweep_check check;
    } cases[] = {{MISALIGNED, SB_SWEEP_OFFSET},      {MISALIGNED, SB_SWEEP_CHUNKS},
                 {ALIASED, SB_SWEEP_IN_PLACE},       {NAN_NEIGHBOUR, SB_SWEEP_NEIGHBOURS},
                 {NEGATIVE_STRIDE, SB_SWEEP_STRIDE}, {BROADCAST, SB_SWEEP_STRIDE}};
    const float three = 3;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sb_sweep_options options = {
            .max_length = 600, .full_length = 1, .value_count = 1, .values = &three};
        options.skip = OPTIONAL;
        expect(sweep(cases[i].flaw, options), SB_SWEEP_SAME, "same bits");
        options.skip = OPTIONAL & ~(unsigned)cases[i].check;
        sb_sweep_report *report = sweep(cases[i].flaw, options);
        cr_expect_not_null(strchr(report->map, 'X'), "%s", report->text);
        expect(report, SB_SWEEP_DIFFERENT, sb_sweep_check_name(cases[i].check));
    }
}

Test(sweep, blames_the_length_for_a_tail_whichever_check_meets_it)
{
    unsigned finders = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        sb_sweep_report *report = sweep(RARE_TAIL, (sb_sweep_options){.seed = seed});
        cr_expect_eq(report->check, SB_SWEEP_LENGTH, "%s", report->text);
        cr_expect_not_null(strstr(report->map, "7  .......\n       8  XXXXXXXX\n"));
        finders |= report->found_by;
        expect(report, SB_SWEEP_DIFFERENT, "length 8, position 0");
    }
    cr_expect_geq(__builtin_popcount(finders), 4);
}

Test(sweep, blames_a_neighbour_that_the_length_check_meets)
{
    const float values[] = {777, 3};
    sb_sweep_report *report = sweep(
        HUGE_NEIGHBOUR, (sb_sweep_options){.value_count = 2, .values = values, .skip = OPTIONAL});
    cr_expect_eq(report->check, SB_SWEEP_NEIGHBOURS);
    cr_expect_eq(report->found_by, SB_SWEEP_LENGTH);
    expect(report, SB_SWEEP_DIFFERENT, "beside  0x44424000 (777)");
}

Test(sweep, blames_the_layout_that_another_check_has_by_the_way)
{
    static const struct {
        flaw flaw;
        sb_sweep_check found_by, cause;
        sb_sweep_verdict verdict;
    } cases[] = {{MISALIGNED, SB_SWEEP_CHUNKS, SB_SWEEP_OFFSET, SB_SWEEP_DIFFERENT},
                 {MISALIGNED, SB_SWEEP_PAGE_EDGE, SB_SWEEP_OFFSET, SB_SWEEP_DIFFERENT},
                 {ABORTS_MISALIGNED, SB_SWEEP_CHUNKS, SB_SWEEP_OFFSET, SB_SWEEP_CRASHED},
                 {ABORTS_MISALIGNED, SB_SWEEP_PAGE_EDGE, SB_SWEEP_OFFSET, SB_SWEEP_CRASHED},
                 {READS_AFTER, SB_SWEEP_PAGE_EDGE, SB_SWEEP_PAGE_EDGE, SB_SWEEP_CRASHED},
                 {WRITES_GAP, SB_SWEEP_STRIDE, SB_SWEEP_STRIDE, SB_SWEEP_STRAY_WRITE}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sb_sweep_report *report =
            sweep(cases[i].flaw, (sb_sweep_options){.skip = OPTIONAL & ~(unsigned)cases[i].found_by,
                                                    .isolate = 1});
        cr_expect_eq(report->found_by, cases[i].found_by, "%s", report->text);
        cr_expect_eq(report->check, cases[i].cause, "%s", report->text);
        expect(report, cases[i].verdict, sb_sweep_check_name(cases[i].cause));
    }
}

Test(sweep, says_when_the_same_call_gives_other_bits)
{
    sb_sweep_report *report = sweep(UNREPEATABLE, (sb_sweep_options){0});
    cr_expect_eq(report->check, SB_SWEEP_ALONE);
    expect(report, SB_SWEEP_DIFFERENT, "does not always give the same bits");
}

Test(sweep, ends_a_kernel_that_hangs_and_names_the_length)
{
    sb_sweep_report *report = sweep(HANGS, (sb_sweep_options){.isolate = 1, .timeout = 0.5});
    cr_expect_eq(report->check, SB_SWEEP_LENGTH);
    expect(report, SB_SWEEP_HUNG, "hung (no return in 0.5 s) at length 17");
    cr_expect_eq(waitpid(-1, NULL, WNOHANG), -1, "a child is left");
}

static void slow(size_t n, const float *x, float *y)
{
    (void)usleep(20000);
    memmove(y, x, n * sizeof *y);
}

Test(sweep, limits_each_call_and_not_the_whole)
{
    const float three = 3;
    sb_sweep_options options = {.struct_size = sizeof options,
                                .max_length = 60,
                                .value_count = 1,
                                .values = &three,
                                .skip = OPTIONAL,
                                .isolate = 1,
                                .timeout = 0.7};
    expect(sb_sweep_f32(slow, &options), SB_SWEEP_SAME, "same bits");
}

static void zero(size_t n, const float *x, float *y)
{
    (void)x;
    memset(y, 0, n * sizeof *y);
}

Test(sweep, warns_of_a_pass_that_shows_nothing)
{
    const float nan = NAN;
    expect(sb_sweep_f32(zero, NULL), SB_SWEEP_SAME, "warning: every input gave the same result");
    expect(sweep(NAN_SIGN, (sb_sweep_options){.value_count = 1, .values = &nan, .any_nan = 1}),
           SB_SWEEP_SAME, "warning: every result is a NaN");
    expect(sweep(TAIL, (sb_sweep_options){.max_length = 1}), SB_SWEEP_SAME,
           "warning: only length 1");
    sb_sweep_report *report = sweep(NONE, (sb_sweep_options){0});
    cr_expect_null(report->warning);
    sb_sweep_free(report);
}

Test(sweep, compares_targets_and_restores_the_callers)
{
    flaw f = BEST_TARGET;
    sb_sweep_subject subject = subject_with(&f);
    subject.every_target = 1;
    cr_assert_eq(sb_set_target("scalar"), SB_OK);
    bool has_simd = sb_target_count() > 1;
    expect(sb_sweep_run(&subject, NULL), has_simd ? SB_SWEEP_DIFFERENT : SB_SWEEP_SAME,
           has_simd ? sb_target_at(1) : "1..1024");
    cr_expect_str_eq(sb_target(), "scalar");
}

Test(sweep, tells_nans_apart_unless_asked_not_to)
{
    expect(sweep(NAN_SIGN, (sb_sweep_options){0}), SB_SWEEP_DIFFERENT, "0xffc00000");
    expect(sweep(NAN_SIGN, (sb_sweep_options){.any_nan = 1}), SB_SWEEP_SAME, "same bits");
}

Test(sweep, names_stray_and_missing_writes)
{
    const sb_sweep_options plain = {0};
    expect(sweep(WRITES_AFTER, plain), SB_SWEEP_STRAY_WRITE, "at y[7] at length 7");
    expect(sweep(WRITES_BEFORE, plain), SB_SWEEP_STRAY_WRITE, "at y[-2]");
    expect(sweep(WRITES_GAP, plain), SB_SWEEP_STRAY_WRITE, "stride 2");
    expect(sweep(WRITES_INPUT, plain), SB_SWEEP_STRAY_WRITE, "wrote to its input");
    expect(sweep(WRITES_NOTHING, plain), SB_SWEEP_UNWRITTEN, "did not write");
}

Test(sweep, accepts_a_result_that_looks_like_its_marker)
{
    const uint32_t twice_the_marker = 0xa5a5a5a5 + 0x00800000;
    expect(sweep(NONE, (sb_sweep_options){.value_count = 1, .values = &twice_the_marker}),
           SB_SWEEP_SAME, "same bits");
}

Test(sweep, turns_the_end_of_an_isolated_kernel_into_a_verdict)
{
    const sb_sweep_options isolated = {.isolate = 1};
    expect(sweep(READS_AFTER, isolated), SB_SWEEP_CRASHED, "unreadable page just after");
    expect(sweep(ABORTS, isolated), SB_SWEEP_CRASHED, "at length 7");
    expect(sweep(EXITS, isolated), SB_SWEEP_CRASHED, "ended the process (status 0)");
}

Test(sweep, takes_options_from_older_and_newer_programs)
{
    struct {
        sb_sweep_options known;
        size_t added;
    } newer = {{.struct_size = sizeof newer, .max_length = 9}, 0};
    expect(sb_sweep_f32(sb_exp_f32, &newer.known), SB_SWEEP_SAME, "1..9,");
    newer.added = 1;
    expect(sb_sweep_f32(sb_exp_f32, &newer.known), SB_SWEEP_NOT_RUN, "this version lacks");

    sb_sweep_options older;
    memset(&older, 0xff, sizeof older);
    older.struct_size = offsetof(sb_sweep_options, full_length);
    older.max_length = 9;
    expect(sb_sweep_kernel(sb_find_kernel("exp_f32"), &older), SB_SWEEP_SAME, "1..9,");
}

Test(sweep, refuses_bad_arguments_with_their_cause)
{
    expect(sb_sweep_f64(NULL, NULL), SB_SWEEP_NOT_RUN, "null");
    expect(sb_sweep_kernel(NULL, NULL), SB_SWEEP_NOT_RUN, "null");
    expect(sb_sweep_f32(sb_exp_f32, &(sb_sweep_options){0}), SB_SWEEP_NOT_RUN,
           "options.struct_size");
    expect(sweep(NONE, (sb_sweep_options){.max_length = 65537}), SB_SWEEP_NOT_RUN, "max_length");
    expect(sweep(NONE, (sb_sweep_options){.value_count = 1}), SB_SWEEP_NOT_RUN, "values");
    expect(sweep(NONE, (sb_sweep_options){.timeout = -1}), SB_SWEEP_NOT_RUN, "timeout");
    flaw f = NONE;
    sb_sweep_subject subject = subject_with(&f);
    subject.arity = 3;
    expect(sb_sweep_run(&subject, NULL), SB_SWEEP_NOT_RUN, "arity");
    sb_sweep_free(NULL);
}
