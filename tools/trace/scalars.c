/* Calls of libm, folded into runs.
 *
 * Each function has its own stream, and a vector call counts as its lanes' calls. So a loop gives
 * the same runs whether or not the compiler vectorised it, or merged sin and cos. A run ends when
 * it is full, or when its thread starts any other kind of operation. */
#include "watch.h"

#include "common/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Runs start short, so that a crash loses few calls of a function that is seldom called. */
enum { FIRST_RUN = 64, DOUBLINGS = 6, MOST_SITES = 4, MOST_SINGLES = 1 << 20 };

typedef struct run {
    trace_stream stream, singles;
    size_t calls, site_count;
    uint64_t digests[2];
    const trace_site *sites[MOST_SITES];
    char place[1024];
} run;

struct trace_runs {
    size_t open;         /* how many have calls */
    const run *wanted;   /* by --save: while it lasts, every call of the thread has its own line */
    size_t singles_left; /* which bounds those */
    run runs[];
};

static void end_run(trace_thread *thread, size_t function)
{
    const trace_function *f = &TRACE_FUNCTIONS[function];
    run *r = &thread->runs->runs[function];
    char what[128];
    (void)snprintf(what, sizeof what, "%s\targuments of %zu call%s\t%s[%zu]", f->name, r->calls,
                   r->calls == 1 ? "" : "s", f->type, r->calls);
    const uint64_t digests[] = {rng_mix(r->digests[0]), rng_mix(r->digests[1])};
    trace_record(thread, &r->stream,
                 &(trace_operation){f->kind, what, "", r->place, 1, 1, digests});
    r->calls = 0;
    thread->runs->open--;
    if (trace_is_wanted(&r->stream))
        thread->runs->wanted = r;
    else if (thread->runs->wanted == r)
        thread->runs->wanted = NULL;
}

void trace_end_runs(trace_thread *thread)
{
    for (size_t i = 0; thread->runs != NULL && thread->runs->open > 0 && i < TRACE_FUNCTION_COUNT;
         i++)
        if (thread->runs->runs[i].calls > 0)
            end_run(thread, i);
}

static struct trace_runs *new_runs(void)
{
    struct trace_runs *all = calloc(1, sizeof *all + TRACE_FUNCTION_COUNT * sizeof(run));
    for (size_t i = 0; all != NULL && i < TRACE_FUNCTION_COUNT; i++) {
        run *r = &all->runs[i];
        const char *name = TRACE_FUNCTIONS[i].name;
        (void)snprintf(r->stream.channel, sizeof r->stream.channel, "%s", name);
        (void)snprintf(r->singles.channel, sizeof r->singles.channel, "%s-call", name);
        all->wanted = trace_is_wanted(&r->stream) ? r : all->wanted;
        all->singles_left = MOST_SINGLES;
    }
    return all;
}

static uint64_t with_bytes(uint64_t digest, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < 8 ? size - at : 8);
        digest = hash_word(digest, word);
    }
    return digest;
}

static void add_call(uint64_t digests[2], const trace_function *f, const char *const operands[3])
{
    for (size_t i = 0; i < 3; i++)
        digests[i / 2] = with_bytes(digests[i / 2], operands[i], f->sizes[i]);
}

/* In place of a module, it has the bits of the call. */
static void record_single(trace_thread *thread, const trace_site *site, size_t function,
                          const char *const operands[3])
{
    const trace_function *f = &TRACE_FUNCTIONS[function];
    char what[64], bits[160], place[1024] = "";
    (void)snprintf(what, sizeof what, "%s\targuments\t%s", f->name, f->type);
    char *at = bits + sprintf(bits, "%s(", f->name);
    for (size_t i = 0; i < 3; i++) {
        at += sprintf(at, "%s", i == 0 ? "0x" : i == 2 ? ") = 0x" : f->sizes[i] > 0 ? ", 0x" : "");
        for (size_t byte = f->sizes[i]; byte-- > 0;)
            at += sprintf(at, "%02x", (unsigned char)operands[i][byte]);
    }
    trace_add_python_line(place, sizeof place);
    trace_add_site(place, sizeof place, site);
    uint64_t digests[] = {HASH_START, HASH_START};
    add_call(digests, f, operands);
    const uint64_t mixed[] = {rng_mix(digests[0]), rng_mix(digests[1])};
    trace_record(thread, &thread->runs->runs[function].singles,
                 &(trace_operation){f->kind, what, bits, place, 1, 1, mixed});
}

static void note_site(run *r, const trace_site *site)
{
    for (size_t i = 0; i < r->site_count; i++)
        if (r->sites[i] == site)
            return;
    if (r->site_count < MOST_SITES) {
        r->sites[r->site_count++] = site;
        trace_add_site(r->place, sizeof r->place, site);
    }
}

/* A call from tqdm starts none, since a progress bar's arithmetic follows the clock. */
static bool start_run(trace_thread *thread, run *r, const trace_site *site)
{
    *r->place = '\0';
    trace_add_python_line(r->place, sizeof r->place);
    if (strstr(r->place, "/tqdm/std.py:") != NULL)
        return false;
    if (r->stream.count == 0)
        trace_name_library(strncmp(site->symbol, "_ZGV", 4) == 0 ? "libmvec" : "libm", site);
    thread->runs->open++;
    r->digests[0] = r->digests[1] = HASH_START;
    r->site_count = 0;
    return true;
}

void trace_scalars(const trace_site *site, size_t function, size_t n, const void *a, const void *b,
                   const void *y)
{
    int error = errno;
    const trace_function *f = &TRACE_FUNCTIONS[function];
    trace_thread *thread = trace_is_hidden(site) ? NULL : trace_this_thread();
    if (thread != NULL && thread->runs == NULL)
        thread->runs = new_runs();
    for (size_t i = 0; i < n && thread != NULL && thread->runs != NULL; i++) {
        run *r = &thread->runs->runs[function];
        const char *const operands[] = {(const char *)a + i * f->sizes[0],
                                        (const char *)b + i * f->sizes[1],
                                        (const char *)y + i * f->sizes[2]};
        if (r->calls == 0 && !start_run(thread, r, site))
            break;
        r->calls++;
        note_site(r, site);
        add_call(r->digests, f, operands);
        if (thread->runs->wanted != NULL && thread->runs->singles_left > 0) {
            thread->runs->singles_left--;
            record_single(thread, site, function, operands);
        }
        if (r->calls == (size_t)FIRST_RUN
                            << (r->stream.count < DOUBLINGS ? r->stream.count : DOUBLINGS))
            end_run(thread, function);
    }
    errno = error;
}
