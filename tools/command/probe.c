/* The helpers of family.h, but for probe_time(), which is in bench.c. */
#include "probe.h"

#include "common/hash.h"
#include "common/show.h"

#include <stdarg.h>
#include <stdlib.h>

enum { ALIGNMENT = 64, EVERY_LENGTH_UP_TO = 70, DEFAULT_MAX_LENGTH = 1024 };

struct block {
    struct block *next;
};

void *probe_alloc(probe *p, size_t n, size_t size)
{
    if (size != 0 && n > SIZE_MAX / 2 / size) {
        die("out of memory");
    }
    struct block *block = allocate(sizeof *block + ALIGNMENT + (n * size), 1);
    block->next = p->blocks;
    p->blocks = block;
    unsigned char *start = (unsigned char *)(block + 1);
    return start + (-(uintptr_t)start % ALIGNMENT);
}

void probe_release(probe *p)
{
    while (p->blocks != NULL) {
        struct block *next = p->blocks->next;
        free(p->blocks);
        p->blocks = next;
    }
}

void *probe_inputs(probe *p, sb_type type, input_kind kind, size_t n)
{
    void *array = probe_alloc(p, n, sb_type_size(type));
    input_fill(&p->rng, type, kind, n, array);
    return array;
}

rng *probe_rng(probe *p)
{
    return &p->rng;
}

size_t probe_below(probe *p, size_t bound)
{
    return (size_t)rng_below(&p->rng, bound);
}

void probe_shuffle(probe *p, size_t size, size_t n, void *array)
{
    for (; n > 1; n--) {
        size_t other = probe_below(p, n);
        uint64_t last = element_load(size, array, n - 1);
        element_store(size, array, n - 1, element_load(size, array, other));
        element_store(size, array, other, last);
    }
}

size_t probe_max_length(const probe *p)
{
    return p->request->max_length == 0 ? DEFAULT_MAX_LENGTH : p->request->max_length;
}

size_t probe_next_length(const probe *p, size_t n)
{
    size_t longest = probe_max_length(p);
    if (n >= longest || p->failed_check != NULL) {
        return 0;
    }
    size_t next = n + 1;
    if (n >= EVERY_LENGTH_UP_TO && !p->request->thorough) {
        size_t power = 1;
        while (power < n) {
            power *= 2;
        }
        next = next < power ? power - 1 : next;
    }
    return next < longest ? next : longest;
}

void probe_note_check(probe *p, const char *check)
{
    for (size_t i = 0; i < p->check_count; i++) {
        if (strcmp(p->checks[i], check) == 0) {
            return;
        }
    }
    if (p->check_count < PROBE_MAX_CHECKS) {
        p->checks[p->check_count++] = check;
    }
}

static void fail(probe *p, const char *check, const char *what, const char *details)
{
    if (p->failed_check == NULL) {
        p->failed_check = check;
        p->failed_target = sb_target();
        (void)snprintf(p->failure, sizeof p->failure,
                       "%s: %s, on %s with %zu thread%s\n  check   %s\n%s", p->kernel->name, what,
                       sb_target(), p->threads, p->threads == 1 ? "" : "s", check, details);
    }
}

bool probe_ok(probe *p, sb_status status)
{
    if (status != SB_OK) {
        char details[256];
        (void)snprintf(details, sizeof details, "  error   %s\n", sb_last_error());
        fail(p, "status", "a call failed", details);
    }
    return status == SB_OK;
}

static size_t size_of(int type)
{
    static const size_t integers[] = {1, 4, 8};
    return type >= PROBE_U8 ? integers[type - PROBE_U8] : sb_type_size((sb_type)type);
}

static shown show_at(int type, const void *array, size_t i)
{
    uint64_t bits = element_load(size_of(type), array, i);
    return type >= PROBE_U8 ? show_bits(size_of(type), bits) : show_element((sb_type)type, bits);
}

bool probe_compare(probe *p, const char *check, int type, size_t n, const void *expected,
                   const void *got, const char *format, ...)
{
    size_t size = size_of(type);
    probe_note_check(p, check);
    p->compared += n;
    if (n == 0 || memcmp(expected, got, n * size) == 0) {
        return true;
    }
    size_t i = 0;
    while (element_load(size, expected, i) == element_load(size, got, i)) {
        i++;
    }
    char which[200];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(which, sizeof which, format, arguments);
    va_end(arguments);
    char details[512];
    (void)snprintf(details, sizeof details,
                   "  case    %s\n  element %zu of %zu\n  before  %s\n  here    %s\n", which, i, n,
                   show_at(type, expected, i).text, show_at(type, got, i).text);
    fail(p, check, "bits differ", details);
    return false;
}

void probe_record(probe *p, int type, size_t n, const void *results)
{
    size_t bytes = n * size_of(type);
    size_t start = p->record_bytes;
    p->hash = hash_array(p->hash, size_of(type), n, results);
    p->record_bytes += bytes;
    p->record_calls++;
    if (!p->compares_records || bytes == 0) {
        return;
    }
    if (!p->has_first_record) {
        p->first_record = realloc(p->first_record, p->record_bytes);
        if (p->first_record == NULL) {
            die("out of memory");
        }
        memcpy(p->first_record + start, results, bytes);
        p->first_record_bytes = p->record_bytes;
    } else if (p->record_bytes > p->first_record_bytes) {
        fail(p, "targets", "more results than in the first run", "");
    } else {
        (void)probe_compare(
            p, p->threads == 1 ? "targets" : "threads", type, n, p->first_record + start, results,
            "recorded array %zu, against %s with 1 thread", p->record_calls, sb_target_at(0));
    }
}

void probe_run(probe *p, const array_kernel *kernel, probe_callback *callback, uint64_t seed,
               size_t threads)
{
    if (callback == NULL || p->failed_check != NULL) {
        return;
    }
    p->kernel = kernel;
    p->rng.state = seed;
    p->threads = threads;
    p->hash = HASH_START;
    p->record_bytes = p->record_calls = 0;
    (void)sb_set_threads(threads);
    callback(p, kernel);
    (void)sb_set_threads(1);
    p->has_first_record = p->first_record != NULL;
    probe_release(p);
}

void probe_close(probe *p)
{
    free(p->first_record);
    p->first_record = NULL;
}
