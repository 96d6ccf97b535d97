#include "bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CELLS = 4096, MAX_COLUMNS = 32, CELL_BYTES = 96, TITLE_BYTES = 512 };

struct bench_table {
    char title[TITLE_BYTES];
    size_t columns;
    size_t count;
    char cells[MAX_CELLS][CELL_BYTES]; /* the headings come first */
};

bench_table *bench_table_open(const char *columns, const char *title, ...)
{
    bench_table *table = bench_alloc(sizeof *table, 0);
    va_list arguments;
    va_start(arguments, title);
    vsnprintf(table->title, sizeof table->title, title, arguments);
    va_end(arguments);

    do {
        size_t length = strcspn(columns, "|");
        bench_cell(table, "%.*s", (int)length, columns);
        columns += length;
    } while (*columns++ && table->count < MAX_COLUMNS);
    table->columns = table->count;
    return table;
}

void bench_cell(bench_table *table, const char *format, ...)
{
    if (table->count == MAX_CELLS) {
        fprintf(stderr, "bench: more than %d cells in \"%s\"\n", MAX_CELLS, table->title);
        exit(EXIT_FAILURE);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(table->cells[table->count++], CELL_BYTES, format, arguments);
    va_end(arguments);
}

void bench_at_most(bench_table *table, double ratio, double limit)
{
    if (isnan(ratio))
        bench_cell(table, "-");
    else
        bench_cell(table, "%.2f", ratio);

    if (isnan(ratio) || limit == 0) {
        bench_cell(table, "-");
        bench_cell(table, "-");
    } else {
        bench_cell(table, "<= %.3g", limit);
        bench_cell(table, "%s", ratio <= limit ? "yes" : "NO");
    }
}

void bench_at_least(bench_table *table, double speed_up, double limit)
{
    bench_at_most(table, 1 / speed_up, limit == 0 ? 0 : 1 / limit);
}

static void print_row(const bench_table *table, size_t first, const int *widths)
{
    for (size_t column = 0; column < table->columns; column++)
        printf("| %-*s ", widths[column], table->cells[first + column]);
    puts("|");
}

static void print_table(const bench_table *table)
{
    int widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->count; i++) {
        int length = (int)strlen(table->cells[i]);
        if (length > widths[i % table->columns])
            widths[i % table->columns] = length;
    }

    printf("### %s\n\n", table->title);
    print_row(table, 0, widths);
    for (size_t column = 0; column < table->columns; column++) {
        putchar('|');
        for (int i = 0; i < widths[column] + 2; i++)
            putchar('-');
    }
    puts("|");
    for (size_t i = table->columns; i + table->columns <= table->count; i += table->columns)
        print_row(table, i, widths);
    putchar('\n');
    fflush(stdout);
}

void bench_table_close(bench_table *table)
{
    if (table->count > table->columns)
        print_table(table);
    bench_free(table);
}
