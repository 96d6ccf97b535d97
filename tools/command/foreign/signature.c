/* Works out how to call a function: from --signature, or else from its name. */
#include "foreign.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const ROLE_NAMES[ROLES] = {"null",  "x",      "x2",     "y",     "xy",  "a",
                                              "b",     "c",      "m",      "n",     "k",   "bytes",
                                              "incx",  "incx2",  "incy",   "lda",   "ldb", "ldc",
                                              "order", "transa", "transb", "alpha", "beta"};

static const struct {
    const char *name;
    const char *usual;  /* its parameters if none are given */
    const char *others; /* those that it may also have */
} FORMS[KINDS] = {
    [ARRAY] = {"an element-wise kernel", "n,x,y", "bytes,xy,x2,incx,incx2,incy"},
    [SUM] = {"sum", "n,x", "bytes,incx,y"},
    [DOT] = {"dot", "n,x,x2", "bytes,incx,incx2,y"},
    [GEMV] = {"gemv", "m,n,a,x,y", "order,transa,alpha,lda,incx,beta,incy"},
    [GEMM] = {"gemm", "m,n,k,a,b,c", "order,transa,transb,alpha,lda,ldb,beta,ldc"},
};

static bool is(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && strncmp(text, name, length) == 0;
}

/* The rest of the text after the prefix, or null. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *without(const char *text, const char *prefix)
{
    return after(text, prefix) != NULL ? after(text, prefix) : text;
}

/* Of words between commas. */
static bool is_among(const char *text, size_t length, const char *list)
{
    for (size_t n; *list != '\0'; list += n + (list[n] == ',')) {
        n = strcspn(list, ",");
        if (n == length && strncmp(text, list, n) == 0)
            return true;
    }
    return false;
}

/* The type with this name, or -1. */
static int find_type(const char *name)
{
    for (int type = 0; sb_type_name((sb_type)type) != NULL; type++)
        if (strcmp(name, sb_type_name((sb_type)type)) == 0)
            return type;
    return -1;
}

static sb_type read_type(const char *name, sb_type otherwise)
{
    if (name != NULL && find_type(name) < 0)
        die("a type is f16, bf16, f32 or f64, not '%.100s'", name);
    return name != NULL ? (sb_type)find_type(name) : otherwise;
}

/* ---- Names ---- */

/* By libm's habit. */
static sb_type type_of_stem(const char *stem, size_t length)
{
    bool is_float = length > 0 && stem[length - 1] == 'f' && !is_among(stem, length, "erf,modf");
    return is_float ? SB_F32 : SB_F64;
}

/* As in _ZGVdN8v_expf: the instruction set, N for "not masked", the lanes, and the parameters. */
static bool read_vector_abi_name(foreign *f, const char *symbol)
{
    const char *rest = after(symbol, "_ZGV");
    if (rest == NULL || !islower((unsigned char)rest[0]) || (rest[1] != 'N' && rest[1] != 'M'))
        return false;
    if (rest[1] == 'M' || rest[2] == 'x')
        die("%s is masked or has no fixed width; wrap it in a loop over an array", symbol);
    char *parameters;
    long lanes = strtol(rest + 2, &parameters, 10);
    f->lanes = lanes > 0 && lanes < 1000 ? (int)lanes : -1;
    f->arity = (int)strspn(parameters, "v");
    if (parameters[f->arity] != '_' || f->arity < 1 || f->arity > 2)
        die("%s does not take one or two vectors; wrap it in a loop over an array", symbol);
    const char *stem = parameters + f->arity + 1;
    int doubles = rest[0] == 'e' ? 8 : rest[0] == 'c' || rest[0] == 'd' ? 4 : 2;
    f->type = f->lanes != doubles ? SB_F32
              : rest[0] == 'n'    ? type_of_stem(stem, strcspn(stem, "_"))
                                  : SB_F64;
    return true;
}

