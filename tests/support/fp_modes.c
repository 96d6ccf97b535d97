#include "fp_modes.h"

#include <errno.h>
#include <fenv.h>
#include <stdint.h>

typedef struct fp_state {
    uint64_t control;
    uint64_t flags;
} fp_state;

#if defined(__x86_64__)
#include <xmmintrin.h>

enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40, MXCSR_FLAGS = 0x3f };

static void set_flush_bits(unsigned bits)
{
    _mm_setcsr(_mm_getcsr() | bits);
}

static fp_state read_state(void)
{
    uint16_t x87_control = 0;
    uint16_t x87_status = 0;
    __asm__ volatile("fnstcw %0\n\tfnstsw %1" : "=m"(x87_control), "=m"(x87_status));
    uint64_t mxcsr = _mm_getcsr();
    return (fp_state){(mxcsr & ~(uint64_t)MXCSR_FLAGS) | (uint64_t)x87_control << 32,
                      (mxcsr & MXCSR_FLAGS) | (uint64_t)(x87_status & 0x7f) << 32};
}
#elif defined(__aarch64__)
/* FPCR.FZ flushes inputs and results alike, and FPCR.FZ16 does so for f16. */
enum { FLUSH_TO_ZERO = 1 << 24, DENORMALS_ARE_ZERO = 1 << 24 | 1 << 19 };

static fp_state read_state(void)
{
    fp_state state;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(state.control), "=r"(state.flags));
    return state;
}

static void set_flush_bits(unsigned bits)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(read_state().control | bits));
}
#else
enum { FLUSH_TO_ZERO = 0, DENORMALS_ARE_ZERO = 0 };

static void set_flush_bits(unsigned bits)
{
    (void)bits;
}

static fp_state read_state(void)
{
    return (fp_state){(uint64_t)fegetround(), (uint64_t)fetestexcept(FE_ALL_EXCEPT)};
}
#endif

static const struct {
    const char *name;
    int rounding;
    unsigned flush;
    int traps;
    int raised;
} MODES[] = {
    {"default", FE_TONEAREST, 0, 0, 0},
    {"round upward", FE_UPWARD, 0, 0, 0},
    {"round downward", FE_DOWNWARD, 0, 0, 0},
    {"round toward zero", FE_TOWARDZERO, 0, 0, 0},
    {"flush-to-zero", FE_TONEAREST, FLUSH_TO_ZERO, 0, 0},
    {"denormals-are-zero", FE_TONEAREST, DENORMALS_ARE_ZERO, 0, 0},
    {"unmasked traps", FE_TONEAREST, 0, FE_ALL_EXCEPT, 0},
    {"inexact raised", FE_TONEAREST, 0, 0, FE_INEXACT},
    {"all flags raised", FE_TONEAREST, 0, 0, FE_ALL_EXCEPT},
    {"downward, flushing and trapping", FE_DOWNWARD, FLUSH_TO_ZERO | DENORMALS_ARE_ZERO,
     FE_ALL_EXCEPT, 0},
};

size_t fp_mode_count(void)
{
    return sizeof MODES / sizeof *MODES;
}

const char *fp_mode_name(size_t mode)
{
    return MODES[mode].name;
}

const char *fp_mode_run(size_t mode, void (*call)(void *context), void *context)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    feraiseexcept(MODES[mode].raised);
    fesetround(MODES[mode].rounding);
    set_flush_bits(MODES[mode].flush);
    feenableexcept(MODES[mode].traps); /* most Arm CPUs cannot trap, and ignore this */

    errno = EILSEQ;
    fp_state before = read_state();
    call(context);
    fp_state after = read_state();
    int errno_after = errno;
    fesetenv(&saved);

    if (after.control != before.control)
        return "the floating-point control bits";
    if (after.flags != before.flags)
        return "the floating-point flags";
    return errno_after == EILSEQ ? NULL : "errno";
}
