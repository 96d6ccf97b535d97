/* Finds the drop-ins, and makes the environment that loads them. */
#include "programs.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *library;
} PARTS[] = {
    {"libm", "libsamebits-libm.so.0"},
    {"blas", "libsamebits-blas.so.0"},
    {"lapack", "libsamebits-lapack.so.0"},
    {"numpy", "samebits-python/sitecustomize.py"},
    {"torch", "samebits-python/sitecustomize.py"},
};

#define NO_LAPACK                                                                                  \
    "this samebits was built without LAPACK; install liblapack-dev (Debian, Ubuntu), and build "   \
    "it again"

/* From the command's own folder: as installed, and in a build directory. */
static const char *const FOLDERS[] = {DROPINS_FROM_BINDIR, "../../src/dropin", "../trace"};

static char found[PART_COUNT][PATH_MAX], found_watcher[PATH_MAX];

unsigned read_parts(const char *list)
{
    unsigned parts = list == NULL ? ~0U : 0;
    for (const char *name = list; name != NULL; name = *name == ',' ? name + 1 : NULL) {
        size_t length = strcspn(name, ",");
        size_t i = 0;
        while (i < PART_COUNT &&
               (strlen(PARTS[i].name) != length || strncmp(name, PARTS[i].name, length) != 0))
            i++;
        if (i == PART_COUNT)
            die("--only takes libm, blas, lapack, numpy and torch, not '%.*s'", (int)length, name);
        parts |= 1U << i;
        name += length;
    }
    if (*LAPACK_BUILD == '\0' && parts >> LAPACK & 1) {
        if (list != NULL)
            die(NO_LAPACK);
        warn(NO_LAPACK ". Until then LAPACK may vary; --only without lapack accepts that");
        parts &= ~(1U << LAPACK);
    }
    return parts | (parts >> LAPACK & 1) << BLAS;
}

static void find_dropin(const char *library, char path[PATH_MAX])
{
    char own[PATH_MAX];
    if (realpath("/proc/self/exe", own) == NULL)
        die("cannot find the samebits command's own folder: /proc/self/exe: %s", strerror(errno));
    *strrchr(own, '/') = '\0';
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++) {
        char folder[PATH_MAX];
        if (snprintf(path, PATH_MAX, "%s/%s", own, FOLDERS[i]) < PATH_MAX &&
            realpath(path, folder) != NULL &&
            snprintf(path, PATH_MAX, "%s/%s", folder, library) < PATH_MAX &&
            access(path, R_OK) == 0) {
            if (strpbrk(path, ":;") != NULL)
                die("the loader cannot take a path with ':' or ';', as in %.500s", path);
            return;
        }
    }
    die("%s is missing from %.500s/%s; install samebits again", library, own, FOLDERS[0]);
}

void find_dropins(unsigned parts)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        if (parts >> i & 1)
            find_dropin(PARTS[i].library, found[i]);
}

void find_watchers(void)
{
    find_dropins(1U << TORCH);
    find_dropin("libsamebits-trace.so.0", found_watcher);
}

void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        die("cannot set %s: %s", name, strerror(errno));
}

static void put_first(const char *name, const char *item, size_t length)
{
    const char *rest = getenv(name);
    rest = rest != NULL ? rest : "";
    if (strncmp(rest, item, length) == 0 && (rest[length] == ':' || rest[length] == '\0'))
        return;
    char *list = allocate(length + strlen(rest) + 2, 1);
    (void)sprintf(list, "%.*s%s%s", (int)length, item, *rest != '\0' ? ":" : "", rest);
    set_variable(name, list);
    free(list);
}

static void preload(const char *path)
{
    /* LD_PRELOAD ends a name at a space, but LD_LIBRARY_PATH does not. */
    if (strchr(path, ' ') != NULL) {
        const char *name = strrchr(path, '/');
        put_first("LD_LIBRARY_PATH", path, (size_t)(name - path));
        path = name + 1;
    }
    put_first("LD_PRELOAD", path, strlen(path));
}

/* The limit also binds a program that sets its own count. SAMEBITS_OPENMP_HELD keeps the count that
 * was asked for, with 0 for none, for the PyTorch backend. */
static void hold_openmp(void)
{
    if (getenv("SAMEBITS_OPENMP_HELD") == NULL) {
        const char *asked = getenv("OMP_NUM_THREADS");
        long count = asked != NULL ? strtol(asked, NULL, 10) : 0;
        char text[24];
        count = count < 0 ? 0 : count;
        (void)snprintf(text, sizeof text, "%ld", count < SB_MAX_THREADS ? count : SB_MAX_THREADS);
        set_variable("SAMEBITS_OPENMP_HELD", text);
        if (count > 0 && getenv("SAMEBITS_THREADS") == NULL)
            set_variable("SAMEBITS_THREADS", text);
    }
    set_variable("OMP_NUM_THREADS", "1");
    set_variable("OMP_THREAD_LIMIT", "1");
}

static void enter_part(size_t i)
{
    if (i < NUMPY)
        preload(found[i]);
    else
        put_first("PYTHONPATH", found[i], (size_t)(strrchr(found[i], '/') - found[i]));
}

void enter_watchers(void)
{
    enter_part(TORCH);
    preload(found_watcher);
}

void enter_samebits(unsigned parts, bool keep_openmp)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        if (parts >> i & 1)
            enter_part(i);
    if (getenv("SAMEBITS_TRACE") != NULL) { /* they would miss every call, behind the drop-ins */
        find_watchers();
        enter_watchers();
    }
    static const char *const BACKENDS[] = {"", "numpy", "torch", "numpy,torch"};
    set_variable("SAMEBITS_PYTHON", BACKENDS[parts >> NUMPY & 3]);
    if (!keep_openmp)
        hold_openmp();
}

part part_of(const char *path)
{
    part i = 0;
    while (i < PART_COUNT && strstr(path, PARTS[i].library) == NULL)
        i++;
    return i;
}
