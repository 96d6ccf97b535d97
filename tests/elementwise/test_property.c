/* Laws that follow from the mathematics, on seeded inputs, with no oracle. */
#include "sample.h"

#include <inttypes.h>

enum { COUNT = 4096 };

static uint64_t a[COUNT];
static uint64_t b[COUNT];
static uint64_t y[COUNT];
static uint64_t z[COUNT];

static bool has_law(const sb_kernel *kernel, unsigned laws)
{
    return (facts_of(kernel->function)->laws & laws) != 0;
}

/* Checks the law on each target for each kernel that it applies to. */
static void check_law(bool (*applies)(const sb_kernel *), void (*law)(const sb_kernel *))
{
    rng r = {3};
    size_t checked = 0;
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        for (size_t t = 0; applies(kernel) && use_target(t); t++, checked++) {
            input_fill(&r, kernel->input_type, INPUT_ANY, COUNT, a);
            input_fill(&r, kernel->input_type, INPUT_ANY, COUNT, b);
            call_contiguous(kernel, COUNT, a, b, y);
            law(kernel);
        }
    }
    cr_assert_gt(checked, 0, "the law applies to no kernel");
}

static bool is_any(const sb_kernel *kernel)
{
    return kernel != NULL;
}

static void has_one_nan(const sb_kernel *kernel)
{
    sb_type type = kernel->output_type;
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t result = element_load(sb_type_size(type), y, i);
        if (element_is_nan(type, result))
            assert_bits(type, result, element_format_of(type).nan, "%s(0x%" PRIx64 ")",
                        kernel->name, element_load(sb_type_size(kernel->input_type), a, i));
    }
}

Test(property, every_nan_result_is_the_one_nan)
{
    check_law(is_any, has_one_nan);
}

static bool has_parity(const sb_kernel *kernel)
{
    return has_law(kernel, kernel->result_class == SB_FAST ? ODD : ODD | EVEN);
}

static void keeps_parity(const sb_kernel *kernel)
{
    size_t size = sb_type_size(kernel->input_type);
    sb_type type = kernel->output_type;
    for (size_t i = 0; i < COUNT; i++)
        element_store(size, a, i,
                      element_load(size, a, i) ^ element_format_of(kernel->input_type).sign);
    call_contiguous(kernel, COUNT, a, b, z);
    uint64_t flip = has_law(kernel, EVEN) ? 0 : element_format_of(type).sign;
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t mirror = element_load(sb_type_size(type), y, i);
        assert_bits(type, element_load(sb_type_size(type), z, i),
                    element_is_nan(type, mirror) ? mirror : mirror ^ flip, "%s(0x%" PRIx64 ")",
                    kernel->name, element_load(size, a, i));
    }
}

Test(property, odd_functions_are_odd_and_even_ones_even)
{
    check_law(has_parity, keeps_parity);
}

static bool is_monotonic(const sb_kernel *kernel)
{
    return kernel->result_class != SB_FAST && has_law(kernel, RISING | FALLING);
}

static void never_turns(const sb_kernel *kernel)
{
    size_t size = sb_type_size(kernel->input_type);
    sb_type type = kernel->output_type;
    static uint64_t beside[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        element_store(size, beside, i, element_load(size, a, i) ^ 1);
    call_contiguous(kernel, COUNT, beside, b, z);
    for (size_t i = 0; i < COUNT; i++) {
        double x = element_to_double(kernel->input_type, element_load(size, a, i));
        double neighbour = element_to_double(kernel->input_type, element_load(size, beside, i));
        double at_x = element_to_double(type, element_load(sb_type_size(type), y, i));
        double at_neighbour = element_to_double(type, element_load(sb_type_size(type), z, i));
        bool should_be_less = (x < neighbour) == has_law(kernel, RISING);
        if (!isunordered(x, neighbour) &&
            (should_be_less ? at_x > at_neighbour : at_x < at_neighbour))
            cr_assert_fail("%s on %s gives %a at %a, and %a at %a", kernel->name, sb_target(), at_x,
                           x, at_neighbour, neighbour);
    }
}

Test(property, monotonic_functions_never_turn_between_neighbours)
{
    check_law(is_monotonic, never_turns);
}

static bool is_symmetric(const sb_kernel *kernel)
{
    return has_law(kernel, SYMMETRIC);
}

static void commutes(const sb_kernel *kernel)
{
    call_contiguous(kernel, COUNT, b, a, z);
    assert_same_bits(kernel->output_type, COUNT, z, y, "%s with its inputs swapped", kernel->name);
}

Test(property, symmetric_functions_commute)
{
    check_law(is_symmetric, commutes);
}

static bool is_widening(const sb_kernel *kernel)
{
    return sb_type_size(kernel->output_type) > sb_type_size(kernel->input_type);
}

static void narrows_back(const sb_kernel *kernel)
{
    sb_type type = kernel->input_type;
    char name[32];
    (void)snprintf(name, sizeof name, "%s_to_%s", sb_type_name(kernel->output_type),
                   sb_type_name(type));
    cr_assert_eq(sb_apply(sb_find_kernel(name), COUNT, y, 1, z, 1), SB_OK, "no kernel %s", name);
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t x = element_load(sb_type_size(type), a, i);
        assert_bits(type, element_load(sb_type_size(type), z, i),
                    element_is_nan(type, x) ? element_format_of(type).nan : x, "%s", name);
    }
}

Test(property, widening_then_narrowing_changes_nothing)
{
    check_law(is_widening, narrows_back);
}
