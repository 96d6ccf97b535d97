#include "problem.h"

#include <stdio.h>

static sb_matrix_strides strides_of(layout order, ptrdiff_t rows, ptrdiff_t columns)
{
    switch (order) {
    case COLUMNS:
        return (sb_matrix_strides){rows * columns, 1, rows};
    case PADDED_ROWS:
        return (sb_matrix_strides){rows * (columns + 3) + 1, columns + 3, 1};
    case PADDED_COLUMNS:
        return (sb_matrix_strides){columns * (rows + 5) + 2, 1, rows + 5};
    case REVERSED_ROWS:
        return (sb_matrix_strides){rows * columns, -columns, 1};
    case SCATTERED:
        return (sb_matrix_strides){-2 * rows * columns - 1, 2 * columns, -2};
    case SHARED:
        return (sb_matrix_strides){0, columns, 1};
    case ONE_ROW:
        return (sb_matrix_strides){0, 0, 1};
    default:
        return (sb_matrix_strides){rows * columns, columns, 1};
    }
}

typedef struct {
    guarded memory;
    char *lowest;
    size_t elements;
    char *data;
    sb_matrix_strides strides;
} array;

static array array_new(rng *r, const problem *p, layout order, size_t rows, size_t columns)
{
    array x = {.strides = strides_of(order, (ptrdiff_t)rows, (ptrdiff_t)columns)};
    const ptrdiff_t lengths[] = {((ptrdiff_t)p->batch - 1) * x.strides.batch,
                                 ((ptrdiff_t)rows - 1) * x.strides.row,
                                 ((ptrdiff_t)columns - 1) * x.strides.column};
    size_t below = 0;
    if (rows * columns > 0) {
        x.elements = 1;
        for (size_t axis = 0; axis < 3; axis++) {
            x.elements += (size_t)labs(lengths[axis]);
            below += lengths[axis] < 0 ? (size_t)-lengths[axis] : 0;
        }
    }
    size_t size = sb_type_size(p->type);
    x.memory = guarded_new(x.elements * size + 1);
    x.lowest =
        guarded_at(x.memory, rng_below(r, 4) ? GUARDED_END : GUARDED_START, x.elements * size);
    x.data = x.elements > 0 ? x.lowest + below * size : NULL;
    input_fill(r, p->type, p->inputs, x.elements, x.lowest);
    return x;
}

problem draw_problem(rng *r, size_t batch, size_t m, size_t n, size_t k)
{
    static const double factors[] = {1, 1, 0, 0, -0.0, -1, 0.1, -2.7, 0x1p-140, 0x1p-160};
    problem p = {.inputs = INPUT_UNIT, .batch = batch, .m = m, .n = n, .k = k};
    p.type = (sb_type)rng_below(r, 4);
    p.alpha = rng_below(r, 2) ? 0.3 : PICK(r, factors);
    p.beta = PICK(r, factors);
    p.a = (layout)rng_below(r, INPUT_LAYOUTS);
    p.b = (layout)rng_below(r, INPUT_LAYOUTS);
    p.c = (layout)rng_below(r, IN_PLACE + 1);
    p.y = (layout)rng_below(r, OUTPUT_LAYOUTS);
    return p;
}

instance instance_new(rng *r, problem p, model_fma *fused)
{
    array a = array_new(r, &p, p.a, p.m, p.k);
    array b = array_new(r, &p, p.b, p.k, p.n);
    array c = array_new(r, &p, p.c, p.m, p.n);
    array y = array_new(r, &p, p.y, p.m, p.n);
    const array *addend = p.c == IN_PLACE ? &y : &c;
    size_t bytes = y.elements * sb_type_size(p.type);
    instance x = {.args = {sizeof x.args, p.type, p.batch, p.m, p.n, p.k, p.alpha, p.beta, a.data,
                           a.strides, b.data, b.strides, p.beta == 0 ? NULL : addend->data,
                           addend->strides, y.data, y.strides, p.product},
                  .memory = {a.memory, b.memory, c.memory, y.memory},
                  .elements = y.elements,
                  .output = y.lowest,
                  .before = memcpy(malloc(bytes + 1), y.lowest, bytes)};
    (void)snprintf(
        x.name, sizeof x.name,
        "sb_gemm of %zu x (%zu x %zu x %zu) %s, alpha %a, beta %a, layouts %d %d %d %d, product %d",
        p.batch, p.m, p.n, p.k, sb_type_name(p.type), p.alpha, p.beta, p.a, p.b, p.c, p.y,
        p.product);
    model_gemm(fused, &x.args);
    x.expected = memcpy(malloc(bytes + 1), y.lowest, bytes);
    return x;
}

void instance_free(instance *x)
{
    for (size_t i = 0; i < 4; i++)
        guarded_free(x->memory[i]);
    free(x->before);
    free(x->expected);
}

void instance_check(const instance *x)
{
    memcpy(x->output, x->before, x->elements * sb_type_size(x->args.type));
    if (sb_gemm(&x->args) != SB_OK)
        cr_assert_fail("%s: %s", x->name, sb_last_error());
    assert_same_bits(x->args.type, x->elements, x->output, x->expected, "%s, %zu threads", x->name,
                     sb_threads());
}

void check_problem(rng *r, problem p, model_fma *fused)
{
    instance x = instance_new(r, p, fused);
    for (size_t t = 0; use_target(t); t++)
        instance_check(&x);
    instance_free(&x);
}
