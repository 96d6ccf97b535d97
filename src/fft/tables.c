/* Making an sb_fft_plan: one block, with the tables after the struct. */
#include "kernels/fft/radices.h"
#include "src/base/os.h"
#include "src/base/status.h"
#include "src/fft/plan.h"
#include "src/fft/roots.h"

static void list_passes(sb_fft_plan *plan)
{
    size_t radices[SBI_MAX_PASSES], count = 0;
    for (size_t n = plan->passes_n; n > 1; n /= radices[count++])
        radices[count] = sbi_last_radix(n);
    for (size_t done = 1; count > 0; done *= radices[count]) {
        size_t radix = radices[--count];
        plan->passes[plan->pass_count++] =
            (sbi_fft_pass){.radix = radix, .done = done, .left = plan->passes_n / done / radix};
    }
}

static sbi_fft_table add_table(uintptr_t start, size_t *bytes, sb_type type, size_t count)
{
    size_t re = sbi_add_part(bytes, count, (size_t)sbi_element_size(type));
    size_t im = sbi_add_part(bytes, count, (size_t)sbi_element_size(type));
    return (sbi_fft_table){(void *)(start + re), (void *)(start + im)};
}

/* Places the tables from this address on, and returns their size. */
static size_t lay_out(sb_fft_plan *plan, uintptr_t start)
{
    size_t bytes = 0;
    for (sbi_fft_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        pass->twiddles = add_table(start, &bytes, plan->type, (pass->radix - 1) * pass->done);
        pass->roots = add_table(start, &bytes, plan->type, pass->radix);
    }
    if (plan->complex_n != plan->n)
        plan->real_twiddles = add_table(start, &bytes, plan->type, plan->complex_n + 1);
    if (plan->passes_n != plan->complex_n) {
        plan->chirp = add_table(start, &bytes, plan->type, plan->complex_n);
        plan->response = add_table(start, &bytes, plan->type, plan->passes_n);
    }
    return bytes;
}

static inline void put(sb_type type, sbi_fft_table table, size_t i, sbi_root z)
{
    if (type == SB_F64) {
        ((double *)table.re)[i] = z.re;
        ((double *)table.im)[i] = z.im;
    } else {
        ((float *)table.re)[i] = (float)z.re;
        ((float *)table.im)[i] = (float)z.im;
    }
}

/* Roots 0, stride, 2 * stride, ... from entry `first` on. */
static void put_roots(sb_type type, sbi_fft_table table, size_t first, size_t count,
                      sbi_roots roots, size_t stride)
{
    for (size_t k = 0; k < count; k++)
        put(type, table, first + k, sbi_root_at(roots, k * stride));
}

/* The order of the roots is `multiple` times passes_n. */
static void fill_passes(const sb_fft_plan *plan, sbi_roots roots, size_t multiple)
{
    for (const sbi_fft_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        size_t stride = multiple * pass->left;
        put_roots(plan->type, pass->roots, 0, pass->radix, roots, stride * pass->done);
        for (size_t q = 1; q < pass->radix; q++)
            put_roots(plan->type, pass->twiddles, (q - 1) * pass->done, pass->done, roots,
                      q * stride);
    }
}

/* Puts c in its table, and b where H will be. The roots have twice the order of complex_n. */
static void fill_chirp(const sb_fft_plan *plan, sbi_roots roots)
{
    const size_t n = plan->complex_n, m = plan->passes_n;
    for (size_t j = n; j <= m - n; j++)
        put(plan->type, plan->response, j, (sbi_root){0, 0});
    for (size_t j = 0, square = 0; j < n; j++) {
        sbi_root c = sbi_root_at(roots, square);
        put(plan->type, plan->chirp, j, c);
        c.im = -c.im;
        put(plan->type, plan->response, j, c);
        put(plan->type, plan->response, j == 0 ? 0 : m - j, c);
        square += 2 * j + 1;
        square -= square >= 2 * n ? 2 * n : 0;
    }
}

/* Turns b into H. */
static sb_status transform_response(const sbi_call *call, const sb_fft_plan *plan)
{
    const size_t m = plan->passes_n;
    sb_fft_plan passes = *plan;
    passes.is_real = false;
    passes.n = passes.complex_n = m;
    char *re = plan->response.re, *im = plan->response.im;
    const sbi_fft_lines b = {
        sbi_view_of(re, plan->type, 1, (im - re) / sbi_element_size(plan->type)), m, 2};
    sbi_call own = sbi_call_of(call->function, call->variant);
    sb_status status = sbi_run_fft(&own, &(sbi_fft_job){&passes, false, 1, b, b}, 1);
    sbi_release(&own);
    for (size_t j = 0; j < m; j++) {
        if (plan->type == SB_F64) {
            ((double *)re)[j] /= (double)m;
            ((double *)im)[j] /= (double)m;
        } else {
            ((float *)re)[j] /= (float)m;
            ((float *)im)[j] /= (float)m;
        }
    }
    return status;
}

/* The caller frees the octant, which is null without memory. */
static sbi_roots new_roots(sb_type type, size_t order)
{
    sbi_roots roots = sbi_roots_of_order(order);
    roots.octant = sbi_allocate((roots.quarter / 2 + 1) * sizeof *roots.octant);
    if (roots.octant != NULL)
        sbi_fill_octant(roots, type, SBI_ROOT_ERROR_BITS);
    return roots;
}

static bool fill_tables(const sbi_call *call, const sb_fft_plan *plan)
{
    const size_t n = plan->complex_n;
    const bool chirps = plan->passes_n != n;
    sbi_roots roots = new_roots(plan->type, chirps ? 2 * n : plan->n);
    if (roots.octant == NULL)
        return false;
    if (n != plan->n)
        put_roots(plan->type, plan->real_twiddles, 0, n + 1, roots, 1);
    if (chirps) {
        fill_chirp(plan, roots);
        sbi_free(roots.octant);
        roots = new_roots(plan->type, plan->passes_n);
        if (roots.octant == NULL)
            return false;
    }
    fill_passes(plan, roots, chirps || n == plan->n ? 1 : 2);
    sbi_free(roots.octant);
    return !chirps || transform_response(call, plan) == SB_OK;
}

sb_fft_plan *sbi_new_fft_plan(const sbi_call *call, sb_type type, bool is_real, size_t n)
{
    sb_fft_plan shape = {type, is_real, n, .complex_n = is_real && n % 2 == 0 ? n / 2 : n};
    shape.passes_n = sbi_length_of_passes(shape.complex_n);
    list_passes(&shape);
    sb_fft_plan *plan = sbi_allocate(sizeof shape + SBI_CACHE_LINE + lay_out(&shape, 0));
    if (plan != NULL) {
        *plan = shape;
        (void)lay_out(plan, sbi_round_up((uintptr_t)(plan + 1), SBI_CACHE_LINE));
        if (fill_tables(call, plan))
            return plan;
        sbi_free(plan);
    }
    (void)sbi_fail(SB_ERROR_MEMORY, "%s: no memory for a plan of length %zu", call->function, n);
    return NULL;
}
