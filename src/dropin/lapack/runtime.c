/* All that Netlib's archive needs of libgfortran. A preloaded library must not load the system's,
 * which the loader would then give to programs that came with a later one. */
#include <string.h>

#include "src/base/sizes.h"

/* Fortran's //, cut or padded with blanks to the length of the result. */
void _gfortran_concat_string(size_t length, char *to, size_t a_length, const char *a,
                             size_t b_length, const char *b)
{
    a_length = sbi_least(a_length, length);
    b_length = sbi_least(b_length, length - a_length);
    memmove(to, a, a_length);
    memmove(to + a_length, b, b_length);
    memset(to + a_length + b_length, ' ', length - a_length - b_length);
}
