/* samebits run --report. With LD_DEBUG=bindings, glibc's loader logs a line for each symbol:
 *
 *     binding file ./a.out [0] to /lib/libm.so.6 [0]: normal symbol `j0' [GLIBC_2.2.5]
 */
#include "programs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

/* SciPy binds all of LAPACK, so our own are only counted past MOST_LISTED. */
enum { WIDTH = 100, NAME_BYTES = 200, MOST_LISTED = 100 };

static const char *const MATH_LIBRARIES[] = {
    "libm[.-]*", "libmvec*", "libquadmath*", "libsleef*", "libimf*",  "libsvml*", "libalm*",
    "*blas*",    "*lapack*", "libmkl*",      "libblis*",  "libfftw*", "libgsl*",  NULL};

/* libgfortran binds the first two in every program. The rest compute nothing either. */
static const char *const NOT_MATH[] = {
    "quadmath_snprintf", "strtoflt128",        "samebits_*", "scipy_lsame_",
    "scipy_xerbla_*",    "*openblas_[gs]et_*", NULL};

/* IEEE 754 or C fixes every bit of these, with or without an f or l at the end. */
static const char EXACT[] =
    " ceil floor trunc round roundeven rint nearbyint lrint llrint lround llround fabs copysign "
    "fmod "
    "remainder remquo drem modf frexp ldexp scalb scalbn scalbln logb ilogb significand nextafter "
    "nexttoward nextup nextdown fmax fmin fdim fma sqrt nan finite isnan isinf isfinite "
    "issignaling "
    "fpclassify signbit conj creal cimag cproj signgam ";

/* Those before FIXED are our libraries. */
typedef enum { FIXED = NUMPY, OTHERS } verdict;

typedef struct {
    verdict verdict;
    char library[NAME_BYTES]; /* empty unless the verdict is OTHERS */
    char symbol[NAME_BYTES];
} binding;

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static bool is_math_library(const char *path)
{
    for (const char *const *pattern = MATH_LIBRARIES; *pattern != NULL; pattern++)
        if (fnmatch(*pattern, file_name(path), 0) == 0 && strncmp(file_name(path), "lib", 3) == 0)
            return true;
    return part_of(path) < PART_COUNT;
}

static bool is_exact(const char *symbol)
{
    symbol += strspn(symbol, "_");
    int length = (int)strlen(symbol);
    char word[NAME_BYTES + 2];
    for (int cut = 0; length > 1 && cut <= (strchr("fl", symbol[length - 1]) != NULL); cut++) {
        (void)snprintf(word, sizeof word, " %.*s ", length - cut, symbol);
        if (strstr(EXACT, word) != NULL)
            return true;
    }
    return strncmp(symbol, "fe", 2) == 0; /* fenv.h */
}

/* Ends the text at the marker, and returns what follows it; null if either is missing. */
static char *cut_at(char *text, const char *marker)
{
    char *at = text != NULL ? strstr(text, marker) : NULL;
    if (at == NULL)
        return NULL;
    *at = '\0';
    return at + strlen(marker);
}

static bool read_binding(char *line, binding *b)
{
    char *from = cut_at(line, "binding file ");
    char *to = cut_at(from, "] to ");
    char *symbol = cut_at(to, " symbol `");
    if (cut_at(symbol, "'") == NULL || is_math_library(from))
        return false;
    char *end = strrchr(to, '[');
    if (end != NULL && end > to)
        end[-1] = '\0';
    bool in_libm = fnmatch(MATH_LIBRARIES[0], file_name(to), 0) == 0;
    verdict left = in_libm && is_exact(symbol) ? FIXED : OTHERS;
    *b = (binding){.verdict = part_of(to) < NUMPY ? (verdict)part_of(to) : left};
    (void)snprintf(b->library, NAME_BYTES, "%s", b->verdict == OTHERS ? file_name(to) : "");
    (void)snprintf(b->symbol, NAME_BYTES, "%s", symbol);
    for (const char *const *pattern = NOT_MATH; *pattern != NULL; pattern++)
        if (fnmatch(*pattern, symbol, 0) == 0)
            return false;
    return is_math_library(to) || strncmp(symbol, "_gfortran_matmul_", 17) == 0;
}

static int in_order(const void *left, const void *right)
{
    const binding *a = left;
    const binding *b = right;
    int by_library = strcmp(a->library, b->library);
    return a->verdict != b->verdict ? (int)a->verdict - (int)b->verdict
           : by_library != 0        ? by_library
                                    : strcmp(a->symbol, b->symbol);
}

static void read_log(FILE *log, void **tree)
{
    char *line = NULL;
    size_t capacity = 0;
    binding b;
    while (getline(&line, &capacity, log) >= 0)
        if (read_binding(line, &b) && tfind(&b, tree, in_order) == NULL)
            (void)tsearch(memcpy(allocate(1, sizeof b), &b, sizeof b), tree, in_order);
    free(line);
}

static const binding *last_printed;
static int column, in_group;

static void end_group(void)
{
    if (last_printed != NULL && in_group > MOST_LISTED && last_printed->verdict < FIXED)
        (void)fprintf(stderr, "\n    and %d more", in_group - MOST_LISTED);
    in_group = 0;
}

static void print_binding(const void *node, VISIT visit, int depth)
{
    static const char *const HEADINGS[] = {"Bound to samebits", "Bound to samebits's BLAS",
                                           ("Bound to samebits's LAPACK: " LAPACK_BUILD),
                                           "Left to libm, and exact everywhere",
                                           "Left to others, and may vary: "};
    (void)depth;
    const binding *b = *(const binding *const *)node;
    if (visit != postorder && visit != leaf)
        return;
    if (last_printed == NULL || b->verdict != last_printed->verdict ||
        strcmp(b->library, last_printed->library) != 0) {
        end_group();
        (void)fprintf(stderr, "\n%s%s", HEADINGS[b->verdict], b->library);
        column = WIDTH;
    }
    last_printed = b;
    if (++in_group > MOST_LISTED && b->verdict < FIXED)
        return;
    if (column + (int)strlen(b->symbol) >= WIDTH)
        column = fprintf(stderr, "\n   ");
    column += fprintf(stderr, " %s", b->symbol);
}

void report_bindings(const char *folder)
{
    static void *tree;
    DIR *logs = opendir(folder);
    for (struct dirent *entry; logs != NULL && (entry = readdir(logs)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        FILE *log = fdopen(openat(dirfd(logs), entry->d_name, O_RDONLY), "r");
        if (log != NULL) {
            read_log(log, &tree);
            (void)fclose(log);
        }
        (void)unlinkat(dirfd(logs), entry->d_name, 0);
    }
    if (logs != NULL)
        (void)closedir(logs);
    (void)rmdir(folder);

    (void)fputs(tree != NULL ? "samebits: the math symbols of the program and its children"
                             : "samebits: the program bound no math symbol of a shared library",
                stderr);
    twalk(tree, print_binding);
    end_group();
    bool left = last_printed != NULL && last_printed->verdict == OTHERS;
    (void)fputs(tree == NULL || left ? "\n" : "\nNone that may vary is left to others.\n", stderr);
}
