/* The routines that NumPy's wheel calls with 64-bit integers, on a LAPACK that has 32. */
#include <stdint.h>
#include <string.h>

#include "src/base/compiler.h"
#include "src/base/sizes.h"

void xerbla_(const char *name, const int *place, size_t length);

/* A kind for each argument:
 *
 *     c  a letter           i  a size            p  pivots
 *     .  reals              l  a size of work    w  integer work, whose first holds its best size
 *     o  an integer result  e  the status
 *
 * Work is cut to what 32 bits can count, and LAPACK refuses it if that is too little. */
enum { MOST_ARGUMENTS = 16 };
#define FIRST_5(X) X(0), X(1), X(2), X(3), X(4)
#define FIRST_6(X) FIRST_5(X), X(5)
#define FIRST_8(X) FIRST_6(X), X(6), X(7)
#define FIRST_9(X) FIRST_8(X), X(8)
#define FIRST_11(X) FIRST_9(X), X(9), X(10)
#define FIRST_13(X) FIRST_11(X), X(11), X(12)
#define FIRST_14(X) FIRST_13(X), X(13)
#define FIRST_15(X) FIRST_14(X), X(14)
#define FIRST_16(X) FIRST_15(X), X(15)
#define POINTER(i) void *a##i
#define GIVEN(i) a##i
#define PASSED(i) passed[i]
typedef void routine(FIRST_16(POINTER));

static void widen_in_place(void *integers, size_t count)
{
    while (count-- > 0) {
        int32_t narrow = 0;
        memcpy(&narrow, (char *)integers + count * sizeof narrow, sizeof narrow);
        memcpy((char *)integers + count * sizeof(int64_t), &(int64_t){narrow}, sizeof(int64_t));
    }
}

/* Only gesv has a size, the number of right-hand sides, that does not bound its pivots. */
static size_t pivot_count(const char *kinds, const int32_t *narrow)
{
    return sbi_least((size_t)narrow[0], (size_t)narrow[strchr(kinds, 'p')[1] == 'e']);
}

/* After its own arguments, a routine finds the length of each letter, and ignores the rest. */
static void call_narrowly(routine *f, const char *name, const char *kinds, void *const *given)
{
    size_t count = strlen(kinds);
    int32_t narrow[MOST_ARGUMENTS] = {0};
    void *passed[MOST_ARGUMENTS];
    int64_t *status = given[count - 1];
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        passed[i] = i >= count ? (void *)1 : strchr("iloe", kinds[i]) ? &narrow[i] : given[i];
        int64_t size = i < count && strchr("il", kinds[i]) ? *(int64_t *)given[i] : 0;
        narrow[i] = size > INT32_MAX ? INT32_MAX : (int32_t)size;
        if (size != narrow[i] && (kinds[i] == 'i' || size < 0)) {
            *status = -(int64_t)(i + 1);
            xerbla_(name, &(int){(int)i + 1}, strlen(name));
            return;
        }
    }
    f(FIRST_16(PASSED));
    *status = narrow[count - 1];
    for (size_t i = 0; i < count && *status >= 0; i++) {
        if (kinds[i] == 'o')
            *(int64_t *)given[i] = narrow[i];
        if (kinds[i] == 'p' || kinds[i] == 'w')
            widen_in_place(given[i], kinds[i] == 'w' ? 1 : pivot_count(kinds, narrow));
    }
}

#define WIDE(name, count, kinds)                                                                   \
    _Static_assert(sizeof kinds == count + 1, "one kind for each argument");                       \
    routine name##_;                                                                               \
    SBI_EXPORT void name##_64_(FIRST_##count(POINTER))                                             \
    {                                                                                              \
        call_narrowly(name##_, #name, kinds, (void *[]){FIRST_##count(GIVEN)});                    \
    }                                                                                              \
    SBI_EXPORT __typeof__(name##_64_) scipy_##name##_64_ __attribute__((alias(#name "_64_")));
#define REAL(name, ...) WIDE(s##name, __VA_ARGS__) WIDE(d##name, __VA_ARGS__)
#define COMPLEX(name, ...) WIDE(c##name, __VA_ARGS__) WIDE(z##name, __VA_ARGS__)

/* clang-format off */
REAL(potrf, 5, "ci.ie")               COMPLEX(potrf, 5, "ci.ie")
REAL(getrf, 6, "ii.ipe")              COMPLEX(getrf, 6, "ii.ipe")
REAL(gesv, 8, "ii.ip.ie")             COMPLEX(gesv, 8, "ii.ip.ie")
REAL(geqrf, 8, "ii.i..le")            COMPLEX(geqrf, 8, "ii.i..le")
REAL(orgqr, 9, "iii.i..le")           COMPLEX(ungqr, 9, "iii.i..le")
REAL(syevd, 11, "cci.i..lwle")        COMPLEX(heevd, 13, "cci.i..l.lwle")
REAL(geev, 14, "cci.i...i.i.le")      COMPLEX(geev, 14, "cci.i..i.i.l.e")
REAL(gesdd, 14, "cii.i..i.i.l.e")     COMPLEX(gesdd, 15, "cii.i..i.i.l..e")
REAL(gelsd, 14, "iii.i.i..o.lwe")     COMPLEX(gelsd, 15, "iii.i.i..o.l.we")
    /* clang-format on */
