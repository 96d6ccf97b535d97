/* The source line of an address in a program, by binutils' addr2line. */
#define _GNU_SOURCE
#include "diff.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its two lines: the function, and the file with the line. What it does not know starts with ?. */
static void ask(char *program, char *address, char *answer, size_t size)
{
    int ends[2];
    pid_t child;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    (void)posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *words[] = {"addr2line", "-Cfe", program, address, NULL};
    bool runs = posix_spawnp(&child, *words, &actions, NULL, words, environ) == 0;
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)close(ends[1]);
    for (ssize_t got; size > 1 && (got = read(ends[0], answer, size - 1)) > 0; size -= (size_t)got)
        answer += got;
    (void)close(ends[0]);
    if (runs)
        (void)waitpid(child, NULL, 0);
}

void find_source(char *place, size_t size)
{
    char *time = strrchr(place, '@'), *plus = strrchr(place, '+');
    if (*place != '/' || time == NULL || plus == NULL || plus > time ||
        strncmp(plus, "+0x", 3) != 0)
        return;
    char answer[1024] = "";
    struct stat facts;
    *time = *plus = '\0';
    if (stat(place, &facts) == 0 && S_ISREG(facts.st_mode) &&
        facts.st_mtime == strtoll(time + 1, NULL, 10))
        ask(place, plus + 1, answer, sizeof answer);
    *plus = '+';

    char *rest = answer;
    char *function = strsep(&rest, "\n"), *line = strsep(&rest, "\n");
    if (line != NULL && *line != '\0' && strchr(line, '?') == NULL) {
        char *remark = strstr(line, " (discriminator");
        if (remark != NULL)
            *remark = '\0';
        (void)snprintf(place, size, "%s", line);
    }
    if (*function != '\0' && *function != '?')
        (void)snprintf(place + strlen(place), size - strlen(place), ", in %s", function);
}
