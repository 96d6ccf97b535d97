/* Reads the command line. getopt would take the -1.5 of `eval exp -1.5` for options. */
#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct option {
    const char *name;
    bool takes_text;
    const char *commands;
} option;

static const option OPTIONS[] = {
    {"--json", false, "sweep bench eval info fingerprint check diff"},
    {"--max-length", true, "sweep bench"},
    {"--value", true, "sweep eval"},
    {"--values", true, "sweep eval"},
    {"--comma", true, "sweep eval"},
    {"--column", true, "sweep eval"},
    {"--seed", true, "sweep"},
    {"--skip", true, "sweep"},
    {"--thorough", false, "sweep"},
    {"--any-nan", false, "sweep fingerprint"},
    {"--lib", true, "sweep bench fingerprint"},
    {"--symbol", true, "sweep bench fingerprint"},
    {"--signature", true, "sweep bench fingerprint"},
    {"--type", true, "sweep bench fingerprint"},
    {"--output-type", true, "sweep bench fingerprint"},
    {"--length", true, "bench"},
    {"--threads", true, "bench"},
    {"--target", true, "eval fingerprint"},
    {"--compare", true, "fingerprint"},
    {"--only", true, "run check trace"},
    {"--keep-openmp", false, "run check trace"},
    {"--report", false, "run"},
    {"--file", true, "check"},
    {"--ignore", true, "check"},
    {"--timeout", true, "check sweep bench fingerprint"},
    {"-o", true, "trace"},
    {"--output", true, "trace"},
    {"--samebits", false, "trace"},
    {"--save", true, "trace"},
};

/* An option with its text, or, with an empty name, a plain argument. */
typedef struct argument {
    const char *name;
    const char *text;
} argument;

static bool is(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static const option *find_option(const char *command, const char *word)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const option *nearest = OPTIONS;
    for (const option *o = OPTIONS; o < OPTIONS + (sizeof OPTIONS / sizeof *OPTIONS); o++) {
        if (is(name, o->name)) {
            if (strstr(o->commands, command) == NULL) {
                die("%s takes no %s; see `samebits %s --help`", command, name, command);
            }
            return o;
        }
        if (strstr(o->commands, command) != NULL &&
            edit_distance(name, o->name) < edit_distance(name, nearest->name)) {
            nearest = o;
        }
    }
    if (edit_distance(name, nearest->name) <= 2) {
        die("unknown option '%s'; did you mean %s?", name, nearest->name);
    }
    die("unknown option '%s'; see `samebits %s --help`", name, command);
}

/* Reads one argument at *at, and moves past it. */
static argument next_argument(const char *command, int count, char **words, int *at)
{
    const char *word = words[(*at)++];
    if (word[0] != '-' || (word[1] != '-' && is(command, "eval"))) {
        return (argument){"", word};
    }
    const option *o = find_option(command, word);
    const char *equals = strchr(word, '=');
    if (!o->takes_text) {
        if (equals != NULL) {
            die("%s takes no value", o->name);
        }
        return (argument){o->name, ""};
    }
    if (equals == NULL && (*at == count || strncmp(words[*at], "--", 2) == 0)) {
        die("%s needs a value", o->name);
    }
    return (argument){o->name, equals != NULL ? equals + 1 : words[(*at)++]};
}

static uint64_t read_whole(argument a, uint64_t least, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(a.text, &end, 10);
    if (!isdigit((unsigned char)a.text[0]) || *end != '\0' || errno != 0 || number < least ||
        number > most) {
        die("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%.100s'", a.name, least,
            most, a.text);
    }
    return number;
}

enum { FIRST_PRODUCT_CHECK = 1 << 16 };

unsigned check_bit(const char *name)
{
    static const char *const of_products[] = {"layout", "batch", "padding", "order", "threads"};
    for (unsigned check = SB_SWEEP_OFFSET; sb_sweep_check_name(check) != NULL; check *= 2) {
        if (is(name, sb_sweep_check_name(check))) {
            return check;
        }
    }
    for (size_t i = 0; i < sizeof of_products / sizeof *of_products; i++) {
        if (is(name, of_products[i])) {
            return (unsigned)FIRST_PRODUCT_CHECK << i;
        }
    }
    return 0;
}

static unsigned read_check(const char *name)
{
    if (check_bit(name) == 0) {
        die("--skip takes offset, stride, in-place, chunks, neighbours, page-edge, layout, batch, "
            "padding, order or threads, not '%.100s'",
            name);
    }
    return check_bit(name);
}

static comma_rule read_comma_rule(const char *text)
{
    if (!is(text, "decimal") && !is(text, "separator")) {
        die("--comma takes decimal or separator, not '%.100s'", text);
    }
    return is(text, "decimal") ? COMMA_DECIMAL : COMMA_SEPARATOR;
}

static void set_once(const char **slot, argument a)
{
    if (*slot != NULL) {
        die("%s is given twice", a.name);
    }
    *slot = a.text;
}

