/* samebits sweep */
#include "common/show.h"
#include "common/timing.h"
#include "foreign/foreign.h"

#include <stdlib.h>

/* With more than FEW_KERNELS, only lengths up to SHORT_LENGTH get every check. */
enum { FEW_KERNELS = 12, SHORT_LENGTH = 136, ALL_PAIRS_UP_TO = 64 };

typedef struct tally {
    size_t kernels;
    size_t failed;
    uint64_t compared;
    bool warned;
} tally;

static size_t full_length(const request *r, size_t max_length)
{
    bool few = r->library != NULL || r->kernels.count <= FEW_KERNELS;
    return r->thorough || few || max_length < SHORT_LENGTH ? max_length : SHORT_LENGTH;
}

/* With two inputs, a few values meet in every pair, and of many each meets the next. */
static sb_sweep_report *sweep_elements(const probe *p, const sb_kernel *kernel,
                                       const sb_sweep_subject *subject)
{
    const request *r = p->request;
    sb_type type = kernel != NULL ? kernel->input_type : subject->input_type;
    int arity = kernel != NULL ? kernel->arity : subject->arity;
    size_t size = sb_type_size(type);
    size_t given = r->values.count;
    size_t count = arity == 2 && given <= ALL_PAIRS_UP_TO ? given * given : given;
    void *a = allocate(count, size);
    void *b = allocate(count, size);
    for (size_t i = 0; i < count; i++) {
        element_store(size, a, i, value_bits(&r->values.items[i % given], type));
        element_store(size, b, i, value_bits(&r->values.items[(i + 1 + i / given) % given], type));
    }
    sb_sweep_options options = {.struct_size = sizeof options,
                                .max_length = probe_max_length(p),
                                .full_length = full_length(r, probe_max_length(p)),
                                .value_count = count,
                                .values = count > 0 ? a : NULL,
                                .second_values = b,
                                .seed = r->seed,
                                .skip = r->skip,
                                .any_nan = r->any_nan,
                                .isolate = 1,
                                .progress = progress_within,
                                .timeout = r->seconds};
    sb_sweep_report *report =
        kernel != NULL ? sb_sweep_kernel(kernel, &options) : sb_sweep_run(subject, &options);
    free(a);
    free(b);
    if (report->verdict == SB_SWEEP_NOT_RUN) {
        die("%.*s", (int)strcspn(report->text, "\n"), report->text);
    }
    return report;
}

static void sweep_arrays(probe *p, const array_kernel *kernel)
{
    static const size_t thread_counts[] = {2, 3, 8};
    uint64_t seed = p->request->seed;
    p->compares_records = true;
    for (size_t i = 0; i < sb_target_count(); i++) {
        (void)sb_set_target(sb_target_at(i));
        probe_run(p, kernel, kernel->sweep, seed, 1);
        probe_run(p, kernel, kernel->record, seed, 1);
    }
    probe_run(p, kernel, kernel->sweep, seed, 3);
    for (size_t i = 0; i < sizeof thread_counts / sizeof *thread_counts; i++) {
        probe_run(p, kernel, kernel->record, seed, thread_counts[i]);
    }
}

static void json_failure(const char *key, const char *check, const sb_sweep_report *report,
                         const sb_sweep_subject *shape)
{
    static const char *const verdicts[] = {"same",    "different", "stray write", "unwritten",
                                           "crashed", "not run",   "hung"};
    json_open(key, '{');
    json_string("verdict", verdicts[report->verdict]);
    json_string("check", check);
    json_string("found_by", report->found_by != 0 ? sb_sweep_check_name(report->found_by) : check);
    json_string("target", report->target);
    json_integer("length", report->length);
    if (report->verdict == SB_SWEEP_DIFFERENT) {
        json_integer("position", report->position);
        json_open("inputs", '[');
        for (int i = 0; i < shape->arity; i++) {
            json_string(NULL, show_bits(sb_type_size(shape->input_type), report->input[i]).text);
        }
        json_close(']');
        json_string("alone", show_bits(sb_type_size(shape->output_type), report->expected).text);
        json_string("got", show_bits(sb_type_size(shape->output_type), report->got).text);
        json_string("map", report->map);
    }
    json_string("text", report->text);
    json_close('}');
}

