/* Looks into a program's file for what would keep the drop-ins out in silence. */
#include "programs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_INTERPRETERS = 4 }; /* the kernel's limit on scripts that run scripts */

static bool can_run(const char *path)
{
    struct stat facts;
    if (access(path, X_OK) != 0 || stat(path, &facts) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(facts.st_mode);
}

const char *find_executable(const char *name)
{
    static char path[PATH_MAX];
    if (strchr(name, '/') != NULL)
        return can_run(name) ? name : NULL;
    int error = ENOENT;
    const char *rest = getenv("PATH");
    for (rest = rest != NULL ? rest : "/bin:/usr/bin"; *name != '\0'; rest++) {
        int length = (int)strcspn(rest, ":");
        (void)snprintf(path, sizeof path, "%.*s%s%s", length, rest, length > 0 ? "/" : "./", name);
        if (can_run(path))
            return path;
        error = errno == EACCES ? EACCES : error;
        rest += length;
        if (*rest == '\0')
            break;
    }
    errno = error;
    return NULL;
}

static bool read_at(int file, void *to, size_t size, uint64_t offset)
{
    return pread(file, to, size, (off_t)offset) == (ssize_t)size;
}

static bool is_privileged(const char *path)
{
    struct stat facts;
    const mode_t setgid = S_ISGID | S_IXGRP;
    return (stat(path, &facts) == 0 &&
            ((facts.st_mode & S_ISUID) || (facts.st_mode & setgid) == setgid)) ||
           getxattr(path, "security.capability", NULL, 0) > 0;
}

/* The linker puts this process's own header here. */
extern const ElfW(Ehdr) __ehdr_start;

static const char *fault_of_elf(int file, const char *path)
{
    ElfW(Ehdr) header;
    if (!read_at(file, &header, sizeof header, 0))
        return NULL;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return "is built for another kind of CPU than samebits is";
    ElfW(Phdr) segment;
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment))
            return NULL;
        if (segment.p_type != PT_INTERP)
            continue;
        char loader[PATH_MAX] = "";
        (void)!pread(file, loader, sizeof loader - 1, (off_t)segment.p_offset);
        return strstr(loader, "ld-musl") != NULL ? "is built for musl, and samebits for glibc"
                                                 : NULL;
    }
    if (strstr(path, "/ld-linux") != NULL || strstr(path, "/ld.so") != NULL)
        return NULL; /* the loader itself, as a command */
    return "is linked statically, so no library can be preloaded; link it dynamically";
}

static const char *fault_of(const char *path, int depth)
{
    static char message[PATH_MAX + 128];
    char start[256] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    (void)!read(file, start, sizeof start - 1);
    bool is_script = strncmp(start, "#!", 2) == 0;
    const char *fault = NULL;
    if (!is_script && is_privileged(path))
        fault = "is setuid, setgid or has capabilities, so the loader ignores preloaded libraries";
    else if (strncmp(start, ELFMAG, SELFMAG) == 0)
        fault = fault_of_elf(file, path);
    if (file >= 0)
        (void)close(file);

    if (is_script && depth < MOST_INTERPRETERS) {
        char *interpreter = start + 2 + strspn(start + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return fault_of(interpreter, depth + 1);
    }
    if (fault == NULL)
        return NULL;
    (void)snprintf(message, sizeof message, "%s%s %s", depth > 0 ? "the script's interpreter " : "",
                   path, fault);
    return message;
}

const char *why_no_preload(const char *path)
{
    return fault_of(path, 0);
}

int check_program(const char *name)
{
    const char *path = find_executable(name);
    if (path == NULL) {
        int error = errno;
        warn("cannot run %.500s: %s", name, strerror(error));
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    const char *fault = why_no_preload(path);
    if (fault != NULL)
        die("%s", fault);
    return 0;
}
