/* Where two runs first part. */
#include "check.h"

#include <stdlib.h>
#include <sys/wait.h>

enum { SHOWN = 72, SHOWN_BEFORE = 48 }; /* bytes of a line, and of those before the difference */

typedef struct {
    FILE *file;
    char *text;
    size_t capacity;
    ssize_t length; /* of the line with its end; negative after the last */
    uint64_t line, offset;
} reader;

static bool is_ignored(const subject *s, reader *r)
{
    /* A pattern's $ should match before either kind of line end. */
    size_t end = strcspn(r->text, "\n");
    end -= end > 0 && r->text[end - 1] == '\r';
    char kept = r->text[end];
    r->text[end] = '\0';
    bool ignored = false;
    for (size_t i = 0; i < s->request->ignored.count; i++)
        ignored = ignored || regexec(&s->ignored[i], r->text, 0, NULL, 0) == 0;
    r->text[end] = kept;
    return ignored;
}

static void advance(const subject *s, reader *r)
{
    do {
        r->offset += (uint64_t)r->length;
        r->line++;
        r->length = getline(&r->text, &r->capacity, r->file);
    } while (r->length >= 0 && is_ignored(s, r));
}

/* Other bytes than printable ASCII are shown in hex, so that none acts on a terminal. */
static void excerpt(char text[EXCERPT_BYTES], const reader *r, ssize_t at)
{
    ssize_t first = at > SHOWN_BEFORE ? at - SHOWN_BEFORE : 0;
    ssize_t end = r->length > 0 && r->text[r->length - 1] == '\n' ? r->length - 1 : r->length;
    text += sprintf(text, "%s", r->length < 0 ? "(the end)" : first > 0 ? "..." : "");
    for (ssize_t i = first; i < end && i < first + SHOWN; i++) {
        unsigned char c = (unsigned char)r->text[i];
        text += sprintf(text, c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
    }
    (void)sprintf(text, "%s", end > first + SHOWN ? "..." : "");
}

static bool compare_files(const subject *s, FILE *expected, FILE *got, difference *d)
{
    reader a = {.file = expected};
    reader b = {.file = got};
    rewind(expected);
    rewind(got);
    ssize_t at = 0;
    do {
        advance(s, &a);
        advance(s, &b);
        for (at = 0; at < a.length && at < b.length && a.text[at] == b.text[at];)
            at++;
    } while (at == a.length && at == b.length);
    bool same = a.length < 0 && b.length < 0;
    if (!same) {
        d->line = b.line;
        d->byte = b.offset + (uint64_t)at + 1;
        excerpt(d->expected, &a, at);
        excerpt(d->got, &b, at);
    }
    free(a.text);
    free(b.text);
    return same;
}

void describe_status(char text[EXCERPT_BYTES], int status)
{
    (void)snprintf(text, EXCERPT_BYTES, WIFSIGNALED(status) ? "signal %d" : "status %d",
                   WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

difference first_difference(const subject *s, const outcome *expected, const outcome *got)
{
    difference d = {.where = "how it ended"};
    if (got->status != expected->status) {
        describe_status(d.expected, expected->status);
        describe_status(d.got, got->status);
        return d;
    }
    for (size_t i = 0; i <= s->request->files.count; i++) {
        d.where = i == 0 ? "standard output" : s->request->files.texts[i - 1];
        if (got->outputs[i] == NULL)
            return (difference){.where = d.where, .expected = "written", .got = "not written"};
        if (!compare_files(s, expected->outputs[i], got->outputs[i], &d))
            return d;
    }
    return (difference){0};
}
