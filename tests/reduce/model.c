#include "model.h"

/* Enough for the square of any sum of doubles, and for any quotient to round like the true one. */
enum { EXACT_BITS = 4500, QUOTIENT_BITS = 300 };

sb_reduce_args line_args(sb_reduction operation, sb_type type, sb_type result_type, size_t n,
                         const void *x, const void *y)
{
    return (sb_reduce_args){
        .struct_size = sizeof(sb_reduce_args),
        .operation = operation,
        .type = type,
        .result_type = operation == SB_MIN || operation == SB_MAX ? type : result_type,
        .outer = 1,
        .n = n,
        .inner = 1,
        .x = x,
        .x_strides = {0, 1, 0},
        .y = y,
        .y_strides = {0, 1, 0},
        .result_strides = {0, 1, 0},
    };
}

sb_type compared_type(const sb_reduce_args *args)
{
    return args->operation == SB_ARGMIN || args->operation == SB_ARGMAX ? SB_F64
                                                                        : args->result_type;
}

typedef struct {
    size_t outer;
    size_t i;
    size_t inner;
} place;

static ptrdiff_t offset_of(place at, const ptrdiff_t *strides, sb_type type)
{
    return ((ptrdiff_t)at.outer * strides[0] + (ptrdiff_t)at.i * strides[1] +
            (ptrdiff_t)at.inner * strides[2]) *
           (ptrdiff_t)sb_type_size(type);
}

static double element_at(sb_type type, const void *array, const ptrdiff_t *strides, place at)
{
    const char *element = (const char *)array + offset_of(at, strides, type);
    return element_to_double(type, element_load(sb_type_size(type), element, 0));
}

static void put_result(const sb_reduce_args *args, place at, uint64_t bits)
{
    sb_type type = compared_type(args);
    char *element = (char *)args->result + offset_of(at, args->result_strides, type);
    element_store(sb_type_size(type), element, 0, bits);
}

static bool beats(double a, double b, bool least)
{
    if (isnan(a) || isnan(b))
        return !isnan(b);
    if (a == b)
        return !signbit(a) != !signbit(b) && !signbit(a) != least;
    return least ? a < b : a > b;
}

static void model_extreme(const sb_reduce_args *args, place first)
{
    bool least = args->operation == SB_MIN || args->operation == SB_ARGMIN;
    double best = element_at(args->type, args->x, args->x_strides, first);
    size_t index = 0;
    for (place at = first; at.i < args->n; at.i++) {
        double x = element_at(args->type, args->x, args->x_strides, at);
        if (beats(x, best, least)) {
            best = x;
            index = at.i;
        }
    }
    uint64_t bits = element_from_double(args->type, isnan(best) ? fabs(best) : best);
    put_result(args, first, args->operation >= SB_ARGMIN ? index : bits);
}

/* Makes a truncated result odd, so that it rounds again as the true one does. */
static void mark_inexact(mpfr_ptr x, int ternary)
{
    if (ternary != 0 && mpfr_min_prec(x) < mpfr_get_prec(x))
        (mpfr_sgn(x) > 0 ? mpfr_nextabove : mpfr_nextbelow)(x);
}

/* Overwrites the sums. */
static uint64_t finish(const sb_reduce_args *args, mpfr_ptr sum, mpfr_ptr squares)
{
    MPFR_DECL_INIT(divisor, QUOTIENT_BITS);
    MPFR_DECL_INIT(result, QUOTIENT_BITS);
    sb_reduction operation = args->operation;
    mpfr_set_uj(divisor, operation == SB_MEAN ? args->n : 1, MPFR_RNDN);
    if (operation == SB_VARIANCE || operation == SB_STD) {
        mpfr_sqr(sum, sum, MPFR_RNDN);
        mpfr_mul_ui(squares, squares, args->n, MPFR_RNDN);
        mpfr_sub(squares, squares, sum, MPFR_RNDN);
        mpfr_set_d(divisor, fmax((double)args->n - args->correction, 0), MPFR_RNDN);
        mpfr_mul_ui(divisor, divisor, args->n, MPFR_RNDN);
    }
    mpfr_srcptr dividend = operation >= SB_SUM_SQUARES ? squares : sum;
    mark_inexact(result, mpfr_div(result, dividend, divisor, MPFR_RNDZ));
    if (operation == SB_NORM || operation == SB_STD)
        mark_inexact(result, mpfr_sqrt(result, result, MPFR_RNDZ));
    return oracle_round(args->result_type, result);
}

static void model_sums(const sb_reduce_args *args, place first)
{
    MPFR_DECL_INIT(sum, EXACT_BITS);
    MPFR_DECL_INIT(squares, EXACT_BITS);
    MPFR_DECL_INIT(term, 106);
    mpfr_set_zero(sum, 1);
    mpfr_set_zero(squares, 1);
    for (place at = first; at.i < args->n; at.i++) {
        mpfr_set_d(term, element_at(args->type, args->x, args->x_strides, at), MPFR_RNDN);
        if (args->operation == SB_DOT)
            mpfr_mul_d(term, term, element_at(args->type, args->y, args->y_strides, at), MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
        if (args->operation == SB_CUMSUM) {
            put_result(args, at, oracle_round(args->result_type, sum));
        } else if (args->operation >= SB_SUM_SQUARES) {
            mpfr_sqr(term, term, MPFR_RNDN);
            mpfr_add(squares, squares, term, MPFR_RNDN);
        }
    }
    if (args->operation != SB_CUMSUM)
        put_result(args, first, finish(args, sum, squares));
}

void model_reduce(const sb_reduce_args *args)
{
    bool extreme = args->operation >= SB_MIN && args->operation <= SB_ARGMAX;
    for (size_t outer = 0; outer < args->outer; outer++) {
        for (size_t inner = 0; inner < args->inner; inner++)
            (extreme ? model_extreme : model_sums)(args, (place){outer, 0, inner});
    }
}

uint64_t model_bits(sb_reduce_args args)
{
    uint64_t result = 0;
    args.result = &result;
    model_reduce(&args);
    return element_load(sb_type_size(compared_type(&args)), &result, 0);
}

uint64_t library_bits(sb_reduce_args args)
{
    uint64_t result = 0;
    args.result = &result;
    if (sb_reduce(&args) != SB_OK)
        cr_assert_fail("%s", sb_last_error());
    return element_load(sb_type_size(compared_type(&args)), &result, 0);
}
