/* Bad arguments, and the other small parts of Netlib's library that programs call. A program may
 * define either handler itself. */
#define _GNU_SOURCE
#include "src/dropin/blas/entry.h"

#include <dlfcn.h>

#include "src/base/os.h"

/* Netlib's testers read these. No routine here renumbers its arguments for rows. */
SBI_EXPORT int RowMajorStrg, CBLAS_CallFromC;

/* Weak, or clang would inline it here, past the program's own. */
#define REPLACEABLE SBI_EXPORT __attribute__((weak))

typedef void handler(const char *name, const int *place, size_t length);

static void complain(const char *name, size_t length, int place)
{
    length = strnlen(name, sbi_least(length, 32));
    while (length > 0 && name[length - 1] == ' ')
        length--;
    sbi_warn("samebits: argument %d of %.*s has an illegal value\n", place, (int)length, name);
}

/* A preloaded library comes before the handlers of R and Octave, so it passes the call on. */
REPLACEABLE void xerbla_(const char *name, const int *place, size_t length)
{
    handler *next = (handler *)dlsym(RTLD_NEXT, "xerbla_");
    if (next != NULL)
        next(name, place, length);
    else
        complain(name, length, *place);
}

SBI_EXPORT void xerbla_array_(const char *name, const int *length, const int *place)
{
    xerbla_(name, place, (size_t)*length);
}

REPLACEABLE void cblas_xerbla(int place, const char *name, const char *format, ...)
{
    (void)format;
    complain(name, SIZE_MAX, place);
}

SBI_EXPORT int lsame_(const char *a, const char *b)
{
    return sbi_capital(a) == sbi_capital(b);
}

static SBI_NOINLINE void report(const sbi_blas_call *call, bool cblas)
{
    const char *routine = call->routine->name;
    char name[16] = "cblas_";
    if (cblas) {
        memcpy(name + 6, routine, strlen(routine) + 1);
        RowMajorStrg = 0;
        cblas_xerbla(call->fault + 1, name, "");
        return;
    }
    for (size_t i = 0; i < 6; i++)
        name[i] = i < strlen(routine) ? sbi_capital(routine + i) : ' ';
    xerbla_(name, &call->fault, 6);
}

/* A handler may never return, so it runs outside the guard. */
void sbi_enter_blas(sbi_blas_call *call, bool cblas)
{
    if (SBI_LIKELY(call->layout != '?'))
        (void)sbi_run(call->routine->name, call->routine->body, call);
    if (SBI_UNLIKELY(call->fault != 0 || call->layout == '?'))
        report(call, cblas);
}
