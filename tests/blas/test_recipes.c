/* Levels 2 and 3 against the model, in every storage. So they agree with each other too. */
#include "storage.h"
#include "tests/threads/faults.h"

static const value ONE = {1, 0}, ZERO = {0, 0};

static int draw_trans(trial *t)
{
    return PLAIN + (int)pick(t, 3);
}

static int draw_uplo(trial *t)
{
    return UPPER + (int)pick(t, 2);
}

/* The size of one side, so that the work stays near `budget`. */
static size_t within(trial *t, size_t budget, size_t so_far, size_t most)
{
    size_t room = (t->any_bits ? budget / 500 : budget) / (so_far + 1) + 1;
    return draw_size(t, room < most ? room : most);
}

static void gemm_of(trial *t, size_t m, size_t n, size_t k)
{
    int trans_a = draw_trans(t), trans_b = draw_trans(t);
    value alpha = draw_scalar(t, false), beta = draw_scalar(t, false);
    grid a = draw_grid(t, m, k), b = draw_grid(t, k, n), c = draw_grid(t, m, n);
    stored sa = store_full(t, applied(t, a, trans_a)), sb = store_full(t, applied(t, b, trans_b));
    stored sc = store_full(t, c);
    DESCRIBE("gemm %d %d, %zu x %zu x %zu", trans_a, trans_b, m, n, k);
#define GEMM(S)                                                                                    \
    t->layout, trans_a, trans_b, m, n, k, S(alpha), sa.data, sa.leading, sb.data, sb.leading,      \
        S(beta), sc.data, sc.leading
    CALL(gemm, gemm, GEMM);
    model_update(t->k, alpha, a, b, beta, c);
    assert_holds(t, sc, c);
}

static void gemm(trial *t)
{
    size_t k = within(t, 5000, 0, pick(t, 8) == 0 ? 5000 : 300);
    size_t m = within(t, 40000, k, 300);
    gemm_of(t, m, within(t, 400000, m * k, 300), k);
}

static void large_gemm(trial *t)
{
    t->any_bits = false;
    if (pick(t, 2) == 0)
        gemm_of(t, 270, 260, 30);
    else
        gemm_of(t, 50, 53, 4200);
}

static void dot(trial *t)
{
    size_t n = within(t, 20000, 0, 20000);
    int trans = t->k.is_complex && pick(t, 2) ? ADJOINT : TRANSPOSED;
    grid x = draw_grid(t, n, 1), y = draw_grid(t, n, 1), z = draw_grid(t, 1, 1);
    stored sx = store_vector(t, x), sy = store_vector(t, y), sz = store_vector(t, z);
    DESCRIBE("dot %d of %zu", trans, n);
#define DOT(S) n, sx.data, sx.leading, sy.data, sy.leading
#define DOT_SUB(S) DOT(S), sz.data
    if (t->k.is_complex)
        trans == ADJOINT ? CALL_COMPLEX(dotc_sub, DOT_SUB) : CALL_COMPLEX(dotu_sub, DOT_SUB);
    else if (t->k.single)
        *(float *)sz.data = cblas_sdot(DOT());
    else
        *(double *)sz.data = cblas_ddot(DOT());
    model_update(t->k, ONE, applied(t, x, trans), y, ZERO, z);
    assert_holds(t, sz, z);
}

static void general_times_vector(trial *t)
{
    size_t k = within(t, 5000, 0, pick(t, 4) == 0 ? 5000 : 300), m = within(t, 400000, k, 2000);
    int trans = draw_trans(t);
    bool banded = !t->any_bits && pick(t, 4) == 0;
    stored shape = {banded ? BAND : FULL, banded ? pick(t, 200) : EVERY, .above = EVERY};
    shape.above = banded ? pick(t, 200) : EVERY;
    value alpha = draw_scalar(t, false), beta = draw_scalar(t, false);
    grid a = applied(t, draw_grid(t, m, k), trans), x = draw_grid(t, k, 1), y = draw_grid(t, m, 1);
    reshape(a, shape, false);
    stored sa = store(t, a, shape), sx = store_vector(t, x), sy = store_vector(t, y);
    DESCRIBE("gemv %d, form %d, %zu x %zu", trans, shape.form, m, k);
#define VECTORS(S) sx.data, sx.leading, S(beta), sy.data, sy.leading
#define GEMV(S) t->layout, trans, a.rows, a.columns, S(alpha), sa.data, sa.leading, VECTORS(S)
#define GBMV(S)                                                                                    \
    t->layout, trans, a.rows, a.columns, sa.below, sa.above, S(alpha), sa.data, sa.leading,        \
        VECTORS(S)
    banded ? CALL(gbmv, gbmv, GBMV) : CALL(gemv, gemv, GEMV);
    if (k > 0)
        model_update(t->k, alpha, applied(t, a, trans), x, beta, y);
    assert_holds(t, sy, y);
}

