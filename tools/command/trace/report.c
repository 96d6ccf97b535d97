/* What samebits diff prints, as text and as JSON. */
#include "diff.h"

#include "command/output.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Large, so one pair serves the whole report. */
static operation operations[2];
static facts settings[2];

static const char *const WAY_NAMES[] = {"outputs", "data", "path"};

/* A run that lacks the operation lends its stream's last one, or else any, for its settings. */
static void look_up(const trace *t, const stream *s, int64_t offset, size_t side)
{
    settings[side].count = 0;
    for (size_t i = 0; s == NULL && i < t->stream_count; i++)
        s = t->streams[i]->process_number == 1 && t->streams[i]->count > 0 ? t->streams[i] : NULL;
    cursor c = {.trace = t, .stream = s};
    int64_t found = offset;
    for (const summary *o; offset < 0 && (o = next_operation(&c)) != NULL;)
        found = o->offset;
    if (s != NULL && found >= 0)
        trace_look_up(t, found, s->process, &operations[side], &settings[side]);
}

/* `others` is null if the other run has nothing to compare with. */
static void report_operands(const char *key, char *names, size_t count, const uint64_t *digests,
                            const uint64_t *others)
{
    json_open(key, '[');
    for (size_t i = 0; i < count; i++) {
        const char *name = i + 1 < count ? strsep(&names, ";") : names;
        bool same = others != NULL && digests[i] == others[i];
        say("  %-10s %s%s\n", i == 0 ? key : "",
            others == NULL ? ""
            : same         ? "equal      "
                           : "DIFFERENT  ",
            name != NULL ? name : "");
        json_open(NULL, '{');
        json_string("what", name);
        if (others != NULL)
            json_bool("same", same);
        json_close('}');
    }
    json_close(']');
}

static const char *from_here(const char *path)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) != NULL ? strlen(here) : 0;
    bool is_below = length > 0 && strncmp(path, here, length) == 0 && path[length] == '/';
    return is_below ? path + length + 1 : path;
}

static void report_operation(const stream *s, const operation *o, const operation *other)
{
    static operation copy;
    copy = *o;
    char *rest = copy.what, *places = copy.place;
    const char *name = strsep(&rest, "\t");
    char *inputs = strsep(&rest, "\t");
    say("  operation  %s\n", name);
    json_string("name", name);
    if (is_single_call(s)) {
        say("  bits       %s\n", o->module);
        json_string("bits", o->module);
        if (other != NULL) {
            say("  other run  %s\n", other->module);
            json_string("other_bits", other->module);
        }
    } else if (*o->module != '\0') {
        say("  module     %s\n", o->module);
    }
    json_string("module", *o->module != '\0' && !is_single_call(s) ? o->module : NULL);
    json_open("lines", '[');
    char last[TRACE_LINE_BYTES] = "", place[TRACE_LINE_BYTES];
    for (const char *next; (next = strsep(&places, "\t")) != NULL && *next != '\0';) {
        (void)snprintf(place, sizeof place, "%s", next);
        find_source(place, sizeof place);
        if (strcmp(place, last) != 0) {
            say("  %-10s %s\n", *last == '\0' ? "line" : "", from_here(place));
            json_string(NULL, place);
        }
        memcpy(last, place, sizeof last);
    }
    json_close(']');
    report_operands("inputs", inputs, o->input_count, o->input_digests,
                    other != NULL ? other->input_digests : NULL);
    report_operands("outputs", rest, o->output_count, o->output_digests,
                    other != NULL ? other->output_digests : NULL);
}

static void report_stream(const stream *s)
{
    say("  stream     ");
    if (s->process->rank >= 0) {
        say("rank %ld, ", s->process->rank);
        json_integer("rank", (uint64_t)s->process->rank);
    }
    say("process %zu, thread %zu\n", s->process_number, s->thread_number);
    json_integer("process", s->process_number);
    json_integer("thread", s->thread_number);
}

static size_t runs_on_samebits(const stream *s)
{
    char name[64] = "samebits run";
    if (is_python(s))
        (void)snprintf(name, sizeof name, "samebits.%s", s->channel);
    size_t count = 0;
    for (size_t side = 0; side < 2; side++) {
        const char *value = fact_named(&settings[side], name);
        count += value != NULL && strcmp(value, "on") == 0;
    }
    return count;
}

typedef struct {
    const char *cured, *advice;
} verdict;

