/* Inputs from public bug reports against other libraries, in each layout that went wrong there. */
#include "sample.h"

#include <math.h>

enum { MAX_LENGTH = 65, CELLS = 4 * MAX_LENGTH + 2 };

typedef struct row {
    const sb_kernel *kernel;
    operands in;
    uint64_t expected;
} row;

static given_case *read_reported_cases(size_t *count)
{
    given_case *cases = records_read_cases(DATA_FOLDER "/elementwise.tsv", count);
    cr_assert_not_null(cases);
    return cases;
}

static void check_row(const char *name, operands in, uint64_t expected, void (*check)(const row *))
{
    row r = {sb_find_kernel(name), in, expected};
    if (!r.kernel)
        cr_expect_fail("no kernel %s", name);
    for (size_t t = 0; r.kernel && use_target(t); t++)
        check(&r);
}

static void check_every_row(void (*check)(const row *))
{
    size_t count;
    given_case *cases = read_reported_cases(&count);
    for (size_t i = 0; i < count; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "%.31s_%s", cases[i].function,
                       sb_type_name(cases[i].type));
        check_row(name, cases[i].in, cases[i].result, check);
    }
    free(cases);
    /* Truncation, rounding twice by way of f32, and a NaN whose payload is cut off. */
    check_row("f32_to_bf16", (operands){0x3e89ccd5, 0}, 0x3e8a, check);
    check_row("f64_to_bf16", (operands){f64_bits(1 + 0x1p-8 + 0x1p-30), 0}, 0x3f81, check);
    check_row("f32_to_bf16", (operands){0x7f800001, 0}, 0x7fc0, check);
}

static void assert_row(const row *r, uint64_t got, const char *layout, size_t position, size_t n)
{
    if (got == r->expected)
        return;
    char message[JUDGE_MESSAGE_BYTES];
    judge_describe(message, r->kernel, r->in, got, (verdict){layout, r->expected, 0});
    cr_assert_fail("%s, position %zu of %zu", message, position, n);
}

typedef enum placement { APART, IN_PLACE, ADJACENT } placement;

typedef struct layout {
    const char *name;
    ptrdiff_t stride;
    placement output;
    double neighbour;
} layout;

static void check_position(const row *r, const layout *l, size_t position, size_t n)
{
    static uint64_t a[CELLS];
    static uint64_t b[CELLS];
    static uint64_t apart[CELLS];
    size_t size = sb_type_size(r->kernel->input_type);
    size_t output_size = sb_type_size(r->kernel->output_type);
    size_t step = (size_t)labs(l->stride);
    size_t origin = l->stride < 0 ? (n - 1) * step : 0;
    size_t cell = origin + position * (size_t)l->stride;
    uint64_t neighbour = element_from_double(r->kernel->input_type, l->neighbour);
    for (size_t i = 0; i < n * step; i += step) {
        element_store(size, a, i, i == cell ? r->in.a : neighbour);
        element_store(size, b, i, i == cell ? r->in.b : neighbour);
    }
    char *y = l->output == ADJACENT ? (char *)a + n * size : (char *)apart;
    element_store(output_size, y, cell, ~r->expected);
    if (l->output == IN_PLACE && size == output_size)
        y = (char *)a;
    if (l->stride == 1)
        call_contiguous(r->kernel, n, a, b, y);
    else
        call_strided(r->kernel, n, (char *)a + origin * size, l->stride, (char *)b + origin * size,
                     l->stride, y + origin * output_size, l->stride);
    assert_row(r, element_load(output_size, y, cell), l->name, position, n);
}

static void check_layouts(const row *r)
{
    static const layout layouts[] = {
        {"contiguous", 1, APART, 0.75},
        {"stride 2", 2, APART, 0.75},
        {"stride -1", -1, APART, 0.75},
        {"in place", 1, IN_PLACE, 0.75},
        {"output directly after input", 1, ADJACENT, 0.75},
    };
    for (size_t l = 0; l < sizeof layouts / sizeof *layouts; l++)
        for (size_t n = 1; n <= MAX_LENGTH; n++)
            for (size_t position = 0; position < n; position++)
                check_position(r, &layouts[l], position, n);
}

Test(regression, each_case_is_right_at_every_position_in_every_layout)
{
    check_every_row(check_layouts);
}

static void check_neighbours(const row *r)
{
    static const layout layouts[] = {
        {"among NaNs", 1, APART, NAN},       {"among infinities", 1, APART, INFINITY},
        {"among -inf", 1, APART, -INFINITY}, {"among zeros", 1, APART, 0},
        {"among 1e30", 1, APART, 1e30},
    };
    static const size_t lengths[] = {2, 7, 31, MAX_LENGTH};
    for (size_t l = 0; l < sizeof layouts / sizeof *layouts; l++)
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
            for (size_t position = 0; position < lengths[i]; position++)
                check_position(r, &layouts[l], position, lengths[i]);
}

Test(regression, each_case_ignores_its_neighbours)
{
    check_every_row(check_neighbours);
}

typedef struct row_call {
    const row *row;
    uint64_t got;
} row_call;

static void call_row(void *context)
{
    row_call *call = context;
    call->got = call_alone(call->row->kernel, call->row->in.a, call->row->in.b);
}

static void check_modes(const row *r)
{
    for (size_t mode = 0; mode < fp_mode_count(); mode++) {
        row_call call = {r, 0};
        const char *changed = fp_mode_run(mode, call_row, &call);
        if (changed)
            cr_assert_fail("%s on %s changed %s", r->kernel->name, sb_target(), changed);
        assert_row(r, call.got, fp_mode_name(mode), 0, 1);
    }
}

Test(regression, each_case_ignores_and_keeps_the_callers_mode)
{
    check_every_row(check_modes);
}

static void check_page_end(const row *r)
{
    size_t size = sb_type_size(r->kernel->input_type);
    size_t output_size = sb_type_size(r->kernel->output_type);
    guarded pages[] = {guarded_new(size), guarded_new(size), guarded_new(output_size)};
    void *a = guarded_at(pages[0], GUARDED_END, size);
    void *b = guarded_at(pages[1], GUARDED_END, size);
    void *y = guarded_at(pages[2], GUARDED_END, output_size);
    element_store(size, a, 0, r->in.a);
    element_store(size, b, 0, r->in.b);
    element_store(output_size, y, 0, ~r->expected);
    call_contiguous(r->kernel, 1, a, b, y);
    assert_row(r, element_load(output_size, y, 0), "at the end of a page", 0, 1);
    for (size_t i = 0; i < 3; i++)
        guarded_free(pages[i]);
}

Test(regression, each_case_alone_at_the_end_of_a_page_stays_inside_it)
{
    check_every_row(check_page_end);
}

Test(regression, the_oracle_agrees_with_each_reported_answer)
{
    size_t count;
    given_case *cases = read_reported_cases(&count);
    for (const given_case *c = cases; c < cases + count; c++)
        assert_bits(c->type,
                    oracle_result(oracle_find(c->function), c->type, c->type, c->in.a, c->in.b),
                    c->result, "the oracle's %s, case %td", c->function, c - cases);
    free(cases);
}
