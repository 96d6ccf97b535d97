/* Some builds of LAPACK have 64-bit integers under the usual names. A program that expects one
 * would get wrong pivots from us, and no error. */
#define _GNU_SOURCE
#include <fnmatch.h>
#include <link.h>
#include <stdlib.h>

#include "src/base/os.h"

static int refuse_if_wide(struct dl_phdr_info *library, size_t size, void *unused)
{
    static const char *const patterns[] = {"*/liblapack64.so*", "*/libopenblas64.so*",
                                           "*/libflexiblas64.so*", "*/libmkl_*_ilp64.so*"};
    (void)size;
    (void)unused;
    for (size_t i = 0; i < SBI_COUNT(patterns); i++) {
        if (fnmatch(patterns[i], library->dlpi_name, 0) == 0) {
            sbi_warn("samebits: %s has 64-bit integers under LAPACK's usual names, and our LAPACK "
                     "has 32; use samebits run --only libm,blas\n",
                     library->dlpi_name);
            _Exit(2);
        }
    }
    return 0;
}

__attribute__((constructor)) static void check_widths(void)
{
    (void)dl_iterate_phdr(refuse_if_wide, NULL);
}