static void symmetric_times_vector(trial *t)
{
    size_t n = draw_size(t, t->any_bits ? 40 : 600);
    int uplo = draw_uplo(t);
    form f = pick(t, 2) ? FULL : !t->any_bits && pick(t, 2) ? BAND : PACKED;
    stored shape = triangle_shape(f, uplo, f == BAND ? pick(t, 200) : EVERY);
    shape.hermitian = t->k.is_complex;
    value alpha = draw_scalar(t, false), beta = draw_scalar(t, false);
    grid a = draw_grid(t, n, n), x = draw_grid(t, n, 1), y = draw_grid(t, n, 1);
    reshape(a, shape, true);
    stored sa = store(t, a, shape), sx = store_vector(t, x), sy = store_vector(t, y);
    DESCRIBE("symv %d, form %d, %zu", uplo, f, n);
#define SYMV(S) t->layout, uplo, n, S(alpha), sa.data, sa.leading, VECTORS(S)
#define SBMV(S) t->layout, uplo, n, sa.below + sa.above, S(alpha), sa.data, sa.leading, VECTORS(S)
#define SPMV(S) t->layout, uplo, n, S(alpha), sa.data, VECTORS(S)
    f == FULL   ? CALL(symv, hemv, SYMV)
    : f == BAND ? CALL(sbmv, hbmv, SBMV)
                : CALL(spmv, hpmv, SPMV);
    model_update(t->k, alpha, a, x, beta, y);
    assert_holds(t, sy, y);
}

static void symm(trial *t)
{
    size_t size = draw_size(t, t->any_bits ? 20 : 560),
           other = within(t, 1000000, size * size, 300);
    int uplo = draw_uplo(t), side = LEFT + (int)pick(t, 2);
    size_t m = side == LEFT ? size : other, n = side == LEFT ? other : size;
    stored shape = triangle_shape(FULL, uplo, EVERY);
    shape.hermitian = t->k.is_complex && pick(t, 2);
    value alpha = draw_scalar(t, false), beta = draw_scalar(t, false);
    grid a = draw_grid(t, size, size), b = draw_grid(t, m, n), c = draw_grid(t, m, n);
    reshape(a, shape, true);
    stored sa = store(t, a, shape), sb = store_full(t, b), sc = store_full(t, c);
    DESCRIBE("symm %d %d, hermitian %d, %zu x %zu", side, uplo, shape.hermitian, m, n);
#define SYMM(S)                                                                                    \
    t->layout, side, uplo, m, n, S(alpha), sa.data, sa.leading, sb.data, sb.leading, S(beta),      \
        sc.data, sc.leading
    shape.hermitian ? CALL_COMPLEX(hemm, SYMM) : CALL(symm, symm, SYMM);
    model_update(t->k, alpha, side == LEFT ? a : b, side == LEFT ? b : a, beta, c);
    assert_holds(t, sc, c);
}

