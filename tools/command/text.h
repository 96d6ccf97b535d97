/* Text as editors, shells and spreadsheets save it. */
#ifndef SAMEBITS_COMMAND_TEXT_H
#define SAMEBITS_COMMAND_TEXT_H

#include <stddef.h>

/* UTF-8, UTF-16 with a byte-order mark, or a Windows code page, as a string of printable ASCII,
 * tabs and "\n". Typographic signs, spaces and quotes become plain ones, and other characters "?".
 * The caller frees the result. Null, with a *cause, for binary data or for lack of memory. */
char *text_to_ascii(const void *bytes, size_t size, const char **cause);

/* Ends the piece at *cursor at the first of the separators, and moves past that. Null at the end.
 */
char *text_cut(char **cursor, const char *separators);

/* The length up to the first delimiter outside double quotes, or to the end. */
size_t text_span_unquoted(const char *text, char delimiter);

/* The code point at the start of `size` bytes, or -1 if they are not UTF-8. Sets *length to the
 * bytes used, at least 1. */
long text_decode_utf8(const unsigned char *bytes, size_t size, size_t *length);

#endif
