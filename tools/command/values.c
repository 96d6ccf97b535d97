/* A text is cut into lines, a line into cells at tabs, semicolons and quotes, a cell into words at
 * spaces, and a word into values at commas. */
#include "values.h"

#include "text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";
static const char WRAPPING[] = " \"'[]{}";
static const char AMBIGUOUS_COMMA[] = "may be one number or several: pass --comma decimal or "
                                      "--comma separator, and do not group thousands";

typedef struct parser {
    value_list *list;
    values_format format;
    values_remark *remark;
    size_t line;
    bool in_list; /* after a bracket, the text is a program's: its numbers have no local spelling */
} parser;

__attribute__((format(printf, 2, 3))) static bool note(const parser *p, const char *format, ...)
{
    p->remark->line = p->line;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(p->remark->text, sizeof p->remark->text, format, arguments);
    va_end(arguments);
    return false;
}

static char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    size_t length = strlen(text);
    while (length > 0 && strchr(unwanted, text[length - 1]) != NULL) {
        text[--length] = '\0';
    }
    return text;
}

static const char *past_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

/* Whether the text is the end of a number: perhaps a fraction after one of the marks, and perhaps
 * an exponent. */
static bool is_number_end(const char *text, const char *marks)
{
    if (*text != '\0' && strchr(marks, *text) != NULL) {
        text += 1 + strspn(text + 1, DIGITS);
    }
    if (*text == 'e' || *text == 'E') {
        text = past_sign(text + 1);
        text += strspn(text, DIGITS);
    }
    return *text == '\0';
}

/* Whether the text reads as one number with its thousands grouped: "1,234.5", "12 000". */
static bool is_grouped(const char *text, char separator)
{
    text = past_sign(text);
    size_t lead = strspn(text, DIGITS);
    const char *end = text + lead;
    while (*end == separator && strspn(end + 1, DIGITS) == 3) {
        end += 4;
    }
    return lead >= 1 && lead <= 3 && *text != '0' && end > text + lead && is_number_end(end, ".,");
}

static bool has_decimal_comma(const char *text)
{
    text = past_sign(text);
    text += strspn(text, DIGITS);
    return *text == ',' && isdigit((unsigned char)text[1]) && is_number_end(text, ",");
}