static void append(text_list *list, argument a)
{
    if (list->count == CHECK_MAX_LISTED) {
        die("%s may be given at most %d times", a.name, CHECK_MAX_LISTED);
    }
    list->texts[list->count++] = a.text;
}

static double read_seconds(argument a)
{
    const int most = 1000000;
    char *end;
    double seconds = strtod(a.text, &end);
    if (*end != '\0' || !(seconds > 0 && seconds <= most)) {
        die("%s takes seconds, above 0 and up to %d, not '%.100s'", a.name, most, a.text);
    }
    return seconds;
}

static bool takes_program(const char *command)
{
    return is(command, "run") || is(command, "check") || is(command, "trace");
}

int own_arguments(const char *command, int count, char **arguments)
{
    int at = takes_program(command) ? 0 : count;
    for (; at < count && arguments[at][0] == '-' && !is(arguments[at], "--"); at++) {
        for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++) {
            if (OPTIONS[i].takes_text && is(arguments[at], OPTIONS[i].name) && at + 1 < count &&
                !is(arguments[at + 1], "--")) {
                at++;
                break;
            }
        }
    }
    return at;
}

static void read_program(request *r, const char *command, int count, char **arguments)
{
    int own = own_arguments(command, count, arguments);
    r->seconds = CHECK_SECONDS;
    for (int at = 0; at < own;) {
        argument a = next_argument(command, own, arguments, &at);
        r->keep_openmp = r->keep_openmp || is(a.name, "--keep-openmp");
        r->report = r->report || is(a.name, "--report");
        r->on_samebits = r->on_samebits || is(a.name, "--samebits");
        if (is(a.name, "--only") || is(a.name, "--save")) {
            set_once(is(a.name, "--only") ? &r->only : &r->save, a);
        } else if (is(a.name, "-o") || is(a.name, "--output")) {
            set_once(&r->output, a);
        } else if (is(a.name, "--file") || is(a.name, "--ignore")) {
            append(is(a.name, "--file") ? &r->files : &r->ignored, a);
        } else if (is(a.name, "--timeout")) {
            r->seconds = read_seconds(a);
        }
    }
    r->program = arguments + own + (own < count && is(arguments[own], "--"));
    if (r->program[0] == NULL) {
        die("%s needs a program, as in `samebits %s -- ./a.out`", command, command);
    }
}

static void read_traces(request *r, int count, char **arguments)
{
    for (int at = 0; at < count;) {
        argument a = next_argument("diff", count, arguments, &at);
        if (is(a.name, "") && r->files.count++ < 2) {
            r->files.texts[r->files.count - 1] = a.text;
        }
    }
    if (r->files.count != 2) {
        die("diff takes two traces, as in `samebits diff a.trace b.trace`");
    }
}

static void apply_option(request *r, const char *command, argument a)
{
    const struct {
        const char *name;
        const char **slot;
    } texts[] = {{"--lib", &r->library},     {"--symbol", &r->symbol},
                 {"--type", &r->type},       {"--signature", &r->signature},
                 {"--compare", &r->compare}, {"--output-type", &r->output_type}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (is(a.name, texts[i].name)) {
            set_once(texts[i].slot, a);
        }
    }
    if (is(a.name, "--max-length")) {
        r->max_length =
            read_whole(a, 1, is(command, "sweep") ? SB_SWEEP_MAX_LENGTH : BENCH_MAX_LENGTH);
    } else if (is(a.name, "--length")) {
        if (r->length_count == BENCH_MAX_LENGTHS) {
            die("--length may be given at most %d times", BENCH_MAX_LENGTHS);
        }
        r->lengths[r->length_count++] = read_whole(a, 1, BENCH_MAX_LENGTH);
    } else if (is(a.name, "--threads")) {
        r->threads = read_whole(a, 1, SB_MAX_THREADS);
    } else if (is(a.name, "--seed")) {
        r->seed = read_whole(a, 0, UINT64_MAX);
    } else if (is(a.name, "--skip")) {
        r->skip |= read_check(a.text);
    } else if (is(a.name, "--timeout")) {
        r->seconds = read_seconds(a);
    } else if (is(a.name, "--thorough")) {
        r->thorough = true;
    } else if (is(a.name, "--any-nan")) {
        r->any_nan = true;
    } else if (is(a.name, "--target") && sb_set_target(a.text) != SB_OK) {
        die("%s", sb_last_error());
    }
}

void *read_file(const char *path, size_t limit, size_t *size)
{
    FILE *file = is(path, "-") ? stdin : fopen(path, "rb");
    if (file == NULL) {
        die("cannot open %.500s: %s", path, strerror(errno));
    }
    void *bytes = allocate(limit + 1, 1); /* untouched pages cost nothing */
    *size = fread(bytes, 1, limit + 1, file);
    int error = ferror(file) ? errno : 0;
    if (file != stdin) {
        (void)fclose(file);
    }
    if (error != 0 || *size > limit) {
        free(bytes);
        if (error != 0) {
            die("cannot read %.500s: %s", path, strerror(error));
        }
        die("%.500s is larger than the limit of %zu MiB", path, limit >> 20);
    }
    return bytes;
}

