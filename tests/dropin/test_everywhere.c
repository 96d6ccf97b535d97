/* The drop-in on any CPU or emulator, without MPFR. Every name that runs here gives the array
 * functions' bits, and raises no flag with a normal result; the complex functions give one hash.
 *
 * The argument, if any, is the number of vectors to try for each name. */
#include "inputs.h"
#include "tools/common/hash.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* It only compares machines. test_complex.c holds the results to their recipes. */
static const uint64_t COMPLEX_HASH = 0x5f53de119a96900d;

enum { LANES = 16 };
typedef struct {
    uint64_t a[LANES], b[LANES], y[LANES];
} vectors;

static int failures;

static void fail(const char *name, sb_type type, const vectors *v, size_t i, const char *fault)
{
    size_t size = sb_type_size(type);
    if (failures++ < 20)
        printf("%s(%a, %a), lane %zu: %s\n", name,
               element_to_double(type, element_load(size, v->a, i)),
               element_to_double(type, element_load(size, v->b, i)), i, fault);
}

/* One input and its close neighbours, or copies, so that often a whole register is ordinary. */
static void fill(rng *r, sb_type type, void *x)
{
    uint64_t centre = dropin_input(r, type);
    uint64_t reach = UINT64_C(1) << (rng_next(r) & 1 ? rng_below(r, 22) : 0);
    for (size_t i = 0; i < LANES; i++)
        element_store(sb_type_size(type), x, i, centre + (i > 0 ? rng_below(r, reach) : 0));
}

static void check_name(const libm_function *f, const libm_abi *abi, long count)
{
    const sb_kernel *kernel = libm_kernel(f, abi->type);
    void *function = dropin_symbol(libm_symbol(f, abi));
    size_t size = sb_type_size(abi->type);
    rng r = {rng_mix((uint64_t)(abi - LIBM_ABIS))};
    vectors v = {0};
    if (function == NULL)
        fail(libm_symbol(f, abi), abi->type, &v, 0, "it is missing");
    for (; function != NULL && libm_abi_runs(abi) && count > 0; count--) {
        uint64_t expected[LANES];
        fill(&r, abi->type, v.a);
        fill(&r, abi->type, v.b);
        (void)(f->arity == 1 ? sb_apply(kernel, LANES, v.a, 1, expected, 1)
                             : sb_apply2(kernel, LANES, v.a, 1, v.b, 1, expected, 1));
        if (fetestexcept(FAULTS))
            feclearexcept(FAULTS);
        abi->loop(function, f->arity, LANES, v.a, v.b, v.y);
        bool false_flag = fetestexcept(FAULTS) != 0;
        for (size_t i = 0; i < LANES; i++) {
            uint64_t y = element_load(size, expected, i);
            uint64_t got = element_load(size, v.y, i);
            uint64_t exponent = element_format_of(abi->type).infinity;
            false_flag = false_flag && (got & exponent) != 0 && (got & exponent) != exponent;
            if (got != y && !element_is_nan(abi->type, got))
                fail(libm_symbol(f, abi), abi->type, &v, i, "not the array function's result");
            else if (got != y && !element_is_nan(abi->type, y) && f->arity == 1)
                fail(libm_symbol(f, abi), abi->type, &v, i, "a NaN for a number");
        }
        if (false_flag)
            fail(libm_symbol(f, abi), abi->type, &v, 0, "a false flag");
    }
}

static void check_complex(void)
{
    double complex (*const functions[])(double complex) = {cexp,  clog,  csqrt,  csin,   ccos,
                                                           ctan,  csinh, ccosh,  ctanh,  casin,
                                                           cacos, catan, casinh, cacosh, catanh};
    enum { COUNT = sizeof functions / sizeof *functions };
    uint64_t hash = HASH_START;
    rng r = {18};
    for (size_t i = 0; i < 300 * (size_t)(COUNT + 1); i++) {
        uint64_t parts[4];
        double complex z[2];
        for (size_t j = 0; j < 4; j++)
            parts[j] = dropin_input(&r, SB_F64);
        memcpy(z, parts, sizeof z);
        z[0] = i % (COUNT + 1) < COUNT ? functions[i % (COUNT + 1)](z[0]) : cpow(z[0], z[1]);
        memcpy(parts, z, sizeof z);
        hash = hash_word(hash_word(hash, parts[0]), parts[1]);
    }
    if (hash != COMPLEX_HASH || dropin_symbol("cexp") == NULL) {
        printf("the complex functions' hash is 0x%016" PRIx64 "\n", hash);
        failures++;
    }
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 30;
    printf("on %s, with the scalar names and:", sb_target());
    for (const libm_abi *abi = LIBM_ABIS; abi < LIBM_ABIS + LIBM_ABI_COUNT; abi++)
        if (abi->lanes > 1 && libm_abi_runs(abi))
            printf(" _ZGV%sN%d", abi->letter, abi->lanes);
    printf("\n");
    for (const libm_abi *abi = LIBM_ABIS; abi < LIBM_ABIS + LIBM_ABI_COUNT; abi++)
        for (size_t i = 0; i < LIBM_FUNCTION_COUNT; i++)
            if (abi->lanes == 1 || LIBM_FUNCTIONS[i].in_libmvec)
                check_name(&LIBM_FUNCTIONS[i], abi, count);
    check_complex();
    return failures != 0;
}
