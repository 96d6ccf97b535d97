#define _GNU_SOURCE
#include "reader.h"

#include "command/output.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Lines ---- */

typedef struct line {
    char text[TRACE_LINE_BYTES + 2];
    int64_t offset, end;
    const char *fields[MOST_FIELDS];
} line;

typedef enum { WHOLE, NO_MORE, CUT, DAMAGED } line_state;

/* Reads an id, or with fewer digits a check. Returns what follows it, or null. */
static const char *read_hex(const char *text, int digits, uint64_t *value)
{
    static const unsigned char PLUS_ONE[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                                9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
    *value = 0;
    for (; digits > 0 && PLUS_ONE[(unsigned char)*text] != 0; digits--)
        *value = *value << 4 | (PLUS_ONE[(unsigned char)*text++] - 1U);
    return digits == 0 ? text : NULL;
}

static bool read_id(const char *text, uint64_t *id)
{
    text = read_hex(text, TRACE_ID_DIGITS, id);
    return text != NULL && *text == '\0';
}

/* Leaves the text without its check. */
static line_state read_line(FILE *file, line *l)
{
    if (fgets_unlocked(l->text, sizeof l->text, file) == NULL)
        return NO_MORE;
    size_t length = strlen(l->text);
    l->offset = l->end;
    l->end += (int64_t)length;
    if (length == 0 || l->text[length - 1] != '\n')
        return feof(file) ? CUT : DAMAGED;
    length -= length > 1 && l->text[length - 2] == '\r' ? 2 : 1;
    uint64_t check = 0;
    if (length <= TRACE_CHECK_DIGITS || l->text[length -= TRACE_CHECK_DIGITS + 1] != '\t' ||
        read_hex(l->text + length + 1, TRACE_CHECK_DIGITS, &check) == NULL)
        return DAMAGED;
    l->text[length] = '\0';
    bool has_control = false; /* which no writer leaves, and a terminal would obey */
    for (size_t i = 0; i < length; i++)
        has_control |= ((unsigned char)l->text[i] < ' ') & (l->text[i] != '\t');
    bool matches = check == trace_digits(trace_hash(l->text, length), TRACE_CHECK_DIGITS);
    return matches && !has_control ? WHOLE : DAMAGED;
}

/* Whether the line has this first field, and so many. The last takes the rest. */
static bool splits_as(line *l, const char *first, size_t count)
{
    size_t length = strlen(first);
    if (strncmp(l->text, first, length) != 0 || l->text[length] != '\t')
        return false;
    char *at = l->text;
    for (size_t i = 1; i < count; i++) {
        if ((at = strchr(at, '\t')) == NULL)
            return false;
        *at++ = '\0';
        l->fields[i] = at;
    }
    return true;
}

static bool read_digests(const char *text, size_t most, uint64_t *digests, size_t *count)
{
    for (*count = 0; text != NULL && *text != '\0' && *count < most; ++*count)
        text = read_hex(text + (*count > 0 && *text == ','), TRACE_ID_DIGITS, &digests[*count]);
    return text != NULL && *text == '\0';
}

/* `texts` receives the ids of the first three members that are texts. */
static bool read_operation(const line *l, operation *o, uint64_t texts[3])
{
    o->kind = (trace_kind)*l->fields[3];
    return (o->kind == TRACE_CURED || o->kind == TRACE_UNCURED || o->kind == TRACE_RANDOM) &&
           read_id(l->fields[4], &texts[0]) && read_id(l->fields[5], &texts[1]) &&
           read_id(l->fields[6], &texts[2]) &&
           read_digests(l->fields[7], TRACE_MOST_INPUTS, o->input_digests, &o->input_count) &&
           read_digests(l->fields[8], TRACE_MOST_OUTPUTS, o->output_digests, &o->output_count);
}

/* ---- The first pass ---- */

__attribute__((format(printf, 2, 3))) static bool fail(trace *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(t->fault, sizeof t->fault, format, arguments);
    va_end(arguments);
    return false;
}

static bool read_header(trace *t, line *l)
{
    if (fgets(l->text, 64, t->file) == NULL)
        return fail(t, "%s", ferror(t->file) ? strerror(errno) : "it is empty");
    l->end = (int64_t)strlen(l->text);
    if (strncmp(l->text, "\x1f\x8b", 2) == 0)
        return fail(t, "it is compressed; unpack it first");
    if (strncmp(l->text, "\xff\xfe", 2) == 0 || strncmp(l->text, "\xfe\xff", 2) == 0)
        return fail(t, "it was saved again as UTF-16; copy the original");
    const char *text = l->text + (strncmp(l->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (strncmp(text, TRACE_MAGIC, strlen(TRACE_MAGIC)) != 0)
        return fail(t, "it is not a trace: it does not start with '%s%d'", TRACE_MAGIC,
                    TRACE_VERSION);
    char *end;
    long version = strtol(text + strlen(TRACE_MAGIC), &end, 10);
    if (version > TRACE_VERSION)
        return fail(t, "it is in format %ld, and this samebits reads format %d; use a later one",
                    version, TRACE_VERSION);
    if (version < 1 || (strcmp(end, "\n") != 0 && strcmp(end, "\r\n") != 0))
        return fail(t, "its first line is damaged or cut short");
    return true;
}

/* Processes and streams start with their ids. */
static int by_id(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void *find(void *const *tree, const char *text)
{
    uint64_t id;
    void **found = read_id(text, &id) ? tfind(&id, tree, by_id) : NULL;
    return found != NULL ? *found : NULL;
}

static void insert(void **tree, void *item)
{
    if (tsearch(item, tree, by_id) == NULL)
        die("out of memory");
}

static bool add_process(trace *t, const line *l)
{
    uint64_t id;
    if (!read_id(l->fields[1], &id) || find(&t->process_tree, l->fields[1]) != NULL)
        return false;
    size_t size = strlen(l->fields[3]) + 1;
    process *p = allocate(1, sizeof *p + size);
    *p = (process){id, strtol(l->fields[2], NULL, 10), memcpy(p + 1, l->fields[3], size)};
    insert(&t->process_tree, p);
    t->process_count++;
    return true;
}

static int64_t new_block(trace *t)
{
    return (t->blocks_end += (int64_t)sizeof(block)) - (int64_t)sizeof(block);
}

static bool add_stream(trace *t, const line *l)
{
    uint64_t id;
    const process *owner = find(&t->process_tree, l->fields[2]);
    if (!read_id(l->fields[1], &id) || find(&t->stream_tree, l->fields[1]) != NULL || owner == NULL)
        return false;
    stream *s = t->streams[t->stream_count++] = allocate(1, sizeof *s);
    s->id = id;
    s->process = owner;
    s->first = s->last = new_block(t);
    (void)snprintf(s->birth, sizeof s->birth, "%s", l->fields[3]);
    (void)snprintf(s->channel, sizeof s->channel, "%s", l->fields[4]);
    s->is_main = strstr(owner->birth, s->birth) != NULL;
    insert(&t->stream_tree, s);
    return true;
}

static bool add_operation(trace *t, const line *l)
{
    static operation o;
    uint64_t texts[3];
    stream *s = find(&t->stream_tree, l->fields[1]);
    if (s == NULL || !read_operation(l, &o, texts) ||
        strtoull(l->fields[2], NULL, 10) != s->count + 1)
        return false;
    s->pending.operations[s->count++ % BLOCK_OPERATIONS] = (summary){
        l->offset, texts[0], trace_hash(o.input_digests, o.input_count * sizeof(uint64_t)),
        trace_hash(o.output_digests, o.output_count * sizeof(uint64_t)), o.kind};
    t->operation_count++;
    if (s->count % BLOCK_OPERATIONS != 0)
        return true;
    s->pending.next = new_block(t);
    errno = ENOSPC;
    if (pwrite(fileno(t->blocks), &s->pending, sizeof(block), s->last) != sizeof(block))
        die("cannot write a temporary file: %s", strerror(errno));
    s->last = s->pending.next;
    return true;
}

static bool add_line(trace *t, line *l)
{
    if (splits_as(l, "op", 9))
        return add_operation(t, l);
    if (splits_as(l, "process", 4))
        return add_process(t, l);
    if (splits_as(l, "stream", 5))
        return add_stream(t, l);
    if (splits_as(l, "end", 2))
        return snprintf(t->ending, sizeof t->ending, "%s", l->fields[1]) > 0;
    return splits_as(l, "text", 3) || splits_as(l, "fact", 4);
}

static int by_thread(const void *left, const void *right)
{
    const stream *a = *(stream *const *)left, *b = *(stream *const *)right;
    int order = (a->process->rank > b->process->rank) - (a->process->rank < b->process->rank);
    order = order != 0 ? order : strcmp(a->process->birth, b->process->birth);
    return order != 0 ? order : strcmp(a->birth, b->birth);
}

static int by_channel(const void *left, const void *right)
{
    int order = strcmp((*(stream *const *)left)->channel, (*(stream *const *)right)->channel);
    return order != 0 ? order : by_thread(left, right);
}

static void sort_streams(trace *t)
{
    qsort(t->streams, t->stream_count, sizeof(stream *), by_thread);
    for (size_t i = 0; i < t->stream_count; i++) {
        stream *s = t->streams[i];
        const stream *before = i > 0 ? t->streams[i - 1] : NULL;
        bool in_rank = before != NULL && before->process->rank == s->process->rank;
        bool in_process = before != NULL && before->process == s->process;
        s->process_number = in_rank ? before->process_number + !in_process : 1;
        s->thread_number =
            in_process ? before->thread_number + (strcmp(before->birth, s->birth) != 0) : 1;
    }
    qsort(t->streams, t->stream_count, sizeof(stream *), by_channel);
}

bool trace_read(trace *t, FILE *file, FILE *blocks)
{
    line l;
    *t = (trace){.path = t->path, .file = file, .blocks = blocks};
    if (fseeko(file, 0, SEEK_SET) != 0)
        return fail(t, "it is a pipe, and a trace is read more than once; save it to a file");
    if (!read_header(t, &l))
        return false;
    t->streams = allocate(MOST_STREAMS, sizeof(stream *)); /* untouched pages cost nothing */
    line_state state;
    for (uint64_t number = 2; (state = read_line(file, &l)) != NO_MORE && state != CUT; number++) {
        if (t->stream_count == MOST_STREAMS || t->process_count == MOST_STREAMS)
            return fail(t, "it has reached the limit of %d streams or processes", MOST_STREAMS);
        if (state == DAMAGED && l.text[strspn(l.text, "\r\n")] == '\0' && *l.text != '\0')
            continue; /* a blank line, from an editor */
        if (state == DAMAGED || !add_line(t, &l))
            return fail(t, "it is damaged at line %" PRIu64 ": %s", number,
                        state == DAMAGED ? "the line does not match its check"
                                         : "the line does not follow from those before it");
    }
    if (ferror(file))
        return fail(t, "%s", strerror(errno));
    if (state == CUT)
        *t->ending = '\0';
    t->size = l.end;
    sort_streams(t);
    return true;
}

void trace_free(trace *t)
{
    tdestroy(t->stream_tree, free);
    tdestroy(t->process_tree, free);
    free(t->streams);
    (void)fclose(t->file);
    (void)fclose(t->blocks);
}

/* ---- Afterwards ---- */

bool is_python(const stream *s)
{
    return strcmp(s->channel, "torch") == 0 || strcmp(s->channel, "numpy") == 0;
}

bool is_single_call(const stream *s)
{
    return strstr(s->channel, "-call") != NULL;
}

bool is_run(const stream *s)
{
    return !is_python(s) && !is_single_call(s) && strcmp(s->channel, "blas") != 0;
}

const summary *next_operation(cursor *c)
{
    const stream *s = c->stream;
    if (s == NULL || c->count == s->count)
        return NULL;
    if (c->count % BLOCK_OPERATIONS == 0) {
        int64_t at = c->count == 0 ? s->first : c->block.next;
        if (at == s->last)
            c->block = s->pending;
        else if (pread(fileno(c->trace->blocks), &c->block, sizeof(block), at) != sizeof(block))
            die("cannot read a temporary file: %s", strerror(errno));
    }
    return &c->block.operations[c->count++ % BLOCK_OPERATIONS];
}

const char *fact_named(const facts *f, const char *name)
{
    for (size_t i = 0; i < f->count; i++)
        if (strcmp(f->names[i], name) == 0)
            return f->values[i];
    return NULL;
}

static void set_fact(facts *f, const char *name, const char *value)
{
    size_t i = 0;
    while (i < f->count && strcmp(f->names[i], name) != 0)
        i++;
    if (i < MOST_FACTS) {
        (void)snprintf(f->names[i], sizeof *f->names, "%s", name);
        (void)snprintf(f->values[i], sizeof *f->values, "%s", value);
        f->count += i == f->count;
    }
}

void trace_look_up(const trace *t, int64_t offset, const process *p, operation *o, facts *f)
{
    line l = {0};
    uint64_t ids[3] = {0}, id;
    char *const texts[] = {o->what, o->module, o->place};
    memset(o, 0, sizeof *o);
    f->count = 0;
    if (fseeko(t->file, offset, SEEK_SET) != 0 || read_line(t->file, &l) != WHOLE ||
        !splits_as(&l, "op", 9) || !read_operation(&l, o, ids))
        die("%.500s changed while it was being read", t->path);
    rewind(t->file);
    l.end = 0;
    for (line_state state; l.end < offset && (state = read_line(t->file, &l)) != NO_MORE;) {
        if (state == WHOLE && splits_as(&l, "fact", 4) && read_id(l.fields[1], &id) && id == p->id)
            set_fact(f, l.fields[2], l.fields[3]);
        if (state == WHOLE && splits_as(&l, "text", 3) && read_id(l.fields[1], &id))
            for (size_t i = 0; i < 3; i++)
                if (ids[i] == id)
                    (void)snprintf(texts[i], TRACE_LINE_BYTES, "%s", l.fields[2]);
    }
}
