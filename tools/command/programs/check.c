/* samebits check. Each side, without samebits and with it, is compared with its own first run. */
#include "check.h"

#include <errno.h>
#include <inttypes.h>

enum { PLAIN, ON_SAMEBITS, SIDES };
static const char *const SIDE_NAMES[] = {"without samebits", "with samebits"};

typedef struct {
    size_t tried; /* settings; it stops after the first if that already differs */
    size_t changed;
    difference differences[MOST_SETTINGS];
} side;

static size_t setting_count(void)
{
    size_t count = 0;
    while (SETTINGS[count].name != NULL)
        count++;
    return count;
}

/* A run that fails, or leaves nothing to compare, would only seem reproducible. */
static void check_first_run(const subject *s, const outcome *first, int which)
{
    const request *r = s->request;
    if (first->status != 0) {
        char text[2048];
        if (fseek(first->errors, -(long)sizeof text, SEEK_END) != 0)
            rewind(first->errors);
        (void)fwrite(text, 1, fread(text, 1, sizeof text, first->errors), stderr);
        describe_status(text, first->status);
        die("%.500s ended with %s, %s", r->program[0], text, SIDE_NAMES[which]);
    }
    for (size_t i = 0; i < r->files.count; i++)
        if (first->outputs[1 + i] == NULL)
            die("%.400s did not write %.400s", r->program[0], r->files.texts[i]);
    rewind(first->outputs[0]);
    if (r->files.count == 0 && getc(first->outputs[0]) == EOF)
        die("%.500s printed nothing; name the files that it writes with --file", r->program[0]);
}

static void try_side(const subject *s, int which, side *found)
{
    size_t runs = 1 + setting_count();
    progress_step("first run", which * runs, SIDES * runs);
    outcome first = rerun(s, &SETTINGS[0], which == ON_SAMEBITS);
    check_first_run(s, &first, which);
    for (size_t i = 0; i + 1 < runs && found->differences[0].where == NULL; i++) {
        progress_step(SETTINGS[i].name, which * runs + 1 + i, SIDES * runs);
        outcome next = rerun(s, &SETTINGS[i], which == ON_SAMEBITS);
        found->differences[i] = first_difference(s, &first, &next);
        found->changed += found->differences[i].where != NULL;
        found->tried++;
        outcome_free(&next);
    }
    outcome_free(&first);
}

static void print_cell(const side *sides, int which, size_t i)
{
    const char *key = which == PLAIN ? "plain" : "samebits";
    const difference *d = &sides[which].differences[i];
    bool tried = i < sides[which].tried;
    say(which == PLAIN ? "%-18s" : "%s\n", !tried ? "-" : d->where != NULL ? "DIFFERS" : "same");
    if (!tried) {
        json_string(key, NULL);
        return;
    }
    json_open(key, '{');
    json_bool("same", d->where == NULL);
    if (d->where != NULL) {
        json_string("where", d->where);
        if (d->line != 0) {
            json_integer("line", d->line);
            json_integer("byte", d->byte);
        }
        json_string("expected", d->expected);
        json_string("got", d->got);
    }
    json_close('}');
}

static void print_table(const side *sides)
{
    say("%-25s%-18s%s\n", "setting", SIDE_NAMES[PLAIN], SIDE_NAMES[ON_SAMEBITS]);
    json_open("settings", '[');
    for (size_t i = 0; i < setting_count(); i++) {
        say("%-25s", SETTINGS[i].name);
        json_open(NULL, '{');
        json_string("name", SETTINGS[i].name);
        json_open("environment", '{');
        for (size_t v = 0; SETTINGS[i].variables[v].name != NULL; v++)
            json_string(SETTINGS[i].variables[v].name, SETTINGS[i].variables[v].value);
        json_close('}');
        print_cell(sides, PLAIN, i);
        print_cell(sides, ON_SAMEBITS, i);
        json_close('}');
    }
    json_close(']');
}

static void print_differences(const side *found, int which)
{
    for (size_t i = 0; i < found->tried; i++) {
        const difference *d = &found->differences[i];
        if (d->where == NULL)
            continue;
        say("\n%s, %s: %s", SETTINGS[i].name, SIDE_NAMES[which], d->where);
        if (d->line != 0)
            say(", line %" PRIu64 " (byte %" PRIu64 ")", d->line, d->byte);
        say("\n    first run: %s\n    this run:  %s\n", d->expected, d->got);
    }
}

static void print_verdict(const side *found, int which)
{
    if (found->tried == 0)
        return;
    say("%s samebits, ", which == PLAIN ? "Without" : "With");
    if (found->differences[0].where != NULL)
        say("two runs differ with nothing changed. If that is a time or a path, use --ignore.\n");
    else if (found->changed == 0)
        say("no setting changes the result.\n");
    else
        say("%zu of %zu settings change the result.%s\n", found->changed, found->tried - 1,
            which == PLAIN ? "" : " `samebits run --report` lists what is left to others.");
}

static void compile_patterns(subject *s)
{
    for (size_t i = 0; i < s->request->ignored.count; i++) {
        const char *pattern = s->request->ignored.texts[i];
        int error = regcomp(&s->ignored[i], pattern, REG_EXTENDED | REG_NOSUB);
        char cause[100] = "it would ignore every line";
        if (error != 0)
            (void)regerror(error, &s->ignored[i], cause, sizeof cause);
        if (error != 0 || (regexec(&s->ignored[i], "", 0, NULL, 0) == 0 &&
                           regexec(&s->ignored[i], "\1", 0, NULL, 0) == 0))
            die("--ignore '%.200s': %s", pattern, cause);
    }
}

int run_check(const request *r)
{
    static subject s;
    static side sides[SIDES];
    s = (subject){.request = r, .parts = read_parts(r->only)};
    compile_patterns(&s);
    const char *path = find_executable(r->program[0]);
    if (path == NULL)
        die("cannot run %.500s: %s", r->program[0], strerror(errno));
    const char *fault = why_no_preload(path);
    if (fault != NULL)
        warn("%s. It is checked only without samebits.", fault);
    else
        find_dropins(s.parts);
    s.input = keep_input(r->seconds);

    int last = fault != NULL ? PLAIN : ON_SAMEBITS;
    for (int which = PLAIN; which <= last; which++)
        try_side(&s, which, &sides[which]);
    json_bool("ok", sides[last].changed == 0);
    print_table(sides);
    for (int which = PLAIN; which <= last; which++)
        print_differences(&sides[which], which);
    say("\n");
    for (int which = PLAIN; which <= last; which++)
        print_verdict(&sides[which], which);
    return sides[last].changed == 0 ? 0 : EXIT_DIFFERENT;
}
