/* Lane unit: the error bounds of the exact product. */
#define LANES_DEPTH 1
#include "kernels/linalg/enclosure.h"
#include "src/base/lanes/across.h"
#include "src/linalg/exact.h"

static void measure_rows(size_t rows, size_t n, const double *x, size_t stride, sbi_measures to)
{
    for (size_t i = 0; i < rows; i++, x += stride) {
        vf64 squares = splat(0.0);
        vf64 grain = splat(to.grains[i]);
        size_t j = 0;
        for (; j + LANES <= n; j += LANES)
            measure(load(x + j), &squares, &grain);
        if (j < n)
            measure(load_first(x + j, n - j, 0.0), &squares, &grain);
        to.squares[i] += lane_total(squares);
        to.grains[i] = least_lane(grain);
    }
}

static void measure_columns(size_t rows, size_t n, const double *x, size_t stride, sbi_measures to)
{
    for (size_t i = 0; i < rows; i++, x += stride) {
        for (size_t j = 0; j < n; j += LANES) {
            vf64 squares = load(to.squares + j);
            vf64 grain = load(to.grains + j);
            measure(load(x + j), &squares, &grain);
            store(to.squares + j, squares);
            store(to.grains + j, grain);
        }
    }
}

static void take_sizes(size_t rows, size_t n, double *x, size_t stride)
{
    for (size_t i = 0; i < rows; i++, x += stride)
        for (size_t j = 0; j < n; j += LANES)
            store(x + j, absolute(load(x + j)));
}

static void enclose(size_t n, const sbi_exact_row *row, double *low, double *high)
{
    const sbi_exact_row r = *row;
    for (size_t j = 0; j < n; j += LANES) {
        vf64 size = r.sizes != NULL ? load(r.sizes + j)
                                    : square_root(mul(load(r.columns.squares + j), r.row_squares));
        vf64 error = sum_error(size, mul(load(r.columns.grains + j), r.row_grain), r.per_size);
        vf64 c = r.beta != 0 ? mul(load(r.c + j), r.beta) : splat(0.0);
        vf64 above;
        store(low + j, enclose_scaled(load(r.sums + j), error, r.alpha, c, &above));
        store(high + j, above);
    }
}

SBI_DEFINE const sbi_exact_gemm_loops SBI_PER_VARIANT(sbi_exact_gemm_lanes) = {
    measure_rows, measure_columns, take_sizes, enclose};
