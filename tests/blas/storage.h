/* Seeded operands, and BLAS's ways to store them. Whatever a routine must not touch holds a NaN. */
#ifndef TESTS_BLAS_STORAGE_H
#define TESTS_BLAS_STORAGE_H

#include "model.h"
#include "src/dropin/blas_names.h"
#include "support.h"

enum { BY_ROWS = 101, BY_COLUMNS, PLAIN = 111, TRANSPOSED, ADJOINT, UPPER = 121, LOWER };
enum { NOT_UNIT = 131, UNIT, LEFT = 141, RIGHT };
enum { EVERY = 1 << 30 };

/* One drawn call. */
typedef struct trial {
    rng r;
    kind k;
    bool any_bits; /* the data has infinities, NaNs, zeros and subnormals */
    int layout;
    char description[160];
    size_t blocks;
    void *allocated[32];
} trial;

typedef enum form { FULL, BAND, PACKED, VECTOR } form;

typedef struct stored {
    form form;
    size_t below, above; /* the diagonals that it holds */
    bool unit, hermitian;
    int leading; /* or the increment */
    size_t reals;
    void *data;
} stored;

size_t pick(trial *t, size_t bound);

/* Often at an edge of a vector, a leaf or a stretch. */
size_t draw_size(trial *t, size_t most);
value draw_scalar(trial *t, bool real);
grid draw_grid(trial *t, size_t rows, size_t columns);
grid applied(trial *t, grid g, int trans);

/* Makes all but the shape's own elements what the shape says they are. */
void reshape(grid g, stored shape, bool mirrored);

stored triangle_shape(form f, int uplo, size_t band);
stored store(trial *t, grid g, stored shape);
stored store_full(trial *t, grid g);
stored store_vector(trial *t, grid g);

/* Ends the test unless the memory holds this grid, and is otherwise as it was. */
void assert_holds(trial *t, stored s, grid expected);

/* Runs so many trials, on each target, type, layout and number of threads in turn. */
void run_trials(size_t count, void (*one)(trial *t));

/* Calls a routine of the trial's type. ARGUMENTS takes the macro that passes a scalar. */
#define AS_REAL(v) (v).re
#define AS_FLOATS(v)                                                                               \
    (const float[])                                                                                \
    {                                                                                              \
        (float)(v).re, (float)(v).im                                                               \
    }
#define AS_VALUE(v) &(v)
#define CALL_REAL(name, ARGUMENTS)                                                                 \
    (t->k.single ? cblas_s##name(ARGUMENTS(AS_REAL)) : cblas_d##name(ARGUMENTS(AS_REAL)))
#define CALL_COMPLEX(name, ARGUMENTS)                                                              \
    (t->k.single ? cblas_c##name(ARGUMENTS(AS_FLOATS)) : cblas_z##name(ARGUMENTS(AS_VALUE)))
#define CALL(real, other, ARGUMENTS)                                                               \
    (t->k.is_complex ? CALL_COMPLEX(other, ARGUMENTS) : CALL_REAL(real, ARGUMENTS))

#define DESCRIBE(...) (void)snprintf(t->description, sizeof t->description, __VA_ARGS__)

#endif
