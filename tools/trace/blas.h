/* A call of BLAS under watch, and the elements that it reads and writes. */
#ifndef SAMEBITS_TRACE_BLAS_H
#define SAMEBITS_TRACE_BLAS_H

#include "watch.h"

#include "src/blas/internal.h"

/* One exported name. */
typedef struct blas_symbol {
    const char *name; /* of the routine, such as dgemm */
    const char *body; /* as in the table of src/dropin/blas/names.py, like the traits */
    unsigned traits;
    size_t real_size, parts, integer_size, result_size;
    bool is_cblas;
    /* A letter for each argument. L, S, U, T, t and D are the layout, side, uplo, trans, transb and
     * diag; l and u are kl and ku; p and q are alpha and beta; r receives the result; and the
     * capital of an array is its leading dimension or increment. */
    const char *roles;
} blas_symbol;

typedef enum { FULL, BAND, PACKED } storage;
typedef enum { WHOLE, WITHOUT_DIAGONAL, REAL_DIAGONAL } diagonal;

/* Stored by columns, with elements from `above` rows over the diagonal to `below` rows under it. */
typedef struct blas_operand {
    char role;
    bool is_read, is_written;
    const char *data;
    size_t size; /* of an element */
    int64_t rows, columns, leading, above, below;
    storage storage;
    diagonal diagonal;
    int64_t shape[2]; /* as the caller sees it; a vector's second is -1 */
} blas_operand;

typedef struct blas_call {
    const blas_symbol *symbol;
    const trace_site *site;
    const void *const *arguments; /* the address of each value */
    const char *folder;           /* if it is to be saved */
    bool is_watched;
    size_t operand_count, digest_count;
    blas_operand operands[6];
    uint64_t digests[12];
    char what[256];
} blas_call;

/* blas.c: the exported functions call these around the real one. */
void blas_before(blas_call *call);
void blas_after(blas_call *call, const void *result);

/* blas_operands.c */
const void *blas_argument(const blas_call *call, char role); /* null if it has none */
int64_t blas_integer(const blas_call *call, char role);
char blas_option(const blas_call *call, char role);
size_t blas_scalar_size(const blas_call *call, char role);

/* Fills in the operands. False if BLAS will refuse the call, or return at once. */
bool blas_find_operands(blas_call *call);

/* Visits each dense stretch of the elements that count, by its offset in bytes. */
void blas_walk(const blas_operand *x, void (*visit)(void *, const char *, size_t, size_t),
               void *context);

/* blas_save.c */
void blas_save_before(const blas_call *call);
void blas_save_after(const blas_call *call, const void *result);

#endif
