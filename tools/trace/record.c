/* This process's part of the trace: its file, its threads and their streams. */
#define _GNU_SOURCE
#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ID "%012" PRIx64
enum { HIGH_DESCRIPTOR = 200, REMEMBERED = 1 << 16 };

_Thread_local unsigned trace_depth;
bool trace_has_torch;

static _Thread_local trace_thread *this_thread;
static pthread_key_t thread_key;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct {
    char path[PATH_MAX];
    char wanted[64];
    bool is_on;
    int file, holder;
    struct stat identity;
    pid_t pid;
    uint64_t id; /* 0 until the process has a line */
    trace_thread *threads;
} process = {.file = -1, .holder = -1};

/* Of texts and facts. One that is forgotten is written again. */
static uint64_t written[REMEMBERED];

/* A program may close our descriptor, and open a file of its own under that number. */
static bool holds_file(void)
{
    struct stat now;
    return fstat(process.file, &now) == 0 && now.st_dev == process.identity.st_dev &&
           now.st_ino == process.identity.st_ino;
}

static int descriptor(void)
{
    if (!holds_file()) {
        int low = open(process.path, O_WRONLY | O_APPEND | O_CLOEXEC);
        int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
        if (high >= 0)
            (void)close(low);
        process.file = high >= 0 ? high : low;
        if (process.file >= 0)
            (void)fstat(process.file, &process.identity);
    }
    return process.file;
}

static void give_up(void)
{
    process.is_on = false;
    (void)dprintf(STDERR_FILENO, "samebits: cannot write %s: %s; process %d is no longer traced\n",
                  process.path, strerror(errno), getpid());
}

#define APPEND(...)                                                                                \
    do {                                                                                           \
        int file = process.is_on ? descriptor() : -1;                                              \
        if (process.is_on && (file < 0 || !trace_append(file, __VA_ARGS__)))                       \
            give_up();                                                                             \
    } while (0)

static uint64_t id_of(const char *text)
{
    return trace_digits(trace_hash(text, strlen(text)), TRACE_ID_DIGITS);
}

static uint64_t text_id(const char *text)
{
    uint64_t id = id_of(text);
    if (written[id % REMEMBERED] != id)
        APPEND("text\t" ID "\t%s", id, text);
    return written[id % REMEMBERED] = id;
}

static void introduce_process(void)
{
    if (process.id != 0)
        return;
    /* The clock tells apart the programs that one process runs in turn. */
    char birth[1024];
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    trace_process_birth(birth, sizeof birth - 32);
    (void)sprintf(birth + strlen(birth), "+%016llx", now.tv_sec * 1000000000ULL + now.tv_nsec);
    process.id = id_of(birth);
    APPEND("process\t" ID "\t%ld\t%s", process.id, trace_rank(), birth);
    trace_describe_machine();
}

void samebits_trace_fact(const char *name, const char *value)
{
    (void)pthread_mutex_lock(&lock);
    introduce_process();
    uint64_t key = id_of(name) ^ process.id, fact = key ^ id_of(value);
    if (written[key % REMEMBERED] != fact)
        APPEND("fact\t" ID "\t%s\t%s", process.id, name, value);
    written[key % REMEMBERED] = fact;
    (void)pthread_mutex_unlock(&lock);
}

static void list_digests(char *text, size_t count, size_t most, const uint64_t *digests)
{
    *text = '\0';
    for (size_t i = 0; i < count && i < most; i++) {
        bool covers_more = i + 1 == most && count > most;
        uint64_t digest =
            covers_more ? trace_hash(digests + i, (count - i) * sizeof *digests) : digests[i];
        text += sprintf(text, "%s" ID, i > 0 ? "," : "", trace_digits(digest, TRACE_ID_DIGITS));
    }
}

void trace_record(trace_thread *thread, trace_stream *stream, const trace_operation *o)
{
    char inputs[128], outputs[128];
    (void)pthread_mutex_lock(&lock);
    introduce_process();
    if (stream->id == 0) {
        (void)snprintf(inputs, sizeof inputs, ID "%s%s", process.id, thread->birth,
                       stream->channel);
        stream->id = id_of(inputs);
        APPEND("stream\t" ID "\t" ID "\t%s\t%s", stream->id, process.id, thread->birth,
               stream->channel);
    }
    list_digests(inputs, o->inputs, TRACE_MOST_INPUTS, o->digests);
    list_digests(outputs, o->outputs, TRACE_MOST_OUTPUTS, o->digests + o->inputs);
    uint64_t what = text_id(o->what), module = text_id(o->module), place = text_id(o->place);
    APPEND("op\t" ID "\t%" PRIu64 "\t%c\t" ID "\t" ID "\t" ID "\t%s\t%s", stream->id,
           ++stream->count, o->kind, what, module, place, inputs, outputs);
    (void)pthread_mutex_unlock(&lock);
}

/* ---- Threads and processes come and go ---- */

static void start_afresh(trace_thread *thread)
{
    *thread = (trace_thread){.next = thread->next, .streams = {{"blas"}, {"numpy"}, {"torch"}}};
    trace_thread_birth(thread->birth, sizeof thread->birth);
}

trace_thread *trace_this_thread(void)
{
    if (!process.is_on || this_thread != NULL)
        return process.is_on ? this_thread : NULL;
    (void)pthread_mutex_lock(&lock);
    this_thread = calloc(1, sizeof *this_thread);
    if (this_thread != NULL) {
        start_afresh(this_thread);
        this_thread->next = process.threads;
        process.threads = this_thread;
        (void)pthread_setspecific(thread_key, this_thread);
    } else {
        give_up();
    }
    (void)pthread_mutex_unlock(&lock);
    return this_thread;
}

