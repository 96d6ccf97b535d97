/* Making a plane rotation that zeroes the second of two numbers. Both widths work in f64. */
#include "src/blas/plan.h"
#include "src/reduce/internal.h"

static double norm(const sbi_call *call, size_t n, const double *x)
{
    sbi_goal goal = sbi_goal_of(SB_NORM, SB_F64, n, 0);
    return sbi_reduce_row(call->variant, &goal, SB_F64, x, NULL);
}

static void set_number(const sbi_routine *r, void *p, double re, double im)
{
    sbi_set_real(r->type, p, 0, re);
    if (r->parts == 2)
        sbi_set_real(r->type, p, 1, im);
}

/* The length takes the sign of the larger. b receives a number that encodes the rotation. */
static void real_rotation(const sbi_call *call, const sbi_blas_call *c, double a, double b)
{
    bool by_a = fabs(a) > fabs(b);
    double length = b == 0 ? a : copysign(norm(call, 2, (const double[]){a, b}), by_a ? a : b);
    double cosine = b == 0 ? 1 : a == 0 ? 0 : a / length;
    double sine = b == 0 ? 0 : a == 0 ? 1 : b / length;
    set_number(c->routine, c->a, length, 0);
    set_number(c->routine, c->b, by_a || b == 0 ? sine : cosine != 0 ? 1 / cosine : 1, 0);
    set_number(c->routine, c->x, cosine, 0);
    set_number(c->routine, c->y, sine, 0);
}

/* The length takes the direction u of a, and the sine is u conj(b) / length. */
static void complex_rotation(const sbi_call *call, const sbi_blas_call *c, sbi_scalar a,
                             sbi_scalar b)
{
    if (sbi_equals(b, 0)) {
        sbi_set_real(c->routine->type, c->x, 0, 1);
        set_number(c->routine, c->y, 0, 0);
        return;
    }
    const double parts[] = {a.re, a.im, b.re, b.im};
    double size = norm(call, 2, parts);
    double length = norm(call, 4, parts);
    sbi_scalar u = size == 0 ? (sbi_scalar){1, 0} : (sbi_scalar){a.re / size, a.im / size};
    b = (sbi_scalar){b.re / length, b.im / length};
    set_number(c->routine, c->a, u.re * length, u.im * length);
    sbi_set_real(c->routine->type, c->x, 0, size / length);
    set_number(c->routine, c->y, u.re * b.re + u.im * b.im, u.im * b.re - u.re * b.im);
}

/* x and y receive the cosine and the sine. */
sb_status sbi_blas_rotg(sbi_call *call, void *arguments)
{
    const sbi_blas_call *c = arguments;
    sbi_scalar a = sbi_scalar_at(c->routine, c->a, 0);
    sbi_scalar b = sbi_scalar_at(c->routine, c->b, 0);
    if (c->routine->parts == 1)
        real_rotation(call, c, a.re, b.re);
    else
        complex_rotation(call, c, a, b);
    return SB_OK;
}

/* A rotation without roots: H (x, y)' = (new x, 0)', for rows that have weights d. */
typedef struct {
    double flag, h[2][2], d[2], x;
} weighted;

/* Where none exists, all is zero. */
static weighted weighted_rotation(double d1, double d2, double x, double y)
{
    double p1 = d1 * x;
    double p2 = d2 * y;
    if (d1 >= 0 && fabs(p1 * x) > fabs(p2 * y)) {
        double u = 1 + (p2 / p1) * (y / x);
        if (u > 0)
            return (weighted){0, {{1, p2 / p1}, {-y / x, 1}}, {d1 / u, d2 / u}, x * u};
    } else if (d1 >= 0 && p2 * y >= 0) {
        double u = 1 + (p1 / p2) * (x / y);
        return (weighted){1, {{p1 / p2, 1}, {-1, x / y}}, {d2 / u, d1 / u}, y * u};
    }
    return (weighted){.flag = -1};
}

/* a and b are the weights, alpha is y, and c receives what rotm takes. */
sb_status sbi_blas_rotmg(sbi_call *call, void *arguments)
{
    (void)call;
    const sbi_blas_call *c = arguments;
    sb_type type = c->routine->type;
    double d1 = sbi_real_at(type, c->a, 0);
    double d2 = sbi_real_at(type, c->b, 0);
    double y = sbi_real_at(type, c->alpha, 0);
    if (d1 >= 0 && d2 * y == 0) {
        sbi_set_real(type, c->c, 0, -2);
        return SB_OK;
    }
    weighted w = weighted_rotation(d1, d2, sbi_real_at(type, c->x, 0), y);
    for (size_t i = 0; i < 2; i++) { /* keeps each weight between 2^-24 and 2^24 */
        while (w.d[i] != 0 && isfinite(w.d[i]) &&
               (fabs(w.d[i]) <= 0x1p-24 || fabs(w.d[i]) >= 0x1p24)) {
            double factor = fabs(w.d[i]) < 1 ? 0x1p-12 : 0x1p12;
            w.flag = -1;
            w.d[i] /= factor * factor;
            w.h[i][0] *= factor;
            w.h[i][1] *= factor;
            w.x *= i == 0 ? factor : 1;
        }
    }
    sbi_set_real(type, c->a, 0, w.d[0]);
    sbi_set_real(type, c->b, 0, w.d[1]);
    sbi_set_real(type, c->x, 0, w.x);
    sbi_set_real(type, c->c, 0, w.flag);
    for (size_t i = 0; i < 4; i++)
        if (w.flag < 0 || (w.flag > 0) == (i % 2 == i / 2))
            sbi_set_real(type, c->c, 1 + i, w.h[i % 2][i / 2]);
    return SB_OK;
}