static verdict judge(const parting *p, const stream *s, bool is_draw)
{
    if (p->way == PATH)
        return (verdict){"unknown", "No operation that was watched explains this. Look at the "
                                    "program's arguments, its code and its libraries' versions."};
    if (is_draw)
        return (verdict){
            "unknown",
            "Give both runs one seed. If they have one already, samebits would cure this."};
    if (p->way == DATA && is_run(s))
        return (verdict){"unknown",
                         "If a result feeds later calls, the cause may lie among these."};
    if (p->way == DATA)
        return (verdict){"unknown", "No operation that was watched made this difference. It came "
                                    "from a file, from an unseeded order, or from code that is not "
                                    "watched; samebits cures none of the first two."};
    if (operations[0].kind != TRACE_CURED)
        return (verdict){"no", "samebits would not cure this: it has no such operation."};
    if (runs_on_samebits(s) == 2)
        return (verdict){"no", "Both runs were on samebits, which should have given one result. "
                               "Unless the program replaces this operation, please report it."};
    return (verdict){"yes", "samebits would cure this: start both runs with `samebits run --`."};
}

void report_parting(const trace traces[2], const parting *p, bool is_first)
{
    static const char *const HEADINGS[] = {"had equal inputs and gave other outputs",
                                           "read different data", "took different paths"};
    for (size_t side = 0; side < 2; side++)
        look_up(&traces[side], p->streams[side], p->offsets[side], side);
    const stream *s = p->streams[p->offsets[0] < 0];
    bool is_draw =
        p->way == DATA && memcmp(operations[0].input_digests, operations[1].input_digests,
                                 sizeof operations->input_digests) == 0;
    char id[64];
    (void)snprintf(id, sizeof id, "%s:%" PRIu64, s->channel, p->numbers[0]);
    say("%s at %s, %s %s.\n\n", is_first ? "The runs part" : "\nThey also part", id,
        p->way == PATH ? "where they" : "which",
        is_draw ? "made another random draw" : HEADINGS[p->way]);
    json_open(NULL, '{');
    json_string("kind", is_draw ? "draw" : WAY_NAMES[p->way]);
    json_string("id", id);
    report_stream(s);
    if (p->numbers[1] != p->numbers[0]) {
        char other_id[64];
        (void)snprintf(other_id, sizeof other_id, "%s:%" PRIu64, s->channel, p->numbers[1]);
        say("  other run  %s, in %s\n", other_id, traces[1].path);
        json_string("other_id", other_id);
    }

    json_open("operations", '[');
    for (size_t side = 0; side < (p->way == PATH ? 2 : 1); side++) {
        if (p->way == PATH)
            say("\n  In %s:%s\n", traces[side].path,
                p->offsets[side] >= 0      ? ""
                : p->streams[side] != NULL ? " the stream has ended."
                                           : " there is no such stream.");
        if (p->offsets[side] < 0) {
            json_string(NULL, NULL);
            continue;
        }
        json_open(NULL, '{');
        report_operation(s, &operations[side], p->way == PATH ? NULL : &operations[1]);
        json_close('}');
    }
    json_close(']');

    if (is_first) {
        verdict v = judge(p, s, is_draw);
        say("\n%s\n", v.advice);
        json_string("cured", v.cured);
        if (is_run(s))
            say("To see each call, trace both runs again with `--save %s`, and compare those.\n",
                id);
        else if (!is_single_call(s) && p->way != PATH)
            say("To save it with a script that replays it, trace again with `--save %s`.\n", id);
    }
    json_close('}');
}

static void report_setting(const trace traces[2], const char *name, size_t *count)
{
    const char *values[] = {fact_named(&settings[0], name), fact_named(&settings[1], name)};
    if (values[0] != NULL && values[1] != NULL && strcmp(values[0], values[1]) == 0)
        return;
    say("%s  %s\n", ++*count == 1 ? "\nThe machines and settings differ in:\n\n" : "", name);
    json_open(name, '[');
    for (size_t side = 0; side < 2; side++) {
        say("    %s: %s\n", traces[side].path, values[side] != NULL ? values[side] : "(none)");
        json_string(NULL, values[side]);
    }
    json_close(']');
}

void report_settings(const trace traces[2], const parting *p)
{
    for (size_t side = 0; side < 2; side++)
        look_up(&traces[side], p != NULL ? p->streams[side] : NULL,
                p != NULL ? p->offsets[side] : -1, side);
    size_t count = 0;
    json_open("settings", '{');
    for (size_t side = 0; side < 2 && settings[0].count > 0 && settings[1].count > 0; side++)
        for (size_t i = 0; i < settings[side].count; i++)
            if (side == 0 || fact_named(&settings[0], settings[1].names[i]) == NULL)
                report_setting(traces, settings[side].names[i], &count);
    json_close('}');
    if (count == 0 && p != NULL)
        say("\nThe machines and settings, as far as they are recorded, are the same.\n");
}