static bool append(const parser *p, user_value v)
{
    value_list *list = p->list;
    if (list->count == VALUES_MAX_COUNT) {
        return note(p, "more than %d values", VALUES_MAX_COUNT);
    }
    if (list->count == list->capacity) {
        size_t capacity = (2 * list->capacity) + 16;
        user_value *items = realloc(list->items, capacity * sizeof *items);
        if (items == NULL) {
            return note(p, "out of memory");
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = v;
    return true;
}

static bool refuse(const parser *p, const char *text, const char *cause)
{
    return note(p, "'%.40s%s' %s", text, strlen(text) > 40 ? "..." : "", cause);
}

static bool read_value(const parser *p, const char *text)
{
    user_value v;
    const char *cause = value_read(text, &v);
    if (cause != NULL) {
        return refuse(p, text, cause);
    }
    if (v.pattern_size != 0) {
        if (p->list->pattern_size != 0 && p->list->pattern_size != v.pattern_size) {
            return refuse(p, text, "has another width than an earlier bit pattern");
        }
        p->list->pattern_size = v.pattern_size;
    }
    return append(p, v);
}

static bool is_ambiguous(const parser *p, const char *text)
{
    return p->format.comma == COMMA_UNSTATED && !p->in_list && strchr(text, ',') != NULL &&
           (has_decimal_comma(text) || is_grouped(text, ',') || is_grouped(text, '.'));
}

static bool read_word(const parser *p, char *word)
{
    if (p->format.comma == COMMA_DECIMAL) {
        if (strchr(word, '.') != NULL && strpbrk(word, "xX") == NULL) {
            return refuse(p, word, "has a point, though the decimal mark is a comma");
        }
        if (has_decimal_comma(word)) {
            *strchr(word, ',') = '.';
        }
        return *word == '\0' || read_value(p, word);
    }
    if (is_ambiguous(p, word)) {
        return refuse(p, word, AMBIGUOUS_COMMA);
    }
    for (char *piece; (piece = text_cut(&word, ",")) != NULL;) {
        piece = trim(piece, WRAPPING);
        if (*piece != '\0' && !read_value(p, piece)) {
            return false;
        }
    }
    return true;
}

static bool read_cell(const parser *p, char *cell)
{
    cell = trim(cell, WRAPPING);
    if (!p->in_list && is_grouped(cell, ' ')) {
        return refuse(p, cell, "may be one number or several: drop the spaces, or add semicolons");
    }
    for (char *word; (word = text_cut(&cell, " ")) != NULL;) {
        size_t length = strlen(word);
        while (length > 0 && word[length - 1] == ',') {
            word[--length] = '\0';
        }
        if (!read_word(p, trim(word, WRAPPING))) {
            return false;
        }
    }
    return true;
}

static bool read_cells(const parser *p, char *line)
{
    for (char *cell; (cell = text_cut(&line, "\t;|\"")) != NULL;) {
        if (!read_cell(p, cell)) {
            return false;
        }
        if (line != NULL && *line == ',') {
            line++; /* after a closing quote, it cannot be a decimal mark */
        }
    }
    return true;
}

/* The line's columns end at the first of these that it has outside quotes. */
static char find_delimiter(const parser *p, const char *line)
{
    for (const char *d = p->format.comma == COMMA_DECIMAL ? "\t;|" : "\t;|,"; *d != '\0'; d++) {
        if (line[text_span_unquoted(line, *d)] != '\0') {
            return *d;
        }
    }
    return ' ';
}

/* Narrows the line to the chosen column. */
static bool choose_column(const parser *p, char **line)
{
    char *at = trim(*line, " ");
    char delimiter = find_delimiter(p, at);
    if (delimiter == ',' && is_ambiguous(p, at)) {
        return refuse(p, at, AMBIGUOUS_COMMA);
    }
    for (size_t column = 1; column < p->format.column; column++) {
        at += text_span_unquoted(at, delimiter);
        if (*at == '\0') {
            return refuse(p, *line, "has too few columns");
        }
        at += 1 + strspn(at + 1, " ");
    }
    at[text_span_unquoted(at, delimiter)] = '\0';
    *line = at;
    return true;
}

/* Words, none of which begins like a number or stands for a missing one. */
static bool is_heading(const char *line)
{
    static const char BETWEEN[] = " \t,;|\"'[]{}()=:+-.?$";
    static const char *const missing[] = {"n/a", "na", "null", "none"};
    bool has_word = false;
    while (*(line += strspn(line, BETWEEN)) != '\0') {
        size_t length = strcspn(line, BETWEEN);
        char *end;
        (void)strtod(line, &end);
        if (isdigit((unsigned char)*line) || end == line + length) {
            return false;
        }
        for (size_t i = 0; i < sizeof missing / sizeof *missing; i++) {
            if (length == strlen(missing[i]) && strncasecmp(line, missing[i], length) == 0) {
                return false;
            }
        }
        has_word = true;
        line += length;
    }
    return has_word;
}

/* "#N/A", "#DIV/0!", "#NAME?" and their kin, which would pass for comments. */
static bool is_spreadsheet_error(const char *text)
{
    size_t length = strspn(text, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", 4) == 0 ||
           (length > 3 && (text[length] == '!' || text[length] == '?'));
}

/* Microsoft's C library printed "1.#INF", "-1.#IND" and "1.#QNAN", and rounded them to "1.#J". */
static bool is_microsoft_special(const char *line, const char *mark)
{
    return mark - line >= 2 && mark[0] == '#' && mark[-2] == '1' && strchr(".,", mark[-1]) &&
           strspn(mark + 1, "IJQRST") > 0 && !islower((unsigned char)mark[2]);
}

static bool read_lines(parser *p, char *text)
{
    size_t before = p->list->count;
    const char *heading = NULL;
    bool has_bracket = false;
    for (char *line; (line = text_cut(&text, "\n")) != NULL;) {
        p->line++;
        char *comment = line + strcspn(line, "#");
        if (is_spreadsheet_error(comment)) {
            return refuse(p, comment, "is a spreadsheet's error, not a value");
        }
        if (is_microsoft_special(line, comment)) {
            return refuse(p, comment - 2, "is Microsoft's way to print inf or nan: write those");
        }
        *comment = '\0';
        if (line[strspn(line, " \t,;|")] == '\0' || strncmp(line, "```", 3) == 0) {
            continue;
        }
        bool is_first = p->list->count == before;
        if (p->format.column != 0 && !(is_first && is_heading(line)) && !choose_column(p, &line)) {
            return false;
        }
        if (is_first && is_heading(line)) {
            (void)refuse(p, line,
                         heading == NULL ? "is skipped as a heading"
                                         : "and the lines above it are skipped as a heading");
            heading = line;
            continue;
        }
        has_bracket = has_bracket || strpbrk(line, "[{") != NULL;
        p->in_list = has_bracket && strchr(line, '"') == NULL;
        if (!read_cells(p, line)) {
            return false;
        }
    }
    if (p->list->count > before) {
        return true;
    }
    p->line = p->remark->line;
    return heading == NULL ? note(p, "no values") : refuse(p, heading, VALUE_NOT_A_NUMBER);
}

bool values_parse(value_list *list, const void *bytes, size_t size, values_format format,
                  values_remark *remark)
{
    *remark = (values_remark){0};
    parser p = {.list = list, .format = format, .remark = remark};
    if (size > VALUES_MAX_BYTES) {
        return note(&p, "larger than %d MiB", VALUES_MAX_BYTES >> 20);
    }
    const char *cause;
    char *text = text_to_ascii(bytes, size, &cause);
    if (text == NULL) {
        return note(&p, "%s", cause);
    }
    value_list before = *list;
    bool ok = read_lines(&p, text);
    if (!ok) {
        list->count = before.count;
        list->pattern_size = before.pattern_size;
    }
    free(text);
    return ok;
}

void values_free(value_list *list)
{
    free(list->items);
    *list = (value_list){0};
}
