/* Which elements a call of BLAS reads and writes. No other may be digested: padding, the other
 * triangle, a unit diagonal, and a result that beta = 0 overwrites are often not initialised. */
#include "blas.h"

#include "src/dropin/blas/entry.h"

#include <ctype.h>

const void *blas_argument(const blas_call *c, char role)
{
    const char *at = strchr(c->symbol->roles, role);
    return at != NULL ? c->arguments[at - c->symbol->roles] : NULL;
}

int64_t blas_integer(const blas_call *c, char role)
{
    const void *value = blas_argument(c, role);
    if (value == NULL)
        return 0;
    int64_t wide = 0;
    memcpy(&wide, value, c->symbol->integer_size);
    return c->symbol->integer_size == 8 ? wide : (int32_t)wide;
}

/* Its capital; 0 if the routine lacks the option, and ? if it is none of those allowed. */
char blas_option(const blas_call *c, char role)
{
    static const char ROLES[] = "LTtUDS";
    static const struct {
        int first;
        const char *letters;
    } OPTIONS[] = {{101, "RC"}, {111, "NTCR"}, {111, "NTCR"},
                   {121, "UL"}, {131, "NU"},   {141, "LR"}};
    size_t i = (size_t)(strchr(ROLES, role) - ROLES);
    const void *value = blas_argument(c, role);
    if (value == NULL)
        return 0;
    if (c->symbol->is_cblas)
        return sbi_letter((int32_t)blas_integer(c, role), OPTIONS[i].first, OPTIONS[i].letters);
    char letter = sbi_capital(value);
    return letter != 0 && strchr(OPTIONS[i].letters, letter) != NULL ? letter : '?';
}

static bool has(const blas_call *c, unsigned traits)
{
    return (c->symbol->traits & traits) != 0;
}

static bool is(const blas_call *c, const char *body)
{
    return strcmp(c->symbol->body, body) == 0;
}

size_t blas_scalar_size(const blas_call *c, char role)
{
    bool is_real = has(c, role == 'p' ? SBI_REAL_ALPHA : SBI_REAL_BETA);
    return blas_argument(c, role) == NULL ? 0
                                          : c->symbol->real_size * (is_real ? 1 : c->symbol->parts);
}

/* By its bits, since comparing a NaN would raise a flag. */
static bool is_zero(const blas_call *c, char role)
{
    const unsigned char *bytes = blas_argument(c, role);
    size_t size = blas_scalar_size(c, role), part = c->symbol->real_size;
    unsigned any = 0;
    for (size_t i = 0; i < size; i++)
        any |= bytes[i] & (i % part == part - 1 ? 0x7f : 0xff);
    return size > 0 && any == 0;
}

static bool transposes(const blas_call *c, char role)
{
    return blas_option(c, role) == 'T' || blas_option(c, role) == 'C';
}

enum { READ = 1, WRITTEN = 2 };

static blas_operand *matrix(blas_call *c, char role, int use, int64_t rows, int64_t columns)
{
    bool by_rows = blas_option(c, 'L') == 'R';
    blas_operand *x = &c->operands[c->operand_count++];
    *x = (blas_operand){.role = role,
                        .is_read = use & READ,
                        .is_written = use & WRITTEN,
                        .data = blas_argument(c, role),
                        .size = c->symbol->real_size * c->symbol->parts,
                        .rows = by_rows ? columns : rows,
                        .columns = by_rows ? rows : columns,
                        .leading = blas_integer(c, (char)toupper(role)),
                        .shape = {rows, columns}};
    x->above = x->columns;
    x->below = x->rows;
    return x;
}

/* One that has so many rows and columns once the option is applied. */
static void applied(blas_call *c, char role, int use, char option, int64_t rows, int64_t columns)
{
    bool turned = transposes(c, option);
    (void)matrix(c, role, use, turned ? columns : rows, turned ? rows : columns);
}