static void end_thread(void *ending)
{
    trace_thread *thread = ending;
    trace_depth++; /* for good, since other destructors may follow */
    (void)pthread_mutex_lock(&lock);
    trace_end_runs(thread);
    for (trace_thread **link = &process.threads; *link != NULL; link = &(*link)->next) {
        if (*link == thread) {
            *link = thread->next;
            break;
        }
    }
    (void)pthread_mutex_unlock(&lock);
    free(thread->runs);
    free(thread);
}

static void before_fork(void)
{
    (void)pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
    (void)pthread_mutex_unlock(&lock);
}

static void in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    if (process.holder >= 0)
        (void)close(process.holder);
    process.holder = -1;
    process.pid = getpid();
    process.id = 0;
    process.threads = this_thread;
    if (this_thread != NULL) {
        free(this_thread->runs);
        this_thread->next = NULL;
        start_afresh(this_thread);
    }
}

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("SAMEBITS_TRACE"), *wanted = getenv("SAMEBITS_TRACE_SAVE");
    (void)pthread_key_create(&thread_key, end_thread);
    (void)pthread_atfork(before_fork, in_parent, in_child);
    (void)snprintf(process.path, sizeof process.path, "%s", path != NULL ? path : "");
    (void)snprintf(process.wanted, sizeof process.wanted, "%s", wanted != NULL ? wanted : "");
    process.pid = getpid();
    process.is_on = *process.path != '\0';
}

/* A child of vfork() shares this memory. A signal's handler may have broken into a call of ours. */
__attribute__((destructor)) static void finish(void)
{
    struct timespec soon = {.tv_sec = time(NULL) + 2};
    if (getpid() != process.pid || pthread_mutex_timedlock(&lock, &soon) != 0)
        return;
    for (trace_thread *thread = process.threads; thread != NULL; thread = thread->next)
        if (thread != this_thread || trace_depth == 0)
            trace_end_runs(thread);
    process.is_on = false;
    (void)pthread_mutex_unlock(&lock);
}

/* The usual end of a forked worker, which runs no destructor. */
EXPORT void _exit(int status)
{
    finish();
    for (;;)
        (void)syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

/* ---- For Python ---- */

int samebits_trace_open(const char *path)
{
    (void)pthread_mutex_lock(&lock);
    int file = process.is_on ? -1 : trace_create(path);
    int error = process.is_on ? EALREADY : file < 0 ? errno : 0;
    if (error == 0) {
        (void)snprintf(process.path, sizeof process.path, "%s", path);
        memset(written, 0, sizeof written);
        for (trace_thread *thread = process.threads; thread != NULL; thread = thread->next)
            for (trace_stream *s = thread->streams; s < thread->streams + CHANNEL_COUNT; s++)
                s->id = s->count = 0;
        process.holder = file;
        process.id = 0;
        process.is_on = true;
    }
    (void)pthread_mutex_unlock(&lock);
    return error;
}

int samebits_trace_close(void)
{
    (void)pthread_mutex_lock(&lock);
    int error = 0;
    if (process.holder >= 0) {
        error = !process.is_on ? EIO : trace_append(process.holder, "end\tstatus 0") ? 0 : errno;
        (void)close(process.holder);
    }
    if (holds_file())
        (void)close(process.file);
    process.file = process.holder = -1;
    process.is_on = false;
    (void)pthread_mutex_unlock(&lock);
    return error;
}

bool trace_is_wanted(const trace_stream *stream)
{
    size_t length = strlen(stream->channel);
    return strncmp(process.wanted, stream->channel, length) == 0 && process.wanted[length] == ':' &&
           strtoull(process.wanted + length + 1, NULL, 10) == stream->count + 1;
}

int samebits_trace_enter(int channel)
{
    trace_thread *thread = trace_depth == 0 ? trace_this_thread() : NULL;
    if (thread == NULL)
        return 0;
    trace_depth++;
    trace_has_torch = trace_has_torch || channel == CHANNEL_TORCH;
    trace_end_runs(thread);
    return 1 + trace_is_wanted(&thread->streams[channel]);
}

void samebits_trace_leave(void)
{
    trace_depth--;
}

void samebits_trace_record(int channel, const trace_operation *operation)
{
    char lines[1024] = "";
    trace_operation placed = *operation;
    if (placed.place == NULL) {
        trace_add_python_line(lines, sizeof lines);
        placed.place = lines;
    }
    trace_record(this_thread, &this_thread->streams[channel], &placed);
}

const char *samebits_trace_folder(int channel)
{
    static _Thread_local char folder[PATH_MAX + 64];
    const trace_stream *stream = &this_thread->streams[channel];
    int length = snprintf(folder, sizeof folder, "%s.%s-%" PRIu64, process.path, stream->channel,
                          stream->count + 1);
    for (int other = 2; mkdir(folder, 0777) != 0; other++) {
        if (errno != EEXIST) {
            (void)dprintf(STDERR_FILENO, "samebits: cannot make %s: %s\n", folder, strerror(errno));
            return NULL;
        }
        (void)snprintf(folder + length, sizeof folder - (size_t)length, ".%d", other);
    }
    (void)dprintf(STDERR_FILENO, "samebits: saving %s; to run it again: python3 %s/replay.py\n",
                  process.wanted, folder);
    return folder;
}
