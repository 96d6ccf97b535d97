/* Today's library beside the released one, in one process.
 *
 * This program links neither, and loads both with RTLD_LOCAL. Otherwise one copy's calls of its own
 * public functions would go to the other copy. */
#include "bench.h"
#include "element.h"
#include "rng.h"
#include "work.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double LIMIT = 1.03;
static const double SECONDS = 0.4;
enum { TRIES = 4, TYPES = SB_F64 + 1 };

static const char USAGE[] =
    "usage: ./dev bench release [short | large | threads] [NAME...]\n"
    "Times today's library beside the released one: one table or all three, and only the rows\n"
    "whose names contain a NAME. SAMEBITS_LIBRARY names a file to time in place of today's.";

typedef struct contest {
    library today, released;
    void *x[TYPES], *w[TYPES], *y;
    char **names; /* ends with null */
} contest;

_Noreturn static void fail(const char *what, const char *why)
{
    fprintf(stderr, "bench: %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void *find(void *handle, const char *name)
{
    void *function = dlsym(handle, name);
    if (!function)
        fail(name, dlerror());
    return function;
}

static library load(const char *variable)
{
    const char *path = getenv(variable);
    void *handle = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!handle)
        fail(variable, path ? dlerror() : "not set; `./dev bench release` sets it");
    if (dlsym(RTLD_DEFAULT, "sb_version"))
        fail(path, "a copy of samebits that is already loaded would take over its calls");

    library sb;
#define FIND(name) sb.name = (__typeof__(sb.name))find(handle, "sb_" #name);
    LIBRARY_FUNCTIONS(FIND)
#undef FIND
    return sb;
}

static void *uniform_array(sb_type type, size_t size, double bound, unsigned slot)
{
    rng r = {slot};
    void *array = bench_alloc(MOST_ELEMENTS * size, slot);
    for (size_t i = 0; i < MOST_ELEMENTS; i++) {
        double unit = ((double)(rng_next(&r) >> 11) * 0x1p-52) - 1;
        element_store(size, array, i, element_from_double(type, bound * unit));
    }
    return array;
}

/* Makes the call once, so that a refusal is never timed. */
static call checked_call(const contest *c, const library *sb, const work *w)
{
    call made = {*w, *sb, NULL, c->x[w->type], c->w[w->type], c->y};
    if (w->kernel && !(made.kernel = sb->find_kernel(w->kernel)))
        fail(w->kernel, "no such kernel");
    if (w->run(&made) != SB_OK)
        fail(w->name, sb->last_error());
    return made;
}

static void run(void *context)
{
    const call *c = context;
    (void)c->work.run(c);
}

static void add_sizes(bench_table *table, const work *w)
{
    if (w->m == 0)
        bench_cell(table, "%zu", w->n);
    else if (w->k == 0)
        bench_cell(table, "%zu x %zu", w->m, w->n);
    else
        bench_cell(table, "%zu x %zu x %zu", w->m, w->n, w->k);
}

/* A miss is timed again, with both sides keeping their best: noise passes, and a loss stays. */
static void add_row(bench_table *table, const contest *c, const work *w)
{
    call calls[] = {checked_call(c, &c->today, w), checked_call(c, &c->released, w)};
    bench_case cases[] = {{.run = run, .context = &calls[0]}, {.run = run, .context = &calls[1]}};
    double today = INFINITY;
    double released = INFINITY;
    int tries = 0;
    do {
        bench_time(2, cases, SECONDS);
        today = fmin(today, cases[0].ns);
        released = fmin(released, cases[1].ns);
    } while (++tries < TRIES && today > LIMIT * released);

    bench_cell(table, "%s", w->name);
    bench_cell(table, "%s", c->today.type_name(w->type));
    add_sizes(table, w);
    bench_cell(table, "%.1f", today);
    bench_cell(table, "%.1f", released);
    bench_at_most(table, today / released, LIMIT);
}

static bool is_wanted(char **names, const work *w)
{
    for (char **name = names; *name; name++)
        if (strstr(w->name, *name))
            return true;
    return !*names;
}

typedef struct section {
    const char *name;
    const char *title;
    const work *list;
    size_t threads;
} section;

enum { SECTION_COUNT = 3 };
static const section SECTIONS[SECTION_COUNT] = {
    {"short", "Short calls", SHORT_WORK, 1},
    {"large", "Large calls on one thread", LARGE_WORK, 1},
    {"threads", "Large calls on two threads", LARGE_WORK, 2},
};

/* Returns the number of rows. */
static size_t print_section(const contest *c, const section *s)
{
    size_t rows = 0;
    (void)c->today.set_threads(s->threads);
    (void)c->released.set_threads(s->threads);
    bench_table *table = bench_table_open("name|type|size|today|released|" BENCH_VERDICT_COLUMNS,
                                          "%s, %s, ns a call", s->title, c->today.target());
    for (const work *w = s->list; w->name; w++) {
        if (is_wanted(c->names, w)) {
            add_row(table, c, w);
            rows++;
        }
    }
    bench_table_close(table);
    return rows;
}

int main(int argc, char **argv)
{
    if (argc > 1 && argv[1][0] == '-') {
        puts(USAGE);
        return strcmp(argv[1], "--help") == 0 ? EXIT_SUCCESS : 2;
    }
    const section *only = NULL;
    for (const section *s = SECTIONS; argc > 1 && s < SECTIONS + SECTION_COUNT; s++)
        if (strcmp(argv[1], s->name) == 0)
            only = s;

    contest c = {.today = load("SAMEBITS_LIBRARY"),
                 .released = load("SAMEBITS_RELEASED_LIBRARY"),
                 .y = bench_alloc(MOST_ELEMENTS * sizeof(double), 1),
                 .names = argv + (only ? 2 : 1)};
    if (strcmp(c.today.target(), c.released.target()) != 0)
        fail(c.today.target(), "the released library runs another target; set SAMEBITS_TARGET");
    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        c.x[type] = uniform_array(type, c.today.type_size(type), 4, 0);
        c.w[type] = uniform_array(type, c.today.type_size(type), 0.125, 2);
    }

    size_t rows = 0;
    for (const section *s = SECTIONS; s < SECTIONS + SECTION_COUNT; s++)
        if (!only || s == only)
            rows += print_section(&c, s);
    if (rows == 0)
        fail(c.names[0], "no row has such a name");
    return EXIT_SUCCESS;
}
