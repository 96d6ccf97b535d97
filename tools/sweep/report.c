/* Puts a sweep's outcome into words. */
#include "harness.h"

#include "common/show.h"

#include <stdarg.h>

const char *sb_sweep_check_name(sb_sweep_check check)
{
    static const char *const names[] = {"alone",    "length", "offset",     "stride",
                                        "in-place", "chunks", "neighbours", "page-edge"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if ((unsigned)check == 1U << i) {
            return names[i];
        }
    }
    return NULL;
}

void sbi_sweep_fail(outcome *o, sb_sweep_verdict verdict, const char *format, ...)
{
    if (o->report.verdict == SB_SWEEP_SAME) {
        o->report.verdict = verdict;
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(o->cause, sizeof o->cause, format, arguments);
        va_end(arguments);
    }
}

void sbi_sweep_append(char *text, size_t capacity, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

static void write_layout(const harness *h, char *text, size_t capacity)
{
    const trial *t = &h->outcome->trial;
    for (int array = A; array < ARRAYS; array++) {
        if ((array == B && h->subject.arity == 1) || (array == Y && t->output != Y)) {
            continue;
        }
        char name = (h->subject.arity == 1 ? "x y" : "aby")[array];
        if (t->check == SB_SWEEP_OFFSET) {
            sbi_sweep_append(text, capacity, ", %c at offset %zu", name, t->offset[array]);
        } else if (t->check == SB_SWEEP_STRIDE) {
            sbi_sweep_append(text, capacity, ", %c with stride %td", name, t->stride[array]);
        }
        if (array != Y && array == t->output) {
            sbi_sweep_append(text, capacity, ", results written over %c", name);
        }
    }
    if (t->placement != INSIDE) {
        sbi_sweep_append(text, capacity, ", with an unreadable page just %s each array",
                         t->placement == AT_PAGE_END ? "after" : "before");
    }
}

static void write_failure(const harness *h, char *text, size_t capacity)
{
    const outcome *o = h->outcome;
    const sb_sweep_report *r = &o->report;
    bool different = r->verdict == SB_SWEEP_DIFFERENT;
    sbi_sweep_append(text, capacity, "%s at length %zu", different ? "bits differ" : o->cause,
                     r->length);
    if (different) {
        sbi_sweep_append(text, capacity, ", position %zu", r->position);
    }
    if (r->target != NULL) {
        sbi_sweep_append(text, capacity, ", on %s", r->target);
    }
    sbi_sweep_append(text, capacity, "\n  check   %s", sb_sweep_check_name(r->check));
    write_layout(h, text, capacity);
    sbi_sweep_append(text, capacity, "\n");
    if (r->found_by != r->check) {
        sbi_sweep_append(text, capacity, "          (first met by the %s check)\n",
                         sb_sweep_check_name(r->found_by));
    }
    bool on_first_target = r->target == NULL || r->target == sb_target_at(0);
    if (o->unrepeatable || (different && r->check == SB_SWEEP_ALONE && on_first_target)) {
        sbi_sweep_append(text, capacity,
                         "          The same call does not always give the same bits.\n");
    }

    const uint64_t *inputs = different ? r->input : o->alone;
    for (int i = 0; i < h->subject.arity && (different || r->length == 1); i++) {
        sbi_sweep_append(text, capacity, "  input   %s\n",
                         show_element(h->subject.input_type, inputs[i]).text);
    }
    for (int array = A; array < h->subject.arity && o->has_neighbour; array++) {
        uint64_t neighbour = pool_at(h, o->trial.pool, array, o->neighbour);
        sbi_sweep_append(text, capacity, "  beside  %s at position %zu\n",
                         show_element(h->subject.input_type, neighbour).text, o->neighbour);
    }
    if (different) {
        sb_type type = h->subject.output_type;
        sbi_sweep_append(text, capacity, "  alone   %s%s%s\n  here    %s\n\n",
                         show_element(type, r->expected).text, r->target != NULL ? " on " : "",
                         r->target != NULL ? sb_target_at(0) : "", show_element(type, r->got).text);
        sbi_sweep_append(text, capacity,
                         "  X marks where this input's result differs from alone:\n%s", o->map);
    }
}

/* Why a sweep that passed could hardly have failed, or null. */
static const char *weakness(const harness *h)
{
    bool constant = true;
    bool all_nan = true;
    for (size_t i = 0; i < h->plain.count; i++) {
        uint64_t result = pool_at(h, &h->plain, Y, i);
        constant = constant && result == pool_at(h, &h->plain, Y, 0);
        all_nan = all_nan && element_is_nan(h->subject.output_type, result);
    }
    if (constant && h->options.value_count == 0) {
        return "every input gave the same result";
    }
    if (all_nan && h->options.any_nan) {
        return "every result is a NaN, and all NaNs were let agree";
    }
    return h->options.max_length == 1 ? "only length 1 was run" : NULL;
}

void sbi_sweep_write_report(const harness *h)
{
    outcome *o = h->outcome;
    sb_sweep_report *r = &o->report;
    r->text = o->text;
    r->map = o->map;
    sbi_sweep_append(o->text, sizeof o->text,
                     "%.100s: ", h->subject.name != NULL ? h->subject.name : "kernel");
    if (r->verdict == SB_SWEEP_SAME) {
        r->target = NULL;
        sbi_sweep_append(o->text, sizeof o->text,
                         "same bits at lengths 1..%zu, %" PRIu64 " elements compared\n",
                         h->options.max_length, r->elements);
        r->warning = weakness(h);
        if (r->warning != NULL) {
            sbi_sweep_append(o->text, sizeof o->text, "  warning: %s\n", r->warning);
        }
    } else if (r->verdict == SB_SWEEP_NOT_RUN) {
        sbi_sweep_append(o->text, sizeof o->text, "not swept: %s\n", o->cause);
    } else {
        r->length = o->trial.n;
        write_failure(h, o->text, sizeof o->text);
    }
}
