/* The harness's entry points: argument checks, adapters, and the child process. */
#include "harness.h"
#include "src/frame/arguments.h"

#include "common/call.h"

enum { DEFAULT_MAX_LENGTH = 1024 };

static sb_sweep_report no_memory = {
    .verdict = SB_SWEEP_NOT_RUN, .text = "not swept: out of memory\n", .map = ""};

/* The first release took any size that holds struct_size itself. */
static void read_struct(outcome *o, const char *name, void *to, size_t size, const void *from)
{
    char cause[SBI_CAUSE_BYTES];
    const void *read = sbi_read_struct(from, sizeof size, size, to, cause);
    if (read == NULL) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "%s%s", name, cause);
    } else {
        memmove(to, read, size);
    }
}

static void read_arguments(harness *h, const sb_sweep_subject *subject,
                           const sb_sweep_options *options)
{
    outcome *o = h->outcome;
    if (subject != NULL) {
        read_struct(o, "subject", &h->subject, sizeof h->subject, subject);
    }
    if (options != NULL) {
        read_struct(o, "options", &h->options, sizeof h->options, options);
    }
    h->size[A] = h->size[B] = sb_type_size(h->subject.input_type);
    h->size[Y] = sb_type_size(h->subject.output_type);
    h->rng.state = h->options.seed;
    if (h->options.max_length == 0) {
        h->options.max_length = DEFAULT_MAX_LENGTH;
    }
    if (h->options.full_length == 0) {
        h->options.full_length = h->options.max_length;
    }
    if (h->options.timeout == 0) {
        h->options.timeout = ISOLATE_SECONDS;
    }

    if (h->subject.contiguous == NULL) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "the function to sweep is null");
    } else if (h->size[A] == 0 || h->size[Y] == 0) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "input_type or output_type is not an sb_type");
    } else if (h->subject.arity != 1 && h->subject.arity != 2) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "arity is %d, not 1 or 2", h->subject.arity);
    } else if (h->options.max_length > SB_SWEEP_MAX_LENGTH) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "max_length is above %d", SB_SWEEP_MAX_LENGTH);
    } else if (!(h->options.timeout > 0)) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "timeout is negative or NaN");
    } else if (h->options.value_count > SB_SWEEP_MAX_VALUES) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "value_count is above %d", SB_SWEEP_MAX_VALUES);
    } else if ((h->options.value_count == 0) != (h->options.values == NULL)) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "values and value_count go together");
    } else if (h->options.values != NULL && h->subject.arity == 2 &&
               h->options.second_values == NULL) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "a subject with two inputs needs second_values too");
    }
}

static void sweep(void *context)
{
    sbi_sweep_all_targets(context);
}

static void sweep_in_child(harness *h)
{
    outcome *o = h->outcome;
    sb_sweep_verdict verdict = sbi_isolate(&o->watch, h->options.timeout, sweep, h);
    if (o->finished) {
        return;
    }
    if (verdict != SB_SWEEP_NOT_RUN && o->report.calls == 0) {
        sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "the child process ended before its first call");
    }
    sbi_sweep_fail(o, verdict, "%s", o->watch.cause);
    if (o->report.verdict != SB_SWEEP_NOT_RUN) {
        sbi_sweep_find_cause(h);
    }
}

sb_sweep_report *sb_sweep_run(const sb_sweep_subject *subject, const sb_sweep_options *options)
{
    outcome *o = sbi_shared_open(sizeof *o);
    if (o == NULL) {
        return &no_memory;
    }
    harness h = {.outcome = o};
    read_arguments(&h, subject, options);
    if (is_passing(&h)) {
        if (!sbi_sweep_pools_open(&h) || !sbi_sweep_arenas_open(&h)) {
            sbi_sweep_fail(o, SB_SWEEP_NOT_RUN, "out of memory");
        } else if (h.options.isolate) {
            sweep_in_child(&h);
        } else {
            sbi_sweep_all_targets(&h);
        }
    }
    sbi_sweep_write_report(&h);
    sbi_sweep_pools_close(&h);
    sbi_sweep_arenas_close(&h);
    return &o->report;
}

void sb_sweep_free(sb_sweep_report *report)
{
    if (report != &no_memory) {
        sbi_shared_close(report, sizeof(outcome));
    }
}

/* The adapters' context: a pointer to a pointer, since a context cannot be const. */
static void kernel_contiguous(void *context, size_t n, const void *a, const void *b, void *y)
{
    call_contiguous(*(const sb_kernel **)context, n, a, b, y);
}

/* A refusal leaves the output's markers in place, which the comparison then reports. */
static void kernel_strided(void *context, size_t n, const void *a, ptrdiff_t a_stride,
                           const void *b, ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    const sb_kernel *kernel = *(const sb_kernel **)context;
    (void)(kernel->arity == 1 ? sb_apply(kernel, n, a, a_stride, y, y_stride)
                              : sb_apply2(kernel, n, a, a_stride, b, b_stride, y, y_stride));
}

static sb_sweep_report *sweep_as_kernel(const sb_kernel *kernel, bool ours,
                                        const sb_sweep_options *options)
{
    if (kernel == NULL || kernel->contiguous == NULL) {
        return sb_sweep_run(NULL, options);
    }
    sb_sweep_subject subject = {.struct_size = sizeof subject,
                                .name = kernel->name,
                                .input_type = kernel->input_type,
                                .output_type = kernel->output_type,
                                .arity = kernel->arity,
                                .every_target = ours,
                                .contiguous = kernel_contiguous,
                                .strided = ours ? kernel_strided : NULL,
                                .context = (void *)&kernel};
    return sb_sweep_run(&subject, options);
}

sb_sweep_report *sb_sweep_kernel(const sb_kernel *kernel, const sb_sweep_options *options)
{
    return sweep_as_kernel(kernel, true, options);
}

static sb_sweep_report *sweep_function(void (*function)(void), sb_type type,
                                       const sb_sweep_options *options)
{
    sb_kernel kernel = {
        .input_type = type, .output_type = type, .arity = 1, .contiguous = function};
    return sweep_as_kernel(&kernel, false, options);
}

sb_sweep_report *sb_sweep_f32(void (*function)(size_t n, const float *x, float *y),
                              const sb_sweep_options *options)
{
    return sweep_function((void (*)(void))function, SB_F32, options);
}

sb_sweep_report *sb_sweep_f64(void (*function)(size_t n, const double *x, double *y),
                              const sb_sweep_options *options)
{
    return sweep_function((void (*)(void))function, SB_F64, options);
}
