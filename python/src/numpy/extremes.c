/* minimum, maximum, fmin, fmax and clip. NumPy's give either of two zeros, by the CPU and the
 * position. In ours -0 is less than +0. */
#include "loops.h"

#include "src/frame/view.h"

enum { GREATEST = 1, SKIPS_NAN = 2 };

SBI_INLINE uint64_t chosen(size_t size, int variety, uint64_t a, uint64_t b)
{
    uint64_t sign = sign_bit(size);
    if ((a & ~sign) > infinity_bits(size))
        return variety & SKIPS_NAN ? b : a;
    if ((b & ~sign) > infinity_bits(size))
        return variety & SKIPS_NAN ? a : b;
    bool a_is_less = (a | b) & sign ? a > b : a < b;
    return a_is_less == (variety & GREATEST) ? b : a;
}

SBI_INLINE void one_by_one(size_t size, int variety, char **operands, npy_intp n,
                           const npy_intp *steps)
{
    const char *a = operands[0], *b = operands[1];
    char *y = operands[2];
    const npy_intp a_step = steps[0], b_step = steps[1], y_step = steps[2];
    for (; n > 0; n--, a += a_step, b += b_step, y += y_step)
        set_bits(size, y, chosen(size, variety, bits_at(size, a), bits_at(size, b)));
}

/* NumPy finds the value, and only a zero needs a second look. */
static void reduce(const replacement *r, char **operands, const npy_intp *sizes,
                   const npy_intp *steps)
{
    size_t size = sb_type_size(r->type);
    uint64_t winner = r->variety & GREATEST ? 0 : sign_bit(size);
    bool found = bits_at(size, operands[0]) == winner;
    r->stock(operands, sizes, steps, r->stock_data);
    if (bits_at(size, operands[2]) != (winner ^ sign_bit(size)))
        return;
    for (npy_intp i = 0; i < sizes[0] && !found; i++)
        found = bits_at(size, operands[1] + i * steps[1]) == winner;
    if (found)
        set_bits(size, operands[2], winner);
}

static void choose_each(const replacement *r, char **operands, npy_intp n, const npy_intp *steps)
{
    if (r->type == SB_F64)
        one_by_one(8, r->variety, operands, n, steps);
    else if (r->type == SB_F32)
        one_by_one(4, r->variety, operands, n, steps);
    else
        one_by_one(2, r->variety, operands, n, steps);
}

/* Where it meets no NaN, the kernel that keeps them serves too. */
static void skip_nans(const replacement *r, char **operands, npy_intp n, const npy_intp *steps)
{
    double buffer[512];
    npy_intp size = (npy_intp)sb_type_size(r->type), run = (npy_intp)sizeof buffer / size;
    for (npy_intp i = 0; i < n; i += run) {
        size_t count = (size_t)Py_MIN(run, n - i);
        char *at[] = {operands[0] + i * steps[0], operands[1] + i * steps[1],
                      operands[2] + i * steps[2]};
        (void)sb_apply2(r->kernel, count, at[0], steps[0] / size, at[1], steps[1] / size, buffer,
                        1);
        if (size > 2 && sbi_all_finite((size_t)size, count, buffer))
            sbi_copy_run((int)size, count, at[2], steps[2] / size, buffer, 1);
        else
            choose_each(r, at, (npy_intp)count, steps);
    }
}

static void extreme(const replacement *r, char **operands, const npy_intp *sizes,
                    const npy_intp *steps)
{
    npy_intp size = (npy_intp)sb_type_size(r->type), n = sizes[0];
    if (operands[0] == operands[2] && steps[0] == 0 && steps[2] == 0 && n > 0)
        reduce(r, operands, sizes, steps);
    else if (sbi_is_serial(2, operands, n, steps, size))
        choose_each(r, operands, n, steps);
    else if (r->variety & SKIPS_NAN)
        skip_nans(r, operands, n, steps);
    else
        (void)sb_apply2(r->kernel, (size_t)n, operands[0], steps[0] / size, operands[1],
                        steps[1] / size, operands[2], steps[2] / size);
}

static void clip(const replacement *r, char **operands, const npy_intp *sizes,
                 const npy_intp *steps)
{
    double raised[1024];
    npy_intp size = (npy_intp)sb_type_size(r->type), run = (npy_intp)sizeof raised / size;
    for (npy_intp i = 0; i < sizes[0]; i += run) {
        size_t n = (size_t)Py_MIN(run, sizes[0] - i);
        (void)sb_apply2(r->kernel, n, operands[0] + i * steps[0], steps[0] / size,
                        operands[1] + i * steps[1], steps[1] / size, raised, 1);
        (void)sb_apply2(r->second_kernel, n, raised, 1, operands[2] + i * steps[2], steps[2] / size,
                        operands[3] + i * steps[3], n > 1 ? steps[3] / size : 1);
    }
}

bool sbi_find_extreme_loop(const char *name, replacement *r)
{
    static const char *const NAMES[] = {"minimum", "maximum", "fmin", "fmax"}; /* by variety */
    for (int variety = 0; variety < (int)Py_ARRAY_LENGTH(NAMES); variety++) {
        if (strcmp(name, NAMES[variety]) == 0) {
            r->loop = extreme;
            r->variety = variety;
            r->kernel = sbi_kernel_of(NAMES[variety & GREATEST], r->type);
        }
    }
    if (strcmp(name, "clip") == 0) {
        r->loop = clip;
        r->kernel = sbi_kernel_of("maximum", r->type);
        r->second_kernel = sbi_kernel_of("minimum", r->type);
    }
    return r->loop != NULL;
}
