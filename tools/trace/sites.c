/* The places that call libm and BLAS, and the function that each would have reached. */
#define _GNU_SOURCE
#include "watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic(const trace_site *) buckets[4096];
static void (*find_python_line)(char *text, size_t size);

static const struct link_map *object_at(const void *address)
{
    Dl_info info;
    void *object = NULL;
    return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? object : NULL;
}

/* The handle stays open, so that the function stays loaded. */
static void *find_from(const struct link_map *object, const char *symbol)
{
    void *handle = object != NULL ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle != NULL ? dlsym(handle, symbol) : NULL;
    return found != NULL && object_at(found) != object_at(buckets) ? found : NULL;
}

/* As the loader would: among the global libraries, and then among the caller's own, as for the BLAS
 * in a wheel. After a tail call the caller is unknown, so any library must do. */
static void *find_function(const char *symbol, const struct link_map *caller)
{
    static const char *const OLD_VERSIONS[] = {"GLIBC_2.15", "GLIBC_2.17"}; /* of __exp_finite */
    void *found = dlsym(RTLD_NEXT, symbol);
    for (size_t i = 0; found == NULL && i < sizeof OLD_VERSIONS / sizeof *OLD_VERSIONS; i++)
        found = dlvsym(RTLD_NEXT, symbol, OLD_VERSIONS[i]);
    found = found != NULL ? found : find_from(caller, symbol);
    for (const struct link_map *o = object_at(buckets); found == NULL && o != NULL; o = o->l_next)
        found = find_from(o, symbol);
    (void)dlerror();
    return found;
}

static bool is_torch(const struct link_map *object)
{
    static const char *const NAMES[] = {"*/libtorch*", "*/libdnnl*", "*/libmkl*", "*/libsleef*"};
    for (size_t i = 0; object != NULL && i < sizeof NAMES / sizeof *NAMES; i++)
        if (fnmatch(NAMES[i], object->l_name, 0) == 0)
            return true;
    return false;
}

const trace_site *trace_site_of(const char *symbol, const void *caller)
{
    _Atomic(const trace_site *) *bucket =
        &buckets[(uintptr_t)caller % (sizeof buckets / sizeof *buckets)];
    for (const trace_site *site = *bucket; site != NULL; site = site->next)
        if (site->caller == caller && site->symbol == symbol)
            return site;

    int error = errno;
    const struct link_map *object = object_at(caller);
    void *function = find_function(symbol, object);
    trace_site *site = malloc(sizeof *site);
    if (function == NULL || site == NULL) {
        (void)dprintf(STDERR_FILENO, "samebits: cannot pass on a call of %s: %s\n", symbol,
                      function == NULL ? "no library has it" : "out of memory");
        _exit(127);
    }
    *site = (trace_site){caller, symbol, function, is_torch(object), *bucket};
    while (!atomic_compare_exchange_weak(bucket, &site->next, site))
        ;
    errno = error;
    return site;
}

static bool file_of(const struct link_map *object, char path[PATH_MAX])
{
    return object != NULL &&
           realpath(*object->l_name != '\0' ? object->l_name : "/proc/self/exe", path) != NULL;
}

void trace_name_library(const char *fact, const trace_site *site)
{
    char path[PATH_MAX];
    if (file_of(object_at(site->function), path))
        samebits_trace_fact(fact, path);
}

/* The file's time lets `samebits diff` see that it is still the same file. */
void trace_add_site(char *text, size_t size, const trace_site *site)
{
    char path[PATH_MAX];
    struct stat facts;
    const struct link_map *object = object_at(site->caller);
    size_t used = strlen(text);
    if (file_of(object, path) && stat(path, &facts) == 0)
        (void)snprintf(text + used, size - used, "%s%s+0x%zx@%lld", used > 0 ? "\t" : "", path,
                       (size_t)((uintptr_t)site->caller - 1 - object->l_addr),
                       (long long)facts.st_mtime);
}

void samebits_trace_find_lines(void (*find)(char *text, size_t size))
{
    find_python_line = find;
}

void trace_add_python_line(char *text, size_t size)
{
    if (find_python_line != NULL)
        find_python_line(text, size);
}