/* As in Sleef_sinf8_u35avx2, Sleef_finz_sind4_u10avx2 and Sleef_sinf_u10. */
static bool read_sleef_name(foreign *f, const char *symbol)
{
    const char *stem = after(symbol, "Sleef_");
    if (stem == NULL)
        return false;
    stem = without(without(stem, "cinz_"), "finz_");
    size_t length = strcspn(stem, "_");
    size_t end = length;
    while (end > 0 && (isdigit((unsigned char)stem[end - 1]) || stem[end - 1] == 'x'))
        end--;
    bool has_lanes = end > 0 && end < length && strchr("fd", stem[end - 1]) != NULL;
    if (has_lanes && stem[end] == 'x')
        die("%s has no fixed width; wrap it in a loop over an array", symbol);
    if (after(stem, "ilogb") != NULL || after(stem, "ldexp") != NULL ||
        after(stem, "expfrexp") != NULL)
        die("%s takes or returns integers; wrap it in a loop over an array", symbol);
    f->arity = after(stem, "nextafter") != NULL ? 2 : 0; /* too slight an effect to be noticed */
    f->lanes = has_lanes ? (int)strtol(stem + end, NULL, 10) : 1;
    f->type = !has_lanes ? type_of_stem(stem, length) : stem[end - 1] == 'f' ? SB_F32 : SB_F64;
    return true;
}

/* As in cblas_sdot, dgemm_ and scipy_cblas_dgemm64_. Integers of either width take one word. */
static void read_blas_name(foreign *f, const char *symbol)
{
    static const struct {
        const char *routines, *c, *fortran;
    } BLAS[] = {
        {"asum,nrm2,sum", "sum:n,x,incx", "sum:&n,x,&incx"},
        {"dot", "dot:n,x,incx,x2,incx2", "dot:&n,x,&incx,x2,&incx2"},
        {"gemv", "gemv:order,transa,m,n,alpha,a,lda,x,incx,beta,y,incy",
         "gemv:&transa,&m,&n,&alpha,a,&lda,x,&incx,&beta,y,&incy"},
        {"gemm", "gemm:order,transa,transb,m,n,k,alpha,a,lda,b,ldb,beta,c,ldc",
         "gemm:&transa,&transb,&m,&n,&k,&alpha,a,&lda,b,&ldb,&beta,c,&ldc"},
    };
    const char *name = without(symbol, "scipy_");
    bool is_c = after(name, "cblas_") != NULL;
    name = without(name, "cblas_");
    for (size_t i = 0; i < sizeof BLAS / sizeof *BLAS && (*name == 's' || *name == 'd'); i++) {
        size_t length = strcspn(name + 1, "_6");
        const char *suffix = name + 1 + length;
        if (is_among(name + 1, length, BLAS[i].routines) &&
            (is_among(suffix, strlen(suffix), "_,64_,_64_,_64") || (is_c && *suffix == '\0'))) {
            f->type = *name == 's' ? SB_F32 : SB_F64;
            f->signature = is_c ? BLAS[i].c : BLAS[i].fortran;
            return;
        }
    }
    if (is_c && f->request->signature == NULL)
        die("of BLAS, only the real asum, nrm2, sum, dot, gemv and gemm are known by name; %s "
            "needs "
            "--signature",
            symbol);
}

/* ---- Lists of parameters ---- */

static void read_parameter(foreign *f, const char *text, size_t length)
{
    bool by_address = *text == '&';
    int found = 0;
    while (found < ROLES && !is(text + by_address, length - by_address, ROLE_NAMES[found]))
        found++;
    if (found == ROLES || (by_address && found < M))
        die("unknown parameter '%.*s' in --signature; see `samebits sweep --help`", (int)length,
            text);
    const char *name = ROLE_NAMES[found];
    if (found != NOTHING && !is_among(name, strlen(name), FORMS[f->kind].usual) &&
        !is_among(name, strlen(name), FORMS[f->kind].others))
        die("%s has no parameter '%s'; see `samebits sweep --help`", FORMS[f->kind].name, name);
    if (f->parameter_count == MAX_PARAMETERS)
        die("--signature has more than %d parameters", MAX_PARAMETERS);
    f->is_fortran = f->is_fortran || (by_address && found == TRANSA);
    f->by_address[f->parameter_count] = by_address;
    f->parameters[f->parameter_count++] = (role)found;
    f->uses[found]++;
}

