/* A text is cut into lines, a line into cells at tabs and semicolons, a cell into words at spaces,
 * and a word into values at commas. */
#include "values.h"

#include "common/element.h"
#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";
static const char HEX_DIGITS[] = "0123456789abcdefABCDEF";
static const char WRAPPING[] = " \"'[]{}";

typedef struct parser {
    value_list *list;
    comma_rule comma;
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

static bool read_pattern(const parser *p, const char *text)
{
    size_t digits = strlen(text) - 2;
    if (text[0] != '0' || (digits != 4 && digits != 8 && digits != 16)) {
        return note(p,
                    "'%.40s' is neither a bit pattern (no sign, and 4, 8 or 16 hex digits) nor "
                    "a hex float (with an exponent, as in 0x1p4)",
                    text);
    }
    if (p->list->pattern_size != 0 && p->list->pattern_size != digits / 2) {
        return note(p, "'%s' has %zu bits, but an earlier bit pattern has %zu", text, 4 * digits,
                    8 * p->list->pattern_size);
    }
    p->list->pattern_size = digits / 2;
    return append(p, (user_value){.bits = strtoull(text, NULL, 16), .is_pattern = true});
}

static uint64_t read_rounded(const char *text, int direction, char **end)
{
    int callers = fegetround();
    (void)fesetround(direction);
    double number = strtod(text, end);
    (void)fesetround(callers);
    return element_load(sizeof number, &number, 0);
}

static bool read_value(const parser *p, const char *text)
{
    size_t length = strlen(text);
    if (length > VALUE_MAX_CHARACTERS) {
        return note(p, "'%.20s...' is longer than %d characters", text, VALUE_MAX_CHARACTERS);
    }
    const char *body = past_sign(text);
    bool is_hex = strncasecmp(body, "0x", 2) == 0;
    if (is_hex && body[2 + strspn(body + 2, HEX_DIGITS)] == '\0') {
        return read_pattern(p, text);
    }
    if (body[0] == '0' && isdigit((unsigned char)body[1])) {
        return note(p, "'%.40s' has a leading zero: drop it, or write 0x before a bit pattern",
                    text);
    }

    char *end;
    errno = 0;
    user_value v = {.bits = read_rounded(text, FE_TONEAREST, &end)};
    bool overflows = errno == ERANGE && (v.bits << 1) == element_format_of(SB_F64).infinity << 1;
    bool is_c_float = strcasecmp(end, "f") == 0 && strpbrk(text, ".eEpP") != NULL;
    if (end == text || (*end != '\0' && !is_c_float) || strchr(text, '(') != NULL) {
        return note(p, "'%.40s' is not a decimal number, a hex float or a bit pattern", text);
    }
    if (overflows) {
        return note(p, "'%.40s' is beyond the largest f64: write inf, or 0x before a bit pattern",
                    text);
    }
    uint64_t below = read_rounded(text, FE_DOWNWARD, NULL);
    v.odd_bits = (below & 1) != 0 ? below : read_rounded(text, FE_UPWARD, NULL);
    if (is_c_float) {
        v.bits = v.odd_bits = element_convert(SB_F32, value_bits(&v, SB_F32), SB_F64);
    }
    return append(p, v);
}

static bool read_word(const parser *p, char *word)
{
    if (p->comma == COMMA_DECIMAL) {
        if (strchr(word, '.') != NULL && strpbrk(word, "xX") == NULL) {
            return note(p, "'%.40s' has a point, though the decimal mark is a comma", word);
        }
        if (has_decimal_comma(word)) {
            *strchr(word, ',') = '.';
        }
        return *word == '\0' || read_value(p, word);
    }
    if (p->comma == COMMA_UNSTATED && !p->in_list && strchr(word, ',') != NULL &&
        (has_decimal_comma(word) || is_grouped(word, ',') || is_grouped(word, '.'))) {
        return note(p,
                    "'%.40s' may be one number or several: pass --comma decimal or --comma "
                    "separator, and do not group thousands",
                    word);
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
        return note(p, "'%.40s' may be one number or several: drop the spaces, or add semicolons",
                    cell);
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

/* Words, none of which begins like a number. */
static bool is_heading(const char *line)
{
    static const char BETWEEN[] = " \t,;|\"'[]{}()=:+-.?$";
    bool has_word = false;
    while (*(line += strspn(line, BETWEEN)) != '\0') {
        size_t length = strcspn(line, BETWEEN);
        char *end;
        (void)strtod(line, &end);
        if (isdigit((unsigned char)*line) || end == line + length) {
            return false;
        }
        has_word = true;
        line += length;
    }
    return has_word;
}

static bool read_lines(parser *p, char *text)
{
    size_t before = p->list->count;
    const char *heading = NULL;
    for (char *line; (line = text_cut(&text, "\n")) != NULL;) {
        p->line++;
        char *comment = strchr(line, '#');
        if (comment != NULL && (strncmp(comment, "#N", 2) == 0 || strpbrk(comment, "!?") != NULL) &&
            strspn(comment + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/") >= 3) {
            return note(p, "'%.40s' is a spreadsheet's error, not a value", comment);
        }
        line[strcspn(line, "#")] = '\0';
        if (p->list->count == before && is_heading(line)) {
            (void)note(p, "skipped '%.40s'%s as a heading", line,
                       heading != NULL ? " and the lines above it" : "");
            heading = line;
            continue;
        }
        p->in_list = p->in_list || strpbrk(line, "[{") != NULL;
        for (char *cell; (cell = text_cut(&line, "\t;|")) != NULL;) {
            if (!read_cell(p, cell)) {
                return false;
            }
        }
    }
    if (p->list->count > before) {
        return true;
    }
    p->line = p->remark->line;
    return heading == NULL ? note(p, "no values")
                           : note(p,
                                  "'%.40s' is not a decimal number, a hex float or a bit "
                                  "pattern",
                                  heading);
}

bool values_parse(value_list *list, const void *bytes, size_t size, comma_rule comma,
                  values_remark *remark)
{
    *remark = (values_remark){0};
    parser p = {.list = list, .comma = comma, .remark = remark};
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

bool values_fit(const value_list *list, sb_type type)
{
    return list->pattern_size == 0 || list->pattern_size == sb_type_size(type);
}

uint64_t value_bits(const user_value *v, sb_type type)
{
    return v->is_pattern || type == SB_F64 ? v->bits : element_convert(SB_F64, v->odd_bits, type);
}

void values_free(value_list *list)
{
    free(list->items);
    *list = (value_list){0};
}