static void ger(trial *t)
{
    size_t m = within(t, 2000, 0, 1500), n = within(t, 100000, m, 1500);
    int trans = t->k.is_complex && pick(t, 2) ? ADJOINT : TRANSPOSED;
    value alpha = draw_scalar(t, false);
    grid x = draw_grid(t, m, 1), y = draw_grid(t, n, 1), a = draw_grid(t, m, n);
    stored sx = store_vector(t, x), sy = store_vector(t, y), sa = store_full(t, a);
    DESCRIBE("ger %d, %zu x %zu", trans, m, n);
#define GER(S)                                                                                     \
    t->layout, m, n, S(alpha), sx.data, sx.leading, sy.data, sy.leading, sa.data, sa.leading
    trans == ADJOINT ? CALL_COMPLEX(gerc, GER) : CALL(ger, geru, GER);
    model_outer(t->k, alpha, x, applied(t, y, trans), a);
    assert_holds(t, sa, a);
}

/* Of a triangle of C, whose diagonal is real if it is Hermitian. */
static void model_rank(trial *t, bool vectors, bool hermitian, value alpha, grid a, grid b,
                       value beta, grid c)
{
    b = applied(t, b, hermitian ? ADJOINT : TRANSPOSED);
    if (vectors)
        model_outer(t->k, alpha, a, b, c);
    else
        model_update(t->k, alpha, a, b, beta, c);
    for (size_t i = 0; hermitian && i < c.rows; i++)
        cell(c, i, i)->im = 0;
}

static void rank_update(trial *t)
{
    size_t n = draw_size(t, t->any_bits ? 20 : 300);
    bool vectors = pick(t, 3) == 0, two = pick(t, 2);
    size_t k = vectors ? 1 : within(t, 2000000, n * n, 4200);
    bool hermitian = t->k.is_complex && (vectors || pick(t, 2));
    int uplo = draw_uplo(t), trans = pick(t, 2) ? PLAIN : hermitian ? ADJOINT : TRANSPOSED;
    value alpha = draw_scalar(t, hermitian && !two),
          beta = vectors ? ONE : draw_scalar(t, hermitian);
    stored shape = triangle_shape(vectors && pick(t, 2) ? PACKED : FULL, uplo, EVERY);
    grid a = draw_grid(t, n, k), b = two ? draw_grid(t, n, k) : a, c = draw_grid(t, n, n);
    for (size_t i = 0; hermitian && i < n; i++)
        cell(c, i, i)->im = 0;
    stored sa = vectors ? store_vector(t, a) : store_full(t, applied(t, a, trans));
    stored sb = vectors ? store_vector(t, b) : store_full(t, applied(t, b, trans));
    stored sc = store(t, c, shape);
    DESCRIBE("rank %d update, vectors %d, hermitian %d, %d %d, form %d, %zu x %zu", 1 + two,
             vectors, hermitian, uplo, trans, shape.form, n, k);
#define SPR(S) t->layout, uplo, n, alpha.re, sa.data, sa.leading, sc.data
#define SYR(S) SPR(S), sc.leading
#define SPR2(S) t->layout, uplo, n, S(alpha), sa.data, sa.leading, sb.data, sb.leading, sc.data
#define SYR2(S) SPR2(S), sc.leading
#define START(S) t->layout, uplo, trans, n, k, S(alpha), sa.data, sa.leading
#define SYRK(S) START(S), S(beta), sc.data, sc.leading
#define HERK(S) SYRK(AS_REAL)
#define SYR2K(S) START(S), sb.data, sb.leading, S(beta), sc.data, sc.leading
#define HER2K(S) START(S), sb.data, sb.leading, beta.re, sc.data, sc.leading
    if (shape.form == PACKED)
        two ? CALL(spr2, hpr2, SPR2) : CALL(spr, hpr, SPR);
    else if (vectors)
        two ? CALL(syr2, her2, SYR2) : CALL(syr, her, SYR);
    else if (hermitian)
        two ? CALL_COMPLEX(her2k, HER2K) : CALL_COMPLEX(herk, HERK);
    else
        two ? CALL(syr2k, syr2k, SYR2K) : CALL(syrk, syrk, SYRK);
    model_rank(t, vectors, hermitian, alpha, a, b, beta, c);
    if (two)
        model_rank(t, vectors, hermitian, (value){alpha.re, hermitian ? -alpha.im : alpha.im}, b, a,
                   ONE, c);
    assert_holds(t, sc, c);
}