/* Prints a kernel's row, and leaves its JSON object open. */
static void open_row(tally *total, const char *name, const probe *p, bool ok, const char *warning)
{
    total->kernels++;
    total->failed += !ok;
    total->compared += p->compared;

    json_open(NULL, '{');
    json_string("name", name);
    json_bool("ok", ok);
    json_integer("compared", p->compared);
    say("%-4s %-28s %9" PRIu64 " ", ok ? "ok" : "FAIL", name, p->compared);
    json_open("checks", '[');
    for (size_t i = 0; i < p->check_count; i++) {
        say(" %s", p->checks[i]);
        json_string(NULL, p->checks[i]);
    }
    json_close(']');
    say("\n");
    if (ok && warning != NULL) {
        say("     warning: %s\n", warning);
        json_string("warning", warning);
        total->warned = true;
    }
}

/* Prints one kernel's result. The report and the shape are null for an array kernel. */
static void conclude(tally *total, const char *name, const probe *p, const sb_sweep_report *report,
                     const sb_sweep_subject *shape)
{
    bool elements_failed = report != NULL && report->verdict != SB_SWEEP_SAME;
    bool ok = !elements_failed && p->failed_check == NULL;
    open_row(total, name, p, ok, report != NULL ? report->warning : NULL);
    if (elements_failed) {
        say("\n%s\n", report->text);
        json_failure("failure", sb_sweep_check_name(report->check), report, shape);
    } else if (!ok) {
        say("\n%s\n", p->failure);
        json_open("failure", '{');
        json_string("verdict", "different");
        json_string("check", p->failed_check);
        json_string("target", p->failed_target);
        json_string("text", p->failure);
        json_close('}');
    }
    json_close('}');
}

static void count_report(probe *p, const sb_sweep_report *report)
{
    p->compared += report->elements;
    for (unsigned check = 1; sb_sweep_check_name(check) != NULL; check *= 2) {
        if ((report->checks & check) != 0) {
            probe_note_check(p, sb_sweep_check_name(check));
        }
    }
}

static void sweep_entry(const request *r, const entry *e, tally *total)
{
    probe p = {.request = r};
    const sb_kernel *k = e->elementwise;
    if (k == NULL) {
        sweep_arrays(&p, &e->kernel);
        conclude(total, e->kernel.name, &p, NULL, NULL);
    } else {
        sb_sweep_report *report = sweep_elements(&p, k, NULL);
        count_report(&p, report);
        if (report->verdict == SB_SWEEP_SAME && r->values.count == 0) {
            probe_run(&p, &e->kernel, e->kernel.sweep, r->seed, 3);
        }
        sb_sweep_subject shape = {
            .input_type = k->input_type, .output_type = k->output_type, .arity = k->arity};
        conclude(total, k->name, &p, report, &shape);
        sb_sweep_free(report);
    }
    probe_close(&p);
}

/* Skipping is no help against what the length check meets, since that always runs. */
static void advise(const sb_sweep_report *report)
{
    if (report->length == 1 && report->check == SB_SWEEP_ALONE) {
        say("Do --signature and --type match the function?\n");
    }
    if (report->check == SB_SWEEP_NEIGHBOURS && report->found_by != report->check) {
        say("Every check puts different inputs side by side. To check all but this, pass one "
            "--value\n"
            "and --skip neighbours.\n");
        return;
    }
    if (report->check <= SB_SWEEP_LENGTH || report->found_by <= SB_SWEEP_LENGTH) {
        return;
    }
    say("If the kernel does not promise this, pass --skip %s", sb_sweep_check_name(report->check));
    if (report->check != report->found_by) {
        say(" --skip %s", sb_sweep_check_name(report->found_by));
    }
    say(".\n");
}

static void sweep_foreign(const request *r, foreign *f, tally *total)
{
    probe p = {.request = r};
    sb_sweep_subject subject = foreign_subject(f);
    sb_sweep_report *report = sweep_elements(&p, NULL, &subject);
    if (report->verdict == SB_SWEEP_SAME) {
        foreign_require_sense(f);
        if (probe_max_length(&p) < (size_t)f->lanes) {
            report->warning = "no length filled a vector";
        }
        report->warning = *f->warning != '\0' ? f->warning : report->warning;
    }
    count_report(&p, report);
    conclude(total, subject.name, &p, report, &subject);
    if (report->verdict != SB_SWEEP_SAME) {
        advise(report);
    }
    sb_sweep_free(report);
}

