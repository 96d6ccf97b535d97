/* Lines that pass by the estimate or the long accumulator, beside lines that only nearly may. */
#include "model.h"

/* Writes n values of one line. */
typedef void line_maker(rng *r, sb_type type, size_t n, double *line);

/* Lines with the strides of args->x. The caller frees them. */
static void *new_lines(rng *r, line_maker *make, const sb_reduce_args *args)
{
    size_t size = sb_type_size(args->type);
    void *x = malloc(args->n * args->inner * size);
    double *line = malloc(args->n * sizeof *line);
    for (size_t j = 0; j < args->inner; j++) {
        make(r, args->type, args->n, line);
        for (size_t i = 0; i < args->n; i++)
            element_store(size, x, i * (size_t)args->x_strides[1] + j * (size_t)args->x_strides[2],
                          element_from_double(args->type, line[i]));
    }
    free(line);
    return x;
}

static void check_lines(rng *r, line_maker *make, sb_reduction operation, sb_type type,
                        sb_type result_type, size_t n, size_t width)
{
    sb_reduce_args args = line_args(operation, type, result_type, n, NULL, NULL);
    bool columns = rng_below(r, 2) == 0;
    size_t results = width * (operation == SB_CUMSUM ? n : 1);
    args.inner = width;
    args.correction = (double)rng_below(r, 3);
    args.x_strides[1] = args.y_strides[1] = columns ? (ptrdiff_t)width : 1;
    args.x_strides[2] = args.y_strides[2] = columns ? 1 : (ptrdiff_t)n;
    args.result_strides[1] = (ptrdiff_t)width;
    args.result_strides[2] = 1;
    void *x = new_lines(r, make, &args);
    void *y = new_lines(r, make, &args);
    uint64_t *expected = malloc(results * sizeof *expected);
    uint64_t *got = malloc(results * sizeof *got);
    args.x = x;
    args.y = y;
    args.result = expected;
    model_reduce(&args);
    args.result = got;
    for (size_t t = 0; use_target(t); t++) {
        memset(got, 0x5a, results * sizeof *got);
        cr_assert_eq(sb_reduce(&args), SB_OK, "%s", sb_last_error());
        assert_same_bits(compared_type(&args), results, got, expected,
                         "operation %d of %zu %s of %zu %s", operation, width,
                         columns ? "columns" : "rows", n, sb_type_name(type));
    }
    free(x);
    free(y);
    free(expected);
    free(got);
}

/* Constant, zero or ordinary; then up to three elements anywhere are changed a hair, or made
 * special. The largest numbers overflow a double's sum, and the least underflow its products. */
static void make_nearly_plain(rng *r, sb_type type, size_t n, double *line)
{
    double largest = element_to_double(type, element_format_of(type).infinity - 1);
    double least = element_to_double(type, 1);
    const double commons[] = {0, -0.0, 0.1, -3, largest, -largest, least};
    size_t kind = rng_below(r, 9);
    for (size_t i = 0; i < n; i++)
        line[i] = kind < 7 ? commons[kind] : element_to_double(type, input_uniform(r, type, -1, 1));
    for (size_t changes = rng_below(r, 4); changes > 0; changes--) {
        const size_t places[] = {0, n - 1, rng_below(r, n)};
        double *at = line + places[rng_below(r, 3)];
        double neighbour = element_to_double(type, element_from_double(type, *at) ^ 1);
        const double others[] = {INFINITY, -INFINITY, -NAN, 0, -*at, neighbour, neighbour};
        *at = others[rng_below(r, 7)];
    }
}

static const sb_reduction SUMS[] = {SB_SUM,  SB_MEAN,     SB_DOT, SB_SUM_SQUARES,
                                    SB_NORM, SB_VARIANCE, SB_STD, SB_CUMSUM};

