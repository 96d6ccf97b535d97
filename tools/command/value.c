#include "value.h"

#include "common/element.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <stdlib.h>
#include <strings.h>

const char VALUE_NOT_A_NUMBER[] = "is not a decimal number, a hex float or a bit pattern";

static const char *read_pattern(const char *text, user_value *v)
{
    size_t digits = strlen(text) - 2;
    if (text[0] != '0' || (digits != 4 && digits != 8 && digits != 16)) {
        return "is neither a bit pattern (no sign, and 4, 8 or 16 hex digits) nor a hex float "
               "(with an exponent, as in 0x1p4)";
    }
    *v = (user_value){.bits = strtoull(text, NULL, 16), .pattern_size = digits / 2};
    return NULL;
}

static uint64_t read_rounded(const char *text, int direction, char **end)
{
    int callers = fegetround();
    (void)fesetround(direction);
    double number = strtod(text, end);
    (void)fesetround(callers);
    return element_load(sizeof number, &number, 0);
}

const char *value_read(const char *text, user_value *v)
{
    if (strlen(text) > VALUE_MAX_CHARACTERS) {
        return "is longer than 2000 characters";
    }
    const char *body = text + (*text == '-' || *text == '+');
    if (strncasecmp(body, "0x", 2) == 0 &&
        body[2 + strspn(body + 2, "0123456789abcdefABCDEF")] == '\0') {
        return read_pattern(text, v);
    }
    if (body[0] == '0' && isdigit((unsigned char)body[1])) {
        return "has a leading zero: drop it, or write 0x before a bit pattern";
    }

    char *end;
    errno = 0;
    *v = (user_value){.bits = read_rounded(text, FE_TONEAREST, &end)};
    bool overflows = errno == ERANGE && (v->bits << 1) == element_format_of(SB_F64).infinity << 1;
    bool is_c_float = strcasecmp(end, "f") == 0 && strpbrk(text, ".eEpP") != NULL;
    if (end == text || (*end != '\0' && !is_c_float) || strchr(text, '(') != NULL) {
        return VALUE_NOT_A_NUMBER;
    }
    if (overflows) {
        return "is beyond the largest f64: write inf, or 0x before a bit pattern";
    }
    uint64_t below = read_rounded(text, FE_DOWNWARD, NULL);
    v->odd_bits = (below & 1) != 0 ? below : read_rounded(text, FE_UPWARD, NULL);
    if (is_c_float) {
        v->bits = v->odd_bits = element_convert(SB_F32, value_bits(v, SB_F32), SB_F64);
    }
    return NULL;
}

uint64_t value_bits(const user_value *v, sb_type type)
{
    return v->pattern_size != 0 || type == SB_F64 ? v->bits
                                                  : element_convert(SB_F64, v->odd_bits, type);
}