static void triangular(trial *t)
{
    size_t size = draw_size(t, t->any_bits ? 40 : 300);
    bool vector = pick(t, 3) == 0, solves = pick(t, 2);
    size_t count = vector ? 1 : within(t, 4000000, size * size, 150);
    int uplo = draw_uplo(t), trans = draw_trans(t), diag = NOT_UNIT + (int)pick(t, 2);
    int side = vector ? LEFT : LEFT + (int)pick(t, 2);
    form f = vector ? (form)pick(t, 3) : FULL;
    stored shape = triangle_shape(f, uplo, f == BAND ? pick(t, 50) : EVERY);
    shape.unit = diag == UNIT;
    value alpha = vector ? ONE : draw_scalar(t, false);
    grid a = draw_grid(t, size, size), x = draw_grid(t, size, count);
    for (size_t i = 0; !t->any_bits && i < size * size; i++) /* so that solutions stay finite */
        a.at[i] = model_times(t->k, (value){i % (size + 1) == 0 ? 16 : 0x1p-4, 0}, a.at[i]);
    int turn = side == LEFT ? PLAIN : TRANSPOSED;
    grid b = applied(t, x, turn);
    stored sa = store(t, a, shape), sb = vector ? store_vector(t, b) : store_full(t, b);
    DESCRIBE("solves %d, vector %d, form %d, %d %d %d %d, %zu x %zu", solves, vector, f, side, uplo,
             trans, diag, size, count);
#define TRMM(S)                                                                                    \
    t->layout, side, uplo, trans, diag, b.rows, b.columns, S(alpha), sa.data, sa.leading, sb.data, \
        sb.leading
#define TRMV(S) t->layout, uplo, trans, diag, size, sa.data, sa.leading, sb.data, sb.leading
#define TBMV(S)                                                                                    \
    t->layout, uplo, trans, diag, size, sa.below + sa.above, sa.data, sa.leading, sb.data,         \
        sb.leading
#define TPMV(S) t->layout, uplo, trans, diag, size, sa.data, sb.data, sb.leading
    if (!vector)
        solves ? CALL(trsm, trsm, TRMM) : CALL(trmm, trmm, TRMM);
    else if (f == FULL)
        solves ? CALL(trsv, trsv, TRMV) : CALL(trmv, trmv, TRMV);
    else if (f == BAND)
        solves ? CALL(tbsv, tbsv, TBMV) : CALL(tbmv, tbmv, TBMV);
    else
        solves ? CALL(tpsv, tpsv, TPMV) : CALL(tpmv, tpmv, TPMV);

    if (solves)
        model_update(t->k, ZERO, x, x, alpha, x);
    if (alpha.re != 0 || alpha.im != 0)
        model_triangular(t->k, solves, ((uplo == LOWER) == (trans == PLAIN)) == (side == LEFT),
                         shape.unit,
                         f != FULL         ? EVERY
                         : t->k.is_complex ? 8
                                           : 64,
                         shape.below + shape.above, applied(t, applied(t, a, trans), turn), x);
    if (!solves)
        model_update(t->k, ZERO, x, x, alpha, x);
    assert_holds(t, sb, applied(t, x, turn));
}

Test(blas, gemm_is_the_blocked_product)
{
    run_trials(500, gemm);
    run_trials(16, large_gemm);
}

Test(blas, dot_and_gemv_are_the_blocked_product)
{
    run_trials(600, dot);
    run_trials(600, general_times_vector);
}

Test(blas, symv_and_symm_are_the_product_with_the_whole_matrix)
{
    run_trials(400, symmetric_times_vector);
    run_trials(300, symm);
}

Test(blas, rank_updates_follow_their_recipes_and_keep_to_their_triangle)
{
    run_trials(400, ger);
    run_trials(500, rank_update);
}

Test(blas, each_vector_of_a_triangular_call_is_as_if_alone)
{
    run_trials(900, triangular);
}

Test(blas, without_memory_the_bits_are_the_same)
{
    void (*const all[])(trial *) = {gemm, general_times_vector, symm, rank_update, triangular};
    allocation_limit = 0;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        allocations_refused = 0;
        run_trials(60, all[i]);
        cr_assert_gt(allocations_refused, 0);
    }
}
