#include "text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, DOS_END_OF_FILE = 0x1a, INFINITY_SIGN = 0x221e };

long text_decode_utf8(const unsigned char *bytes, size_t size, size_t *length)
{
    static const long least[] = {0, 0, 0x80, 0x800, 0x10000};
    *length = 1;
    if (bytes[0] < 0x80) {
        return bytes[0];
    }
    size_t n = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || n > size) {
        return -1;
    }
    long code = bytes[0] & (0x7f >> n);
    for (size_t i = 1; i < n; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return -1;
        }
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least[n] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
        return -1;
    }
    *length = n;
    return code;
}

typedef struct decoder {
    const unsigned char *at;
    size_t left;
    bool little_utf16;
    bool big_utf16;
} decoder;

/* -1 at the end. A byte that is not UTF-8 counts as Latin-1. */
static long next_code(decoder *d)
{
    if (d->left == 0) {
        return -1;
    }
    size_t length = 1;
    long code = '?'; /* half a UTF-16 unit */
    if (!d->little_utf16 && !d->big_utf16) {
        code = text_decode_utf8(d->at, d->left, &length);
        code = code < 0 ? d->at[0] : code;
    } else if (d->left >= 2) {
        length = 2;
        code = d->big_utf16 ? d->at[0] << 8 | d->at[1] : d->at[1] << 8 | d->at[0];
    }
    d->at += length;
    d->left -= length;
    return code;
}

static bool is_digit(long code)
{
    return code >= '0' && code <= '9';
}

static char plain_form(long previous, long code, long next)
{
    switch (code) {
    case '\r':
        return '\n';
    case 0xa0:   /* no-break space */
    case 0x2009: /* thin space */
    case 0x202f: /* narrow no-break space */
        /* Between digits these group thousands, and must not split one number into two. */
        return is_digit(previous) && is_digit(next) ? '_' : ' ';
    case '\f':
        return ' ';
    case 0x2013: /* en dash */
    case 0x2212: /* minus sign */
        return '-';
    case 0x2018:
    case 0x2019:
        return '\'';
    case 0x201c:
    case 0x201d:
        return '"';
    default:
        return (char)((code >= ' ' && code <= '~') || code == '\t' || code == '\n' ? code : '?');
    }
}

char *text_to_ascii(const void *bytes, size_t size, const char **cause)
{
    decoder d = {bytes, size, size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0,
                 size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0};
    char *text = malloc(size + (size / 2) + 1); /* "inf" is longer than its sign in UTF-16 */
    if (text == NULL) {
        *cause = "out of memory";
        return NULL;
    }
    size_t used = 0;
    long previous = -1;
    for (long code = next_code(&d), next; code >= 0; previous = code, code = next) {
        next = next_code(&d);
        if (code == 0) {
            *cause =
                "this is binary data, or UTF-16 with no byte-order mark; save it as UTF-8 text";
            free(text);
            return NULL;
        }
        if (code == INFINITY_SIGN) {
            memcpy(text + used, "inf", sizeof "inf");
            used += strlen("inf");
        } else if (code != BYTE_ORDER_MARK && !(code == '\n' && previous == '\r') &&
                   !(code == DOS_END_OF_FILE && next < 0)) {
            text[used++] = plain_form(previous, code, next);
        }
    }
    text[used] = '\0';
    return text;
}

char *text_cut(char **cursor, const char *separators)
{
    char *piece = *cursor;
    if (piece != NULL) {
        char *end = piece + strcspn(piece, separators);
        *cursor = *end == '\0' ? NULL : end + 1;
        *end = '\0';
    }
    return piece;
}

size_t text_span_unquoted(const char *text, char delimiter)
{
    size_t length = 0;
    for (bool quoted = false; text[length] != '\0' && (quoted || text[length] != delimiter);
         length++) {
        quoted ^= text[length] == '"';
    }
    return length;
}
