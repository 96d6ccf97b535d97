#include "records.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 256, PATH_BYTES = 4096 };

static FILE *open_in(char path[PATH_BYTES], const char *folder, const char *file, const char *mode)
{
    (void)snprintf(path, PATH_BYTES, "%s/%s%s", folder, file, mode[0] == 'w' ? ".new" : "");
    FILE *stream = fopen(path, mode);
    if (!stream)
        perror(path);
    return stream;
}

/* Orders a line against a kernel's rows; comments come first. */
static int compare_name(const char *line, const char *name)
{
    size_t length = strlen(name);
    int order = strncmp(line, name, length);
    return order != 0 ? order : line[length] != '\t';
}

static bool parse_words(const char *text, operands *row)
{
    char *end;
    errno = 0;
    row->a = strtoull(text, &end, 16);
    bool found = end != text;
    row->b = *end == '\t' ? strtoull(end, &end, 16) : 0;
    return found && errno == 0 && end[strspn(end, "\r\n")] == '\0';
}

int records_read(const char *folder, const char *file, const sb_kernel *kernel, operands *rows,
                 int capacity)
{
    char path[PATH_BYTES];
    FILE *stream = open_in(path, folder, file, "r");
    if (!stream)
        return -1;
    int count = 0;
    char line[LINE_BYTES];
    for (int number = 1; count < capacity && fgets(line, sizeof line, stream); number++) {
        if (compare_name(line, kernel->name) != 0)
            continue;
        if (!parse_words(line + strlen(kernel->name), &rows[count++])) {
            (void)fprintf(stderr, "%s:%d: expected one or two hex words\n", path, number);
            count = -1;
            break;
        }
    }
    (void)fclose(stream);
    return count;
}

static void write_rows(FILE *stream, const sb_kernel *kernel, const operands *rows, int count)
{
    int digits = 2 * (int)sb_type_size(kernel->input_type);
    for (int i = 0; i < count; i++) {
        (void)fprintf(stream, "%s\t0x%0*" PRIx64, kernel->name, digits, rows[i].a);
        if (kernel->arity == 2)
            (void)fprintf(stream, "\t0x%0*" PRIx64, digits, rows[i].b);
        (void)fputc('\n', stream);
    }
}

bool records_replace(const char *folder, const char *file, const sb_kernel *kernel,
                     const operands *rows, int count)
{
    char path[PATH_BYTES];
    char new_path[PATH_BYTES];
    FILE *old = open_in(path, folder, file, "r");
    if (!old)
        return false;
    FILE *stream = open_in(new_path, folder, file, "w");
    if (!stream) {
        (void)fclose(old);
        return false;
    }
    char line[LINE_BYTES];
    while (fgets(line, sizeof line, old)) {
        int order = compare_name(line, kernel->name);
        if (order >= 0) {
            write_rows(stream, kernel, rows, count);
            count = 0;
        }
        if (order != 0)
            (void)fputs(line, stream);
    }
    write_rows(stream, kernel, rows, count);

    bool failed = ferror(old) || ferror(stream);
    (void)fclose(old);
    if (fclose(stream) != 0 || failed || rename(new_path, path) != 0) {
        perror(new_path);
        (void)remove(new_path);
        return false;
    }
    return true;
}
