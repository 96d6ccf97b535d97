/* Counts allocations by standing in front of glibc's allocator, so not for sanitizer builds. */
#include "sample.h"
#include "tools/common/libm.h"

#include <errno.h>
#include <malloc.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static _Thread_local volatile size_t allocations;

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    allocations++;
    return __libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    allocations++;
    return __libc_memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = aligned_alloc(alignment, size);
    return *memptr ? 0 : ENOMEM;
}

Test(allocation, the_first_call_allocates_nothing)
{
    float x = 1;
    allocations = 0;
    sb_exp_f32(1, &x, &x);
    size_t count = allocations;
    cr_assert_eq(count, 0);
}

Test(allocation, no_kernel_allocates)
{
    enum { LENGTH = 2500 };
    static uint64_t a[LENGTH];
    static uint64_t b[LENGTH];
    static uint64_t y[2 * LENGTH];
    sample s;
    for (size_t k = 0; sample_at(k, &s); k++) {
        if (allocations == 0)
            cr_assert_fail("the counter missed MPFR's allocations");
        copy_inputs(&s, 0, LENGTH, a, b);
        for (size_t t = 0; use_target(t); t++) {
            allocations = 0;
            call_contiguous(s.kernel, LENGTH, a, b, y);
            call_strided(s.kernel, LENGTH, a, 1, b, 0, y, 2);
            if (allocations != 0)
                cr_assert_fail("%s on %s allocates", s.kernel->name, sb_target());
        }
    }
}

Test(allocation, no_scalar_call_and_no_name_of_the_drop_in_allocates)
{
    enum { LENGTH = SAMPLE_SIZE / 16 * 16 };
    void *dropin = dlopen(getenv("SAMEBITS_DROPIN"), RTLD_NOW);
    cr_assert_not_null(dropin);
    size_t tried = 0;
    sample s;
    for (size_t k = 0; sample_at(k, &s); k++) {
        for (size_t i = 0; i < (size_t)LIBM_FUNCTION_COUNT * LIBM_ABI_COUNT; i++) {
            const libm_function *f = &LIBM_FUNCTIONS[i / LIBM_ABI_COUNT];
            const libm_abi *abi = &LIBM_ABIS[i % LIBM_ABI_COUNT];
            if (strcmp(f->ours, s.kernel->function) != 0 || libm_kernel(f, abi->type) != s.kernel ||
                !libm_abi_runs(abi) || (abi->lanes > 1 && !f->in_libmvec))
                continue;
            void *function = dlsym(dropin, libm_symbol(f, abi));
            sample_array y;
            allocations = 0;
            abi->loop(function, f->arity, LENGTH, &s.a, &s.b,
                      &y); /* the rare inputs take sb_NAME */
            if (allocations != 0)
                cr_assert_fail("%s allocates", libm_symbol(f, abi));
            tried++;
        }
    }
    cr_assert_geq(tried, 2 * (size_t)LIBM_FUNCTION_COUNT);
}
