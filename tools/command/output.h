/* What the command prints: a JSON document or text, errors, and a progress bar. */
#ifndef SAMEBITS_COMMAND_OUTPUT_H
#define SAMEBITS_COMMAND_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXIT_DIFFERENT = 1, EXIT_MISUSE = 2 };

/* Commands describe their results both ways: say() prints only without --json, and the json_
 * functions only with it. The document is held back until output_end(), so an error replaces it. */
void output_begin(bool json);
int output_end(int status);

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* On stderr. die() exits with EXIT_MISUSE, and with --json also prints {"error": ...}. */
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, or die(). */
void *allocate(size_t n, size_t size);
void *allocate_shared(size_t bytes); /* with children; see sweep/isolate.h */

/* The key is null within an array. A null string, or a number that is not finite, gives null. */
void json_open(const char *key, char bracket);
void json_close(char bracket);
void json_string(const char *key, const char *text);
void json_number(const char *key, double number);
void json_integer(const char *key, uint64_t number);
void json_bool(const char *key, bool truth);

/* Shown only on a terminal, once work has lasted half a second; any other output erases it. */
void progress_step(const char *label, size_t step, size_t steps);
void progress_within(void *unused, double done);

#endif