static void sweep_product(const request *r, foreign *f, tally *total)
{
    probe p = {.request = r};
    const finding *findings = foreign_sweep_product(f);
    const finding *first = NULL;
    for (const finding *found = findings; found->check != NULL; found++) {
        probe_note_check(&p, found->check);
        p.compared += found->report.elements;
        first = first == NULL && found->report.verdict != SB_SWEEP_SAME ? found : first;
    }
    if (first == NULL) {
        foreign_require_sense(f);
    }
    const char *weakness = p.check_count == 1         ? "every call was only repeated"
                           : probe_max_length(&p) < 3 ? "so few terms round alike in any order"
                                                      : NULL;
    open_row(total, r->symbol, &p, first == NULL, *f->warning != '\0' ? f->warning : weakness);
    if (first != NULL) {
        sb_sweep_subject shape = {.output_type = f->output_type};
        json_failure("failure", first->check, &first->report, &shape);
        json_open("failures", '[');
        for (const finding *found = first; found->check != NULL; found++) {
            if (found->report.verdict != SB_SWEEP_SAME) {
                say("\n%s", found->text);
                json_failure(NULL, found->check, &found->report, &shape);
            }
        }
        json_close(']');
        if (first != findings) {
            say("\n--skip CHECK leaves out a check that the function does not promise.\n");
        }
    }
    json_close('}');
}

static foreign *open_library(const request *r)
{
    foreign *f = foreign_open(r);
    if (r->values.count > 0 && is_product(f)) {
        die("sweep takes values for element-wise functions only, and %s is not one", r->symbol);
    }
    if (!values_fit(&r->values, f->type)) {
        die("the bit patterns have %zu bits, which does not fit %s", 8 * r->values.pattern_size,
            sb_type_name(f->type));
    }
    say("%s as %s to %s, with the signature %s", r->symbol, sb_type_name(f->type),
        sb_type_name(f->output_type), f->signature);
    json_string("signature", f->signature);
    json_string("type", sb_type_name(f->type));
    if (f->kind == VECTOR) {
        say(", in %d lanes", f->lanes);
        json_integer("lanes", (uint64_t)f->lanes);
    }
    say("\n");
    return f;
}

static void print_plan(const request *r)
{
    size_t max_length = probe_max_length(&(probe){.request = r});
    size_t full = full_length(r, max_length);
    say("Lengths 1..%zu", max_length);
    json_integer("max_length", max_length);
    json_integer("full_length", full);
    json_integer("seed", r->seed);
    json_integer("values", r->values.count);
    json_open("targets", '[');
    for (size_t i = 0; r->library == NULL && i < sb_target_count(); i++) {
        say("%s%s", i == 0 ? " on " : ", ", sb_target_at(i));
        json_string(NULL, sb_target_at(i));
    }
    json_close(']');
    if (r->values.count > 0) {
        say(", with %zu value%s of yours.\n", r->values.count, r->values.count == 1 ? "" : "s");
    } else {
        say(", with seed %" PRIu64 ".\n", r->seed);
    }
    if (full < max_length) {
        say("Past %zu, element-wise kernels get the length check and one other in turn, and array\n"
            "kernels a sample of lengths; --thorough runs all.\n",
            full);
    }
    say("\n%-4s %-28s %9s  %s\n", "", "kernel", "compared", "checks");
}

int run_sweep(const request *r)
{
    double start = seconds_now();
    foreign *f = r->library != NULL ? open_library(r) : NULL;
    print_plan(r);
    tally total = {0};
    json_open("kernels", '[');
    if (f != NULL) {
        progress_step(r->symbol, 0, 1);
        (is_product(f) ? sweep_product : sweep_foreign)(r, f, &total);
    }
    for (size_t i = 0; r->library == NULL && i < r->kernels.count; i++) {
        progress_step(r->kernels.entries[i].kernel.name, i, r->kernels.count);
        sweep_entry(r, &r->kernels.entries[i], &total);
    }
    json_close(']');
    json_bool("ok", total.failed == 0);
    json_number("seconds", seconds_now() - start);
    if (total.failed > 0) {
        say("\n%zu of %zu failed.\n", total.failed, total.kernels);
        return EXIT_DIFFERENT;
    }
    say("\nAll bits agree%s: %zu kernel%s, %" PRIu64 " results, %.1f s.\n",
        total.warned ? ", with a warning" : "", total.kernels, total.kernels == 1 ? "" : "s",
        total.compared, seconds_now() - start);
    return 0;
}
