/* The frame's checks and staging, against models that visit every element. */
#include "support.h"

#include "src/base/formats.h"
#include "src/base/target.h"
#include "src/frame/check.h"

enum { MIDDLE = 512 };
static uint16_t memory[2 * MIDDLE];

static ptrdiff_t any_stride(rng *r, uint64_t most)
{
    return (ptrdiff_t)rng_below(r, 2 * most + 1) - (ptrdiff_t)most;
}

static sbi_array any_array(rng *r, sbi_role role, uint64_t longest, uint64_t stride)
{
    sbi_array x = {
        "array", role, sbi_view_of(memory + MIDDLE + any_stride(r, 8), SB_F16, 0, 0), {0}};
    x.view.batch = any_stride(r, stride);
    x.view.plane = any_stride(r, stride);
    x.view.row = any_stride(r, stride);
    x.view.column = any_stride(r, stride);
    for (size_t k = 0; k < SBI_AXES; k++)
        x.shape[k] = 1 + rng_below(r, longest);
    return x;
}

/* Marks each element, and returns whether any place had one of the marks `seen` by then. */
static bool mark(const sbi_array *x, uint16_t own, uint16_t seen)
{
    bool met = false;
    const size_t *n = x->shape;
    for (size_t i = 0; i < n[0] * n[1] * n[2] * n[3]; i++) {
        uint16_t *at = (uint16_t *)x->view.data + (ptrdiff_t)(i % n[3]) * x->view.column +
                       (ptrdiff_t)(i / n[3] % n[2]) * x->view.row +
                       (ptrdiff_t)(i / n[3] / n[2] % n[1]) * x->view.plane +
                       (ptrdiff_t)(i / n[3] / n[2] / n[1]) * x->view.batch;
        met |= (*at & seen) != 0;
        *at |= own;
    }
    return met;
}

Test(check, an_output_is_refused_just_when_two_of_its_elements_meet)
{
    rng r = {1};
    size_t refused = 0;
    for (size_t round = 0; round < 200000; round++) {
        sbi_array y = any_array(&r, SBI_OUTPUT, 4, 40);
        memset(memory, 0, sizeof memory);
        bool overlaps = mark(&y, 1, 1);
        if ((sbi_check_arrays("test", 1, &y) != SB_OK) != overlaps)
            cr_assert_fail("%zu x %zu x %zu x %zu with strides %td, %td, %td, %td", y.shape[0],
                           y.shape[1], y.shape[2], y.shape[3], y.view.batch, y.view.plane,
                           y.view.row, y.view.column);
        refused += overlaps;
    }
    cr_assert(refused > 20000 && refused < 180000, "%zu refused", refused);
}

Test(check, arrays_that_share_no_element_are_never_refused)
{
    rng r = {2};
    size_t refused = 0;
    for (size_t round = 0; round < 200000; round++) {
        const sbi_array x[] = {any_array(&r, SBI_INPUT, 2, 4), any_array(&r, SBI_OUTPUT, 2, 4)};
        memset(memory, 0, sizeof memory);
        mark(&x[0], 1, 0);
        bool overlaps = mark(&x[1], 2, 3);
        if (sbi_check_arrays("test", 2, x) == SB_OK)
            continue;
        if (!overlaps)
            cr_assert_fail("round %zu: %s", round, sb_last_error());
        refused += strstr(sb_last_error(), "overlaps") != NULL;
    }
    cr_assert_gt(refused, 1000);
}

Test(stage, any_type_and_strides_go_to_any_other_rounded_once)
{
    enum { ROWS = 3, N = 150, PITCH = 2 * N + 1 };
    static uint64_t x[ROWS * PITCH], y[ROWS * PITCH], expected[ROWS * PITCH];
    rng r = {3};
    for (unsigned i = 0; i < 64; i++) {
        sb_type from = (sb_type)(i % 4), to = (sb_type)(i / 4 % 4);
        size_t x_step = 1 + i / 16 % 2, y_step = 1 + i / 32, size = sb_type_size(to);
        input_fill(&r, from, INPUT_FINITE, ROWS * PITCH, x);
        memset(expected, 0xa5, sizeof expected);
        for (size_t k = 0; k < ROWS * N; k++) {
            uint64_t bits = element_load(sb_type_size(from), x, k / N * PITCH + k % N * x_step);
            element_store(size, expected, k / N * PITCH + k % N * y_step,
                          oracle_result(oracle_find("convert"), from, to, bits, 0));
        }
        for (size_t t = 0; use_target(t); t++) {
            memset(y, 0xa5, sizeof y);
            sbi_stage(sbi_variant(), ROWS, N, sbi_view_of(y, to, PITCH, (ptrdiff_t)y_step),
                      sbi_view_of(x, from, PITCH, (ptrdiff_t)x_step));
            assert_same_bits(to, ROWS * PITCH, y, expected, "from %s", sb_type_name(from));
        }
    }
}

static float narrow[4096];

static void widen_all(void *wide)
{
    for (size_t i = 0; i < SBI_COUNT(narrow); i++)
        ((double *)wide)[i] = sbi_widen_f32(narrow[i]);
}

Test(arguments, a_float_widens_exactly_in_every_mode)
{
    static double got[SBI_COUNT(narrow)], expected[SBI_COUNT(narrow)];
    input_fill(&(rng){4}, SB_F32, INPUT_ANY, SBI_COUNT(narrow), narrow);
    for (size_t i = 0; i < SBI_COUNT(narrow); i++) {
        if (element_is_nan(SB_F32, f32_bits(narrow[i])))
            narrow[i] = f32_from_bits(SBI_NAN_F32);
        expected[i] = narrow[i];
    }
    assert_same_in_every_mode("sbi_widen_f32", widen_all, got, SB_F64, SBI_COUNT(got), got,
                              expected);
}