static void keep_band(const blas_call *c, blas_operand *x, int64_t above, int64_t below)
{
    bool by_rows = blas_option(c, 'L') == 'R';
    x->above = by_rows ? below : above;
    x->below = by_rows ? above : below;
    x->storage = has(c, SBI_BANDED) ? BAND : has(c, SBI_PACKED) ? PACKED : FULL;
}

static void triangle(blas_call *c, char role, int use, int64_t n)
{
    blas_operand *x = matrix(c, role, use, n, n);
    int64_t width = has(c, SBI_BANDED) ? blas_integer(c, 'k') : n;
    bool is_upper = blas_option(c, 'U') == 'U';
    keep_band(c, x, is_upper ? width : 0, is_upper ? 0 : width);
    x->diagonal = blas_option(c, 'D') == 'U' ? WITHOUT_DIAGONAL
                  : has(c, SBI_HERMITIAN)    ? REAL_DIAGONAL
                                             : WHOLE;
}

static blas_operand *vector(blas_call *c, char role, int use, int64_t n)
{
    blas_operand *x = matrix(c, role, use, n, -1);
    x->leading = x->leading < 0 ? -x->leading : x->leading;
    x->rows = x->below = x->leading == 1 ? n : 1;
    x->columns = x->above = x->leading == 1 ? 1 : n;
    return x;
}

/* The flag of a modified rotation, and those of its four numbers that the flag leaves open. */
static void modified_rotation(blas_call *c, char role, int use)
{
    const void *data = blas_argument(c, role);
    double flag = c->symbol->real_size == 4 ? *(const float *)data : *(const double *)data;
    blas_operand *flags = vector(c, role, use, 1), *x = vector(c, role, use, flag < 0 ? 4 : 2);
    x->data += flags->size * (flag == 0 ? 2 : 1);
    x->leading = flag > 0 ? 3 : 1;
    c->operand_count -= flag == -2;
}

static bool find_level_1(blas_call *c, int64_t n)
{
    if (is(c, "rotg")) {
        (void)vector(c, 'a', READ | WRITTEN, 1);
        (void)vector(c, 'b', READ | WRITTEN, 1);
        vector(c, 'x', WRITTEN, 1)->size = c->symbol->real_size;
        (void)vector(c, 'y', WRITTEN, 1);
        return true;
    }
    if (is(c, "rotmg")) {
        for (const char *role = "abx"; *role != '\0'; role++)
            (void)vector(c, *role, READ | WRITTEN, 1);
        if (c->is_watched) /* the flag is there only after the call */
            modified_rotation(c, 'c', WRITTEN);
        return true;
    }
    bool changes_both = is(c, "rot") || is(c, "rotm") || is(c, "swap");
    bool has_y = blas_argument(c, 'y') != NULL;
    if (n <= 0 || (!has_y && blas_integer(c, 'X') <= 0) || (is(c, "axpy") && is_zero(c, 'p')))
        return false;
    int x_use = is(c, "scal") && is_zero(c, 'p') ? 0 : READ;
    (void)vector(c, 'x', x_use | (changes_both || is(c, "scal") ? WRITTEN : 0), n);
    if (has_y)
        (void)vector(c, 'y',
                     is(c, "copy") ? WRITTEN : READ | (changes_both || is(c, "axpy") ? WRITTEN : 0),
                     n);
    if (is(c, "rotm"))
        modified_rotation(c, 'a', READ);
    return true;
}