static void check_array(foreign *f)
{
    const int *uses = f->uses;
    if (uses[N] + uses[BYTES] != 1 || uses[X] + uses[XY] != 1 || uses[Y] + uses[XY] != 1 ||
        uses[X2] > 1)
        die("--signature needs one length, and either x and y or xy, as in n,x,y; for a sum, write "
            "sum:n,x");
    if (uses[INCX] + uses[INCX2] + uses[INCY] != 0 &&
        (uses[INCX] != 1 || uses[INCY] != 1 || uses[INCX2] != uses[X2] || uses[XY] != 0))
        die("--signature needs separate x and y, and a stride for each array or for none");
    f->arity = 1 + uses[X2];
}

static void check_product(const foreign *f)
{
    for (int r = X; r < ROLES; r++) {
        int uses = f->uses[r] + (r == N ? f->uses[BYTES] : 0);
        if (uses > 1)
            die("--signature has '%s' twice", ROLE_NAMES[r]);
        if (uses == 0 && is_among(ROLE_NAMES[r], strlen(ROLE_NAMES[r]), FORMS[f->kind].usual))
            die("--signature lacks '%s': %s needs %s", ROLE_NAMES[r], FORMS[f->kind].name,
                FORMS[f->kind].usual);
    }
    if (f->uses[Y] + f->uses[MATRIX_C] == 0 && sb_type_size(f->output_type) < sizeof(float))
        die("a returned result is f32 or f64; say which with --output-type");
}

static void read_list(foreign *f)
{
    const char *at = f->signature;
    size_t length = strcspn(at, ":");
    for (int kind = SUM; kind < KINDS; kind++) {
        if (is(at, length, FORMS[kind].name)) {
            f->kind = (foreign_kind)kind;
            at = at[length] == ':' ? at + length + 1 : FORMS[kind].usual;
            break;
        }
    }
    for (; *(at += strspn(at, ", ")) != '\0'; at += length) {
        length = strcspn(at, ", ");
        read_parameter(f, at, length);
    }
    if (is_product(f))
        check_product(f);
    else
        check_array(f);
}

void foreign_describe(foreign *f)
{
    const request *r = f->request;
    if (*r->symbol == '\0' || strlen(r->symbol) > MAX_SYMBOL_LENGTH)
        die("a symbol has 1 to %d characters", MAX_SYMBOL_LENGTH);
    const char *suffix = strrchr(r->symbol, '_');
    f->type = suffix != NULL && find_type(suffix + 1) >= 0 ? read_type(suffix + 1, SB_F32) : SB_F32;
    f->signature = FORMS[ARRAY].usual;

    /* A name that states the lanes overrules `scalar` and `vector`, but not a list. */
    const char *given = r->signature;
    bool by_value =
        given != NULL && is_among(given, strlen(given), "scalar,scalar2,vector,vector2");
    bool named = (given == NULL || by_value) &&
                 (read_vector_abi_name(f, r->symbol) || read_sleef_name(f, r->symbol));
    if (!named) {
        read_blas_name(f, r->symbol);
        f->lanes = by_value && *given == 's';
    }
    f->signature = given != NULL ? given : f->signature;
    f->type = read_type(r->type, f->type);
    f->output_type = read_type(r->output_type, f->type);

    if (named || by_value) {
        f->kind = f->lanes == 1 ? SCALAR : VECTOR;
        f->arity = named ? f->arity : 1 + (strchr(given, '2') != NULL);
        if (f->type != SB_F32 && f->type != SB_F64)
            die("a %s function takes f32 or f64", f->kind == SCALAR ? "scalar" : "vector");
        if (f->lanes != 0 && find_lane_loop(f->type, f->lanes) == NULL)
            die("%s takes a vector of %d %s, and this CPU has no such register", r->symbol,
                f->lanes, sb_type_name(f->type));
    } else {
        read_list(f);
    }
    if ((named || by_value || f->uses[XY] != 0) && f->output_type != f->type)
        die("%s has one type for input and output, so it takes no --output-type", r->symbol);
}