static void add_file(value_list *list, const char *path, values_format format)
{
    size_t size;
    void *bytes = read_file(path, VALUES_MAX_BYTES, &size);
    values_remark remark;
    bool ok = values_parse(list, bytes, size, format, &remark);
    free(bytes);
    if (remark.line != 0) {
        (ok ? warn : die)("%.500s, line %zu: %s", path, remark.line, remark.text);
    } else if (!ok) {
        die("%.500s: %s", path, remark.text);
    }
}

static void add_text(value_list *list, const char *text, comma_rule comma)
{
    values_remark remark;
    if (!values_parse(list, text, strlen(text), (values_format){comma, 0}, &remark) ||
        remark.line != 0) {
        die("bad value: %s", remark.text);
    }
}

/* Values apply to element-wise kernels, and bit patterns to those of their width. */
static void keep_fitting(request *r, const char *command, size_t count, const char *const *names)
{
    for (size_t n = 0; n < count; n++) {
        selection named = select_kernels(1, &names[n]);
        bool elementwise = false;
        bool fits = false;
        for (const entry *e = named.entries; e < named.entries + named.count; e++) {
            elementwise = elementwise || e->elementwise != NULL;
            fits = fits || (e->elementwise != NULL && values_fit(&r->values, e->kernel.type));
        }
        free(named.entries);
        if (!elementwise) {
            die("%s takes values for element-wise functions only, and %s is not one", command,
                names[n]);
        }
        if (!fits) {
            die("%s takes no %zu-bit input, so the bit patterns do not fit it", names[n],
                8 * r->values.pattern_size);
        }
    }
    size_t kept = 0;
    for (const entry *e = r->kernels.entries; e < r->kernels.entries + r->kernels.count; e++) {
        if (e->elementwise != NULL && values_fit(&r->values, e->kernel.type)) {
            r->kernels.entries[kept++] = *e;
        }
    }
    r->kernels.count = kept;
    if (kept == 0 && r->library == NULL) {
        die("no kernel takes %zu-bit inputs", 8 * r->values.pattern_size);
    }
}

static void check_combination(const request *r, const char *command, size_t name_count)
{
    if ((r->library == NULL) != (r->symbol == NULL)) {
        die("--lib and --symbol go together");
    }
    if (r->library == NULL && (r->signature != NULL || r->type != NULL || r->output_type != NULL)) {
        die("--signature, --type and --output-type describe a kernel from --lib");
    }
    if (r->library == NULL && r->skip >= FIRST_PRODUCT_CHECK) {
        die("--skip layout, batch, padding, order and threads are for a product from --lib");
    }
    if (r->library == NULL && r->seconds != 0 &&
        (is(command, "bench") || is(command, "fingerprint"))) {
        die("%s takes --timeout only for a function from --lib", command);
    }
    if (r->library == NULL && r->any_nan && is(command, "fingerprint")) {
        die("fingerprint takes --any-nan only for a function from --lib");
    }
    if (r->library != NULL && *r->library == '\0') {
        die("--lib needs a file");
    }
    if (r->library != NULL && name_count > 0) {
        die("give either functions of samebits or --lib, not both");
    }
    if (r->length_count > 0 && r->max_length != 0) {
        die("give either --length or --max-length, not both");
    }
    if (is(command, "eval") && (name_count == 0 || r->values.count == 0)) {
        die("eval needs a function and values, as in `samebits eval exp_f32 1.5`");
    }
}

void request_read(request *r, const char *command, int count, char **arguments)
{
    if (takes_program(command)) {
        read_program(r, command, count, arguments);
        return;
    }
    if (is(command, "diff")) {
        read_traces(r, count, arguments);
        return;
    }
    values_format format = {0};
    for (int at = 0; at < count;) {
        argument a = next_argument(command, count, arguments, &at);
        apply_option(r, command, a);
        if (is(a.name, "--comma")) {
            format.comma = read_comma_rule(a.text);
        } else if (is(a.name, "--column")) {
            format.column = read_whole(a, 1, VALUES_MAX_COUNT);
        }
    }

    /* The names are gathered at the front of the arguments, which have been read by then. */
    const char **names = (const char **)arguments;
    size_t name_count = 0;
    for (int at = 0; at < count;) {
        argument a = next_argument(command, count, arguments, &at);
        if (is(a.name, "") && (name_count == 0 || !is(command, "eval"))) {
            names[name_count++] = a.text;
        } else if (is(a.name, "") || is(a.name, "--value")) {
            add_text(&r->values, a.text, format.comma);
        } else if (is(a.name, "--values")) {
            add_file(&r->values, a.text, format);
        }
    }
    check_combination(r, command, name_count);
    r->kernels = select_kernels(name_count, names);
    if (r->values.count > 0) {
        keep_fitting(r, command, name_count, names);
    }
}

void request_free(request *r)
{
    free(r->kernels.entries);
    values_free(&r->values);
}
