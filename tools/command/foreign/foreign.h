/* Somebody else's function, from --lib, --symbol and --signature.
 *
 * Only children load the library. So nothing in it can crash or hang the command, and each child
 * starts the library's threads anew. */
#ifndef SAMEBITS_COMMAND_FOREIGN_FOREIGN_H
#define SAMEBITS_COMMAND_FOREIGN_FOREIGN_H

#include "command/probe.h"
#include "sweep/isolate.h"

/* The first three are element-wise, and the others are products: see product.h. */
typedef enum foreign_kind { ARRAY, SCALAR, VECTOR, SUM, DOT, GEMV, GEMM, KINDS } foreign_kind;

/* What a parameter means. Arrays come first, and then what may also be passed by address. */
/* clang-format off */
typedef enum role {
    NOTHING, X, X2, Y, XY, MATRIX_A, MATRIX_B, MATRIX_C,
    M, N, K, BYTES, INCX, INCX2, INCY, LDA, LDB, LDC, ORDER, TRANSA, TRANSB, ALPHA, BETA, ROLES
} role;
/* clang-format on */

enum { MAX_PARAMETERS = 16, MAX_SYMBOL_LENGTH = 255 };

typedef uintptr_t word;

/* Lies in shared memory. */
typedef struct foreign {
    const request *request;
    const char *signature;
    foreign_kind kind;
    sb_type type;
    sb_type output_type;
    int arity; /* of an element-wise function; 0 until examined, if the name does not tell */
    int lanes; /* of a scalar or a vector function; likewise */

    role parameters[MAX_PARAMETERS];
    bool by_address[MAX_PARAMETERS];
    size_t parameter_count;
    int uses[ROLES];
    bool is_fortran; /* matrices lie by columns, and letters say which are transposed */

    /* What examine.c found; each is empty if all is well. */
    char refusal[640]; /* the function cannot be called in this way */
    char doubt[256];   /* it can, but that all bits agree would mean nothing */
    char warning[256];

    watch watch;
    size_t length; /* of the latest call */
    size_t rows;   /* the other sizes of a matrix product */
    size_t columns;
} foreign;

static inline bool is_product(const foreign *f)
{
    return f->kind >= SUM;
}

/* ---- signature.c ---- */

/* Reads the options and the symbol's name, or dies. */
void foreign_describe(foreign *f);

/* ---- examine.c ---- */

/* Describes the function, and tries whether it is what it is said to be. Dies if it is not. There
 * is one in a process. */
foreign *foreign_open(const request *r);

/* Dies if the function's results mean nothing. */
void foreign_require_sense(const foreign *f);

/* Whether two results are the same but for rounding. */
bool roughly_equal(double a, double b);

/* ---- call.c ---- */

/* Runs work() in a child, in which the library is told to use so many threads, unless that is 0.
 * After any verdict but SB_SWEEP_SAME, f->watch has the cause. */
sb_sweep_verdict foreign_isolate(foreign *f, size_t threads, void (*work)(void *context),
                                 void *context);

/* Runs a probe's callback in that way, and brings back its hash. If the child fails, so does the
 * probe. */
void foreign_probe(foreign *f, probe *p, const array_kernel *kernel, probe_callback *callback,
                   uint64_t seed, size_t threads);

/* "length 17" or "m = 3, n = 5, k = 17", for the latest call. The next call reuses it. */
const char *foreign_size(const foreign *f);

/* The rest is for children. This loads the library, and then starts the clock on one call. */
void *foreign_enter(foreign *f, size_t length);
static inline void foreign_leave(foreign *f)
{
    f->watch.idle = true;
}

/* Passes each parameter the word of its role. Returns the bits of a floating-point result. */
uint64_t foreign_call(foreign *f, size_t length, const word words[ROLES]);

/* The loop over vectors of so many lanes, or null if this CPU has none. */
typedef void lane_loop(void *function, int arity, size_t n, const void *a, const void *b, void *y);
lane_loop *find_lane_loop(sb_type type, int lanes);

/* An element-wise function, for the harness and in the guise of one of our kernels. */
sb_sweep_subject foreign_subject(foreign *f);
const sb_kernel *foreign_kernel(foreign *f);

/* ---- sweep.c ---- */

/* One check of a product. */
typedef struct finding {
    const char *check;
    sb_sweep_report report; /* its verdict, text, elements, length, position, expected and got */
    char text[768];
} finding;

/* Runs each check that applies. The list ends with a null `check`. */
const finding *foreign_sweep_product(foreign *f);

/* ---- bench.c ---- */

/* What `bench` and `fingerprint` run for the function alone. */
entry foreign_entry(foreign *f);

/* What `bench` times it beside: our kernels that give about the same results, or else the function
 * alone. The caller frees the entries. */
selection foreign_rivals(foreign *f);

#endif
