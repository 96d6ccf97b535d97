#include "output.h"

#include "common/timing.h"
#include "sweep/isolate.h"
#include "text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    FILE *stream; /* null without --json */
    char *text;
    size_t size;
    int depth;
    bool has_member;
} document;

static struct {
    bool enabled;
    double next_draw;
    double first_draw;
    const char *label;
    size_t step;
    size_t steps;
} bar;

/* A forked child may have drawn the bar, so erasing goes by the time, not by a flag. */
static void erase_bar(void)
{
    if (bar.enabled && bar.steps != 0 && seconds_now() >= bar.first_draw) {
        (void)fputs("\r\033[K", stderr);
        bar.next_draw = 0;
    }
}

void progress_within(void *unused, double done)
{
    (void)unused;
    static const char FULL[] = "##############################";
    if (bar.enabled && seconds_now() >= bar.next_draw) {
        bar.next_draw = seconds_now() + 0.1;
        double share = ((double)bar.step + done) / (double)bar.steps;
        int width = (int)strlen(FULL);
        (void)fprintf(stderr, "\r[%-*.*s] %3.0f%% %.36s\033[K", width, (int)(share * width), FULL,
                      100 * share, bar.label);
    }
}

void progress_step(const char *label, size_t step, size_t steps)
{
    bar.label = label;
    bar.step = step;
    bar.steps = steps;
    progress_within(NULL, 0);
}

void output_begin(bool json)
{
    const char *terminal = getenv("TERM");
    bar.enabled = isatty(STDERR_FILENO) && (terminal == NULL || strcmp(terminal, "dumb") != 0);
    bar.first_draw = bar.next_draw = seconds_now() + 0.5;
    if (json) {
        document.stream = open_memstream(&document.text, &document.size);
        if (document.stream == NULL) {
            die("out of memory");
        }
        json_open(NULL, '{');
    }
}

static bool close_document(bool print)
{
    bool ok = fclose(document.stream) == 0;
    if (ok && print) {
        (void)puts(document.text);
    }
    free(document.text);
    memset(&document, 0, sizeof document);
    return ok;
}

int output_end(int status)
{
    erase_bar();
    bool ok = true;
    if (document.stream != NULL) {
        json_close('}');
        ok = close_document(true);
    }
    if (fflush(stdout) != 0 || ferror(stdout) || !ok) {
        warn("cannot write the output: %s", strerror(errno));
        return EXIT_MISUSE;
    }
    return status;
}

void say(const char *format, ...)
{
    if (document.stream == NULL) {
        erase_bar();
        va_list arguments;
        va_start(arguments, format);
        (void)vprintf(format, arguments);
        va_end(arguments);
    }
}

static void print_warning(const char *message)
{
    erase_bar();
    (void)fflush(stdout);
    (void)fprintf(stderr, "samebits: %s\n", message);
}

void warn(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_warning(message);
}

void die(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_warning(message);
    if (document.stream != NULL) {
        (void)close_document(false);
        output_begin(true);
        json_string("error", message);
    }
    exit(output_end(EXIT_MISUSE));
}

void *allocate(size_t n, size_t size)
{
    void *block = calloc(n == 0 ? 1 : n, size);
    if (block == NULL) {
        die("out of memory");
    }
    return block;
}

void *allocate_shared(size_t bytes)
{
    void *block = sbi_shared_open(bytes);
    if (block == NULL) {
        die("out of memory");
    }
    return block;
}

/* Bytes that are not UTF-8 become U+FFFD. */
static void write_quoted(const char *text)
{
    (void)fputc('"', document.stream);
    for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
        long code = text_decode_utf8((const unsigned char *)text, left, &length);
        if (code == '"' || code == '\\' || code == '\n') {
            (void)fprintf(document.stream, "\\%c", code == '\n' ? 'n' : *text);
        } else if (code < ' ') {
            (void)fprintf(document.stream, "\\u%04lx", (unsigned long)(code < 0 ? 0xfffd : code));
        } else {
            (void)fwrite(text, 1, length, document.stream);
        }
    }
    (void)fputc('"', document.stream);
}

static bool begin_member(const char *key)
{
    if (document.stream == NULL) {
        return false;
    }
    if (document.depth > 0) {
        (void)fprintf(document.stream, "%s\n%*s", document.has_member ? "," : "",
                      2 * document.depth, "");
    }
    if (key != NULL) {
        write_quoted(key);
        (void)fputs(": ", document.stream);
    }
    document.has_member = true;
    return true;
}

void json_open(const char *key, char bracket)
{
    if (begin_member(key)) {
        (void)fputc(bracket, document.stream);
        document.depth++;
        document.has_member = false;
    }
}

void json_close(char bracket)
{
    if (document.stream != NULL) {
        document.depth--;
        if (document.has_member) {
            (void)fprintf(document.stream, "\n%*s", 2 * document.depth, "");
        }
        (void)fputc(bracket, document.stream);
        document.has_member = true;
    }
}

static void write_literal(const char *key, const char *literal)
{
    if (begin_member(key)) {
        (void)fputs(literal, document.stream);
    }
}

void json_string(const char *key, const char *text)
{
    if (text == NULL) {
        write_literal(key, "null");
    } else if (begin_member(key)) {
        write_quoted(text);
    }
}

void json_number(const char *key, double number)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.6g", number);
    write_literal(key, isfinite(number) ? text : "null");
}

void json_integer(const char *key, uint64_t number)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%" PRIu64, number);
    write_literal(key, text);
}

void json_bool(const char *key, bool truth)
{
    write_literal(key, truth ? "true" : "false");
}
