#include "records.h"

#include "tools/common/hash.h"

#include <ctype.h>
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

static void write_rows(FILE *stream, const char *file, const sb_kernel *kernel,
                       const operands *rows, int count)
{
    bool inputs = strcmp(file, RECORDS_DIGESTS) != 0 && strcmp(file, RECORDS_PROOFS) != 0;
    int digits = inputs ? 2 * (int)sb_type_size(kernel->input_type) : 0;
    for (int i = 0; i < count; i++) {
        (void)fprintf(stream, "%s\t0x%0*" PRIx64, kernel->name, digits, rows[i].a);
        if (inputs && kernel->arity == 2)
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
            write_rows(stream, file, kernel, rows, count);
            count = 0;
        }
        if (order != 0)
            (void)fputs(line, stream);
    }
    write_rows(stream, file, kernel, rows, count);

    bool failed = ferror(old) || ferror(stream);
    (void)fclose(old);
    if (fclose(stream) != 0 || failed || rename(new_path, path) != 0) {
        perror(new_path);
        (void)remove(new_path);
        return false;
    }
    return true;
}

uint64_t records_source_hash(const sb_kernel *kernel)
{
    for (const source_hash *s = SOURCE_HASHES; s->name; s++)
        if (strcmp(s->name, kernel->name) == 0 || strcmp(s->name, kernel->function) == 0)
            return rng_mix(hash_word(s->hash, element_from_double(SB_F64, kernel->max_ulp)));
    return 0;
}

/* Reads a bit pattern of this type, and moves past it. */
static bool parse_pattern(char **text, sb_type type, uint64_t *bits)
{
    const char *start = *text + strspn(*text, " \t");
    errno = 0;
    *bits = strtoull(start, text, 16);
    return isxdigit((unsigned char)*start) && errno == 0 &&
           *bits / 2 < element_format_of(type).sign;
}

static bool parse_case(char *line, given_case *c)
{
    char type[8];
    int used = 0;
    *c = (given_case){.type = SB_F16};
    if (sscanf(line, "%31s %7s%n", c->function, type, &used) != 2)
        return false;
    while (c->type < SB_F64 && strcmp(type, sb_type_name(c->type)) != 0)
        c->type++;
    char *rest = line + used;
    if (strcmp(type, sb_type_name(c->type)) != 0 || !parse_pattern(&rest, c->type, &c->in.a))
        return false;
    c->arity = *rest == ',' ? 2 : 1;
    rest += c->arity - 1;
    return (c->arity == 1 || parse_pattern(&rest, c->type, &c->in.b)) &&
           parse_pattern(&rest, c->type, &c->result) && rest[strspn(rest, " \t\r\n")] == '\0';
}

static const char *read_cases(FILE *stream, given_case **cases, size_t *count, size_t *line_number)
{
    char *line = NULL;
    size_t line_bytes = 0;
    size_t capacity = 0;
    const char *problem = NULL;
    while (!problem && getline(&line, &line_bytes, stream) >= 0) {
        ++*line_number;
        if (line[0] == '#' || line[strspn(line, " \t\r\n")] == '\0')
            continue;
        if (*count == capacity) {
            given_case *more = realloc(*cases, (2 * capacity + 64) * sizeof *more);
            if (!more) {
                problem = "out of memory";
                break;
            }
            *cases = more;
            capacity = 2 * capacity + 64;
        }
        if (!parse_case(line, &(*cases)[(*count)++]))
            problem = "expected FUNCTION TYPE INPUT[,INPUT] RESULT, with bit patterns in hex";
    }
    free(line);
    if (!problem && ferror(stream))
        return "cannot be read";
    return problem || *count > 0 ? problem : "holds no cases";
}

given_case *records_read_cases(const char *path, size_t *count)
{
    FILE *stream = fopen(path, "r");
    if (!stream) {
        perror(path);
        return NULL;
    }
    given_case *cases = NULL;
    size_t line_number = 0;
    *count = 0;
    const char *problem = read_cases(stream, &cases, count, &line_number);
    (void)fclose(stream);
    if (!problem)
        return cases;
    (void)fprintf(stderr, "%s:%zu: %s\n", path, line_number, problem);
    free(cases);
    return NULL;
}

bool is_case_of(const given_case *c, const sb_kernel *kernel)
{
    return kernel->input_type == c->type && kernel->output_type == c->type &&
           kernel->arity == c->arity && strcmp(kernel->function, c->function) == 0;
}
