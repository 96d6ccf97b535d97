#include "product.h"

#include <sys/mman.h>
#include <unistd.h>

/* Either marker makes an ordinary number of every type. */
enum { MARGIN = 1024, MARKER = 0x3f, OTHER_MARKER = 0x40 };

/* From cblas.h. */
enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, AS_IT_IS = 111, TRANSPOSED = 112 };

static const struct {
    role array, stride;
} ROLES_OF[KINDS][OPERANDS] = {
    [SUM] = {{X, INCX}, {NOTHING, NOTHING}, {Y, NOTHING}},
    [DOT] = {{X, INCX}, {X2, INCX2}, {Y, NOTHING}},
    [GEMV] = {{MATRIX_A, LDA}, {X, INCX}, {Y, INCY}},
    [GEMM] = {{MATRIX_A, LDA}, {MATRIX_B, LDB}, {MATRIX_C, LDC}},
};

role stride_role(const foreign *f, int which)
{
    role stride = ROLES_OF[f->kind][which].stride;
    return f->uses[stride] != 0 ? stride : NOTHING;
}

/* Each of the first third of the terms meets its negative in the last third. */
static void make_cancelling(probe *p, sb_type type, const product *x)
{
    size_t size = sb_type_size(type);
    int spread = type == SB_F16 ? 4 : type == SB_F64 ? 60 : 28;
    for (size_t j = 0; j < x->k / 3; j++) {
        size_t mirror = x->k - 1 - j;
        for (size_t i = 0; i < x->m; i++) {
            uint64_t bits = input_scaled(probe_rng(p), type, spread);
            element_store(size, x->a, i * x->k + j, bits);
            element_store(size, x->a, i * x->k + mirror, bits ^ element_format_of(type).sign);
        }
        for (size_t i = 0; i < x->n; i++)
            element_store(size, x->b, mirror * x->n + i, element_load(size, x->b, j * x->n + i));
    }
}

product product_new(probe *p, const foreign *f, size_t m, size_t n, size_t k, bool cancelling)
{
    product x = {.m = f->kind >= GEMV ? m : 1, .n = f->kind == GEMM ? n : 1, .k = k};
    x.a = probe_inputs(p, f->type, INPUT_UNIT, x.m * k);
    x.b = probe_inputs(p, f->type, INPUT_UNIT, k * x.n);
    if (cancelling)
        make_cancelling(p, f->type, &x);
    return x;
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t index_of(const operand *o, size_t i)
{
    return i / o->columns * o->row_stride + i % o->columns * o->column_stride;
}

/* Finds room for an operand whose shape is set. Returns its stride or leading dimension. */
static size_t place(probe *p, const foreign *f, const layout *how, int which, operand *o)
{
    size_t stride = o->row_stride = o->column_stride = 1 + how->gap[which];
    if (is_matrix(f, which)) {
        bool by_columns = (how->by_columns || f->is_fortran) != how->transposed[which];
        stride = (by_columns ? o->rows : o->columns) + how->gap[which];
        o->row_stride = by_columns ? 1 : stride;
        o->column_stride = by_columns ? stride : 1;
    }
    size_t before = MARGIN + how->offset[which] * o->size;
    size_t bytes = (index_of(o, o->rows * o->columns - 1) + 1) * o->size;
    o->span_bytes = before + bytes + (how->at_page_end ? 0 : MARGIN);
    o->span = probe_alloc(p, o->span_bytes + (how->at_page_end ? 2 * page_bytes() : 0), 1);
    if (how->at_page_end)
        o->span += -(uintptr_t)(o->span + o->span_bytes) % page_bytes();
    o->first = o->span + before;
    memset(o->span, how->other_surroundings ? OTHER_MARKER : MARKER, o->span_bytes);
    return stride;
}

static word transposition(const foreign *f, bool transposed)
{
    if (f->is_fortran)
        return transposed ? 'T' : 'N';
    return transposed ? TRANSPOSED : AS_IT_IS;
}

staged product_stage(probe *p, foreign *f, const product *x, const layout *how)
{
    size_t size = sb_type_size(f->type);
    staged s = {
        f, .operands = {{.rows = x->m, .columns = x->k, .size = size},
                        {.rows = x->k, .columns = x->n, .size = size},
                        {.rows = x->m, .columns = x->n, .size = sb_type_size(f->output_type)}}};
    for (int which = LEFT; which < OPERANDS; which++) {
        operand *o = &s.operands[which];
        s.words[ROLES_OF[f->kind][which].stride] = place(p, f, how, which, o);
        s.words[ROLES_OF[f->kind][which].array] = (word)o->first;
        for (size_t i = 0; i < o->rows * o->columns; i++)
            element_store(o->size, o->first, index_of(o, i),
                          which == RESULT ? 0 : element_load(size, which == LEFT ? x->a : x->b, i));
    }
    /* gemv's m and n are those of the matrix as it lies. */
    bool swapped = f->kind == GEMV && how->transposed[LEFT];
    s.words[M] = swapped ? x->k : x->m;
    s.words[N] = f->kind == GEMM ? x->n : swapped ? x->m : x->k;
    s.words[K] = x->k;
    s.words[BYTES] = x->k * size;
    s.words[ORDER] = how->by_columns ? COLUMN_MAJOR : ROW_MAJOR;
    s.words[TRANSA] = transposition(f, how->transposed[LEFT]);
    s.words[TRANSB] = transposition(f, how->transposed[RIGHT]);
    s.words[ALPHA] = element_from_double(f->type == SB_F64 ? SB_F64 : SB_F32, 1);
    s.words[NOTHING] = 0;
    f->rows = x->m;
    f->columns = x->n;
    return s;
}

void staged_call(const staged *s)
{
    foreign *f = s->foreign;
    uint64_t returned = foreign_call(f, s->operands[LEFT].columns, s->words);
    if (f->uses[Y] + f->uses[MATRIX_C] == 0)
        element_store(s->operands[RESULT].size, s->operands[RESULT].first, 0, returned);
}

static void protect_next_pages(const staged *s, int access)
{
    for (const operand *o = s->operands; o < s->operands + OPERANDS; o++)
        (void)mprotect(o->span + o->span_bytes, page_bytes(), access);
}

void *product_compute(probe *p, foreign *f, const product *x, const layout *how)
{
    staged s = product_stage(p, f, x, how);
    void *before[OPERANDS];
    for (int which = LEFT; which < OPERANDS; which++) {
        const operand *o = &s.operands[which];
        before[which] = memcpy(probe_alloc(p, o->span_bytes, 1), o->span, o->span_bytes);
    }
    if (how->at_page_end)
        protect_next_pages(&s, PROT_NONE);
    staged_call(&s);
    if (how->at_page_end)
        protect_next_pages(&s, PROT_READ | PROT_WRITE);

    const operand *c = &s.operands[RESULT];
    void *results = probe_alloc(p, x->m * x->n, c->size);
    for (size_t i = 0; i < x->m * x->n; i++) {
        element_store(c->size, results, i, element_load(c->size, c->first, index_of(c, i)));
        element_store(c->size, c->first, index_of(c, i), 0);
    }
    for (int which = LEFT; which < OPERANDS; which++)
        if (memcmp(before[which], s.operands[which].span, s.operands[which].span_bytes) != 0)
            return NULL;
    return results;
}
