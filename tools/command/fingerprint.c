/* samebits fingerprint. The saved form is a line "samebits-fingerprint VERSION fast-revision N",
 * then a line "HASH  KERNEL" for each kernel, sorted by name. */
#include "foreign/foreign.h"
#include "text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Goes up when the layout changes, or the inputs or hash of any released kernel. */
enum { FINGERPRINT_VERSION = 1 };

enum { SEED = 2026, MAX_FILE_BYTES = 1 << 20, HASH_DIGITS = 16 };

typedef struct digest {
    char hash[HASH_DIGITS + 1];
    char name[MAX_SYMBOL_LENGTH + 1];
} digest;

typedef struct saved {
    long fast_revision;
    digest *digests;
    size_t count;
} saved;

static void read_heading(saved *s, const char *path, const char *line)
{
    char version[10];
    char revision[10];
    int fields =
        sscanf(line, " samebits-fingerprint %9[0-9] fast-revision %9[0-9]", version, revision);
    if (fields >= 1 && strtol(version, NULL, 10) != FINGERPRINT_VERSION) {
        die("%.500s is a fingerprint of version %s, and this command makes version %d", path,
            version, FINGERPRINT_VERSION);
    }
    if (fields != 2) {
        die("%.500s is not the output of `samebits fingerprint` without --json", path);
    }
    s->fast_revision = strtol(revision, NULL, 10);
}

static void read_saved(saved *s, const char *path)
{
    size_t size;
    void *bytes = read_file(path, MAX_FILE_BYTES, &size);
    const char *cause;
    static char *text; /* stays reachable when die() exits */
    text = text_to_ascii(bytes, size, &cause);
    free(bytes);
    if (text == NULL) {
        die("%.500s: %s", path, cause);
    }
    s->digests = allocate(size / HASH_DIGITS + 1, sizeof(digest));
    bool has_heading = false;
    size_t number = 0;
    for (char *cursor = text, *line; (line = text_cut(&cursor, "\n")) != NULL;) {
        number++;
        line += strspn(line, " \t");
        digest *d = &s->digests[s->count];
        char extra;
        if (*line == '\0' || *line == '#' || strncmp(line, "samebits: ", 10) == 0) {
            continue; /* the last is our own note on standard error */
        }
        if (!has_heading) {
            read_heading(s, path, line);
            has_heading = true;
        } else if (sscanf(line, "%16[0-9a-f]%*[ \t]%255s %c", d->hash, d->name, &extra) == 2 &&
                   strlen(d->hash) == HASH_DIGITS) {
            s->count++;
        } else {
            die("%.500s, line %zu: '%.40s' is not a hash and a kernel's name", path, number, line);
        }
    }
    free(text);
}

/* The function from --lib, which then is the request's one kernel; or null. */
static foreign *library;

static digest compute(const request *r, size_t index)
{
    const array_kernel *kernel = &r->kernels.entries[index].kernel;
    progress_step(kernel->name, index, r->kernels.count);
    probe p = {.request = r};
    if (library != NULL) {
        foreign_probe(library, &p, kernel, kernel->record, SEED, 0);
    } else {
        probe_run(&p, kernel, kernel->record, SEED, 1);
    }
    probe_close(&p);
    if (p.failed_check != NULL) {
        die("%s", p.failure);
    }
    digest d;
    (void)snprintf(d.hash, sizeof d.hash, "%016" PRIx64, p.hash);
    (void)snprintf(d.name, sizeof d.name, "%s", kernel->name);
    return d;
}

/* The saved hash of the kernel, or null. If it stands twice, one that differs wins. */
static const char *saved_hash(const saved *s, const digest *ours)
{
    const char *found = NULL;
    for (const digest *d = s->digests; d < s->digests + s->count; d++) {
        if (strcmp(d->name, ours->name) == 0 && (found == NULL || strcmp(found, ours->hash) == 0)) {
            found = d->hash;
        }
    }
    return found;
}

static size_t list_unknown(const request *r, const saved *s)
{
    selection all = select_kernels(0, NULL);
    size_t unknown = 0;
    json_open("only_in_file", '[');
    for (const digest *d = s->digests; d < s->digests + s->count; d++) {
        size_t i = 0;
        while (i < all.count && strcmp(all.entries[i].kernel.name, d->name) != 0) {
            i++;
        }
        if (i == all.count && (library == NULL || strcmp(r->symbol, d->name) != 0)) {
            say("%-28s only in the file\n", d->name);
            json_string(NULL, d->name);
            unknown++;
        }
    }
    json_close(']');
    free(all.entries);
    return unknown;
}

static int compare(const request *r)
{
    static saved s; /* stays reachable when die() exits */
    read_saved(&s, r->compare);
    size_t same = 0;
    size_t different = 0;
    json_open("kernels", '[');
    for (size_t i = 0; i < r->kernels.count; i++) {
        digest ours = compute(r, i);
        const char *theirs = saved_hash(&s, &ours);
        const char *verdict = "same";
        if (theirs == NULL) {
            verdict = "not in the file";
        } else if (strcmp(theirs, ours.hash) == 0) {
            same++;
        } else if (r->kernels.entries[i].kernel.result_class == SB_FAST &&
                   s.fast_revision != sb_fast_revision()) {
            verdict = "another fast revision";
        } else {
            verdict = "different";
            different++;
        }
        if (strcmp(verdict, "same") != 0) {
            say("%-28s %s: %s here, %s saved\n", ours.name, verdict, ours.hash,
                theirs != NULL ? theirs : "none");
        }
        json_open(NULL, '{');
        json_string("name", ours.name);
        json_string("hash", ours.hash);
        json_string("saved", theirs);
        json_string("verdict", verdict);
        json_close('}');
    }
    json_close(']');
    if (same + different == 0) {
        die("%.500s has none of these kernels to compare", r->compare);
    }
    size_t left_out = r->kernels.count - same - different + list_unknown(r, &s);
    free(s.digests);
    say("%zu same, %zu different, %zu not compared, on %s\n", same, different, left_out,
        library == NULL ? sb_target() : this_cpu());
    json_bool("ok", different == 0);
    return different == 0 ? 0 : EXIT_DIFFERENT;
}

int run_fingerprint(const request *r)
{
    entry only;
    request with_library = *r;
    if (r->library != NULL) {
        library = foreign_open(r);
        only = foreign_entry(library);
        with_library.kernels = (selection){&only, 1};
        r = &with_library;
    }
    json_integer("fingerprint_version", FINGERPRINT_VERSION);
    json_integer("fast_revision", (uint64_t)sb_fast_revision());
    json_string("target", library == NULL ? sb_target() : NULL);
    if (r->compare != NULL) {
        return compare(r);
    }
    warn("fingerprint on %s", library == NULL ? sb_target() : this_cpu());
    say("samebits-fingerprint %d fast-revision %d\n", FINGERPRINT_VERSION, sb_fast_revision());
    json_open("kernels", '[');
    for (size_t i = 0; i < r->kernels.count; i++) {
        digest d = compute(r, i);
        say("%s  %s\n", d.hash, d.name);
        json_open(NULL, '{');
        json_string("name", d.name);
        json_string("hash", d.hash);
        json_close('}');
    }
    json_close(']');
    return 0;
}
