/* What the functions that names.py writes have in common. */
#ifndef SBI_DROPIN_BLAS_ENTRY_H
#define SBI_DROPIN_BLAS_ENTRY_H

#include <string.h>

#include "src/blas/internal.h"

/* Runs the call, and reports a bad argument as Fortran's BLAS or CBLAS does. */
SBI_EXTERN void sbi_enter_blas(sbi_blas_call *call, bool cblas);

static inline char sbi_capital(const void *text)
{
    char letter = *(const char *)text;
    return letter >= 'a' && letter <= 'z' ? (char)(letter - 'a' + 'A') : letter;
}

/* Fortran's letter for one of CBLAS's numbers. */
static inline char sbi_letter(int number, int first, const char *letters)
{
    return (unsigned)number - (unsigned)first < strlen(letters) ? letters[number - first] : '?';
}

#endif