Test(short_cuts, infinities_nans_zeros_and_constants_match_the_model_in_every_layout)
{
    static const size_t shapes[][2] = {{1, 40}, {2, 70},   {4, 300}, {23, 9},
                                       {40, 1}, {300, 19}, {4200, 2}};
    rng r = {41};
    for (size_t round = 0; round < (size_t)3 * 8 * TYPE_COUNT * 7; round++) {
        const size_t *shape = shapes[round % 7];
        sb_type type = (sb_type)(round / 8 % TYPE_COUNT);
        sb_type result_type = rng_below(&r, 2) == 0 ? type : (sb_type)rng_below(&r, TYPE_COUNT);
        check_lines(&r, make_nearly_plain, SUMS[round % 8], type, result_type, shape[0], shape[1]);
    }
}

Test(short_cuts, pieces_of_a_survey_join_on_threads)
{
    rng r = {42};
    sb_set_threads(3);
    for (size_t round = 0; round < 7; round++)
        check_lines(&r, make_nearly_plain, SUMS[round], SB_F64, SB_F64, 20000, 7);
}

Test(short_cuts, typed_calls_settle_the_same_lines)
{
    double line[2][40];
    float narrow[2][40];
    rng r = {43};
    for (size_t round = 0; round < 4000; round++) {
        size_t n = 1 + rng_below(&r, 40);
        sb_type type = round % 2 == 0 ? SB_F32 : SB_F64;
        for (size_t k = 0; k < 2; k++) {
            make_nearly_plain(&r, type, n, line[k]);
            for (size_t i = 0; type == SB_F32 && i < n; i++)
                narrow[k][i] = (float)line[k][i];
        }
        for (size_t t = 0; use_target(t); t++) {
            const float *a = narrow[0], *b = narrow[1];
            const double *x = line[0], *y = line[1];
            bool f32 = type == SB_F32;
            const uint64_t got[] = {
                f32 ? f32_bits(sb_sum_f32(n, a)) : f64_bits(sb_sum_f64(n, x)),
                f32 ? f32_bits(sb_mean_f32(n, a)) : f64_bits(sb_mean_f64(n, x)),
                f32 ? f32_bits(sb_dot_f32(n, a, b)) : f64_bits(sb_dot_f64(n, x, y)),
                f32 ? f32_bits(sb_sum_squares_f32(n, a)) : f64_bits(sb_sum_squares_f64(n, x)),
                f32 ? f32_bits(sb_norm_f32(n, a)) : f64_bits(sb_norm_f64(n, x)),
                f32 ? f32_bits(sb_variance_f32(n, a, 0)) : f64_bits(sb_variance_f64(n, x, 0))};
            for (size_t k = 0; k < 6; k++) {
                sb_reduce_args args = f32 ? line_args(SUMS[k], type, type, n, a, b)
                                          : line_args(SUMS[k], type, type, n, x, y);
                assert_bits(type, got[k], model_bits(args), "operation %zu, round %zu", k, round);
            }
        }
    }
}

/* A midpoint of two floats, or n times one, and a hair. The hair is the last bit of a small term,
 * whose other bits cancel; that term lies on either side of what a double still holds. */
static void make_hair_from_tie(rng *r, sb_type type, size_t n, double *line)
{
    (void)type;
    double scale = ldexp(rng_below(r, 2) == 0 ? 1 : -1, (int)rng_below(r, 100) - 50);
    double times = rng_below(r, 2) == 0 ? 1 : (double)n;
    double small = ldexp(scale, -24 - (int)rng_below(r, 10));
    memset(line, 0, n * sizeof *line);
    line[0] = scale * times;
    line[1] = scale * times * (rng_below(r, 2) == 0 ? 0x1p-24 : 0x3p-24);
    line[2] = small * (1 + (double)rng_below(r, 3) * 0x1p-23);
    line[3] = -small * (1 + 0x1p-23);
}

Test(short_cuts, a_hair_from_a_tie_decides_short_sums_and_prefixes)
{
    static const sb_reduction operations[] = {SB_SUM, SB_MEAN, SB_CUMSUM};
    rng r = {44};
    for (size_t round = 0; round < 6000; round++)
        check_lines(&r, make_hair_from_tie, operations[round % 3], SB_F32, SB_F32,
                    4 + rng_below(&r, 21), 4);
    for (size_t round = 0; round < 8; round++)
        check_lines(&r, make_hair_from_tie, operations[round % 2], SB_F32, SB_F32, 4, 2400);
}