static void find_levels_2_and_3(blas_call *c, int64_t m, int64_t n, int64_t k)
{
    int factor = is_zero(c, 'p') ? 0 : READ, result = WRITTEN | (is_zero(c, 'q') ? 0 : READ);
    int64_t side = blas_option(c, 'S') == 'L' ? m : n;
    if (is(c, "mv")) {
        if (blas_option(c, 'U') != 0)
            triangle(c, 'a', factor, n);
        else if (has(c, SBI_BANDED))
            keep_band(c, matrix(c, 'a', factor, m, n), blas_integer(c, 'u'), blas_integer(c, 'l'));
        else
            (void)matrix(c, 'a', factor, m, n);
        (void)vector(c, 'x', factor, transposes(c, 'T') ? m : n);
        (void)vector(c, 'y', result, transposes(c, 'T') ? n : m);
    } else if (is(c, "trmv")) {
        triangle(c, 'a', READ, n);
        (void)vector(c, 'x', READ | WRITTEN, n);
    } else if (is(c, "ger") || is(c, "syr")) {
        (void)vector(c, 'x', factor, m);
        if (blas_argument(c, 'y') != NULL)
            (void)vector(c, 'y', factor, n);
        if (is(c, "ger"))
            (void)matrix(c, 'a', READ | WRITTEN, m, n);
        else
            triangle(c, 'a', READ | WRITTEN, n);
    } else if (is(c, "gemm")) {
        applied(c, 'a', factor, 'T', m, k);
        applied(c, 'b', factor, 't', k, n);
        (void)matrix(c, 'c', result, m, n);
    } else if (is(c, "syrk")) {
        applied(c, 'a', factor, 'T', n, k);
        if (has(c, SBI_RANK_TWO))
            applied(c, 'b', factor, 'T', n, k);
        triangle(c, 'c', result, n);
    } else {
        triangle(c, 'a', factor, side);
        (void)matrix(c, 'b', factor | (is(c, "trmm") ? WRITTEN : 0), m, n);
        if (is(c, "symm"))
            (void)matrix(c, 'c', result, m, n);
    }
}

bool blas_find_operands(blas_call *c)
{
    int64_t n = blas_integer(c, 'n'), m = blas_argument(c, 'm') != NULL ? blas_integer(c, 'm') : n;
    c->operand_count = 0;
    if (strpbrk(c->symbol->roles, "mU") == NULL)
        return find_level_1(c, n);

    bool ok = m > 0 && n > 0;
    for (const char *role = c->symbol->roles; *role != '\0'; role++)
        ok = ok && (strchr("LTtUDS", *role) != NULL ? blas_option(c, *role) != '?'
                    : strchr("klu", *role) != NULL  ? blas_integer(c, *role) >= 0
                    : strchr("XY", *role) != NULL   ? blas_integer(c, *role) != 0
                                                    : true);
    if (ok)
        find_levels_2_and_3(c, m, n, blas_integer(c, 'k'));
    for (const blas_operand *x = c->operands; x < c->operands + c->operand_count; x++)
        if (x->shape[1] >= 0 && x->storage != PACKED)
            ok = ok && x->leading >= (x->storage == BAND ? x->above + x->below + 1 : x->rows) &&
                 x->leading > 0;
    return ok;
}

void blas_walk(const blas_operand *x, void (*visit)(void *, const char *, size_t, size_t),
               void *context)
{
    int64_t packed = 0, size = (int64_t)x->size;
    for (int64_t j = 0; j < x->columns; j++) {
        int64_t first = j > x->above ? j - x->above : 0;
        int64_t end = x->below < x->rows - j ? j + x->below + 1 : x->rows;
        int64_t top = x->storage == PACKED
                          ? packed - first
                          : j * x->leading + (x->storage == BAND ? x->above - j : 0);
        packed += end - first;
        /* From one to the next: over the diagonal, what counts of it, and under it. */
        int64_t edges[] = {first * size, end * size, 0, 0, 0, 0};
        if (x->diagonal != WHOLE) {
            edges[1] = edges[2] = j * size;
            edges[3] = j * size + (x->diagonal == REAL_DIAGONAL ? size / 2 : 0);
            edges[4] = (j + 1) * size;
            edges[5] = end * size;
        }
        for (size_t i = 0; i < 6; i += 2)
            if (edges[i] < edges[i + 1])
                visit(context, x->data, (size_t)(top * size + edges[i]),
                      (size_t)(edges[i + 1] - edges[i]));
    }
}
