/* The floating-point guard: default modes inside a call, and the caller's whole state after it.
 *
 *     sbi_guard guard;
 *     sbi_guard_enter(&guard, variant);
 *     loops[variant](...);
 *     sbi_guard_leave(&guard);
 *
 * Compilers move arithmetic across these, so all floating-point work, comparisons and final
 * narrowing included, must sit behind a call into another translation unit. src/frame/work.h does
 * this for every call and thread; only the shortest calls use a guard themselves.
 */
#ifndef SBI_BASE_GUARD_H
#define SBI_BASE_GUARD_H

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>

#include "src/base/target.h"

#if defined(__x86_64__)

/* MXCSR is some twenty times cheaper than fegetenv. The baseline variant needs the whole
 * environment all the same: libm's software FMA touches the x87 flags, and may trap there. */
typedef struct {
    uint32_t mxcsr;
    bool holds_environment;
    fenv_t environment;
} sbi_guard;

enum { SBI_MXCSR_DEFAULT = 0x1f80, SBI_MXCSR_FLAGS = 0x3f };

static inline void sbi_guard_enter(sbi_guard *guard, size_t variant)
{
    static const uint32_t standard = SBI_MXCSR_DEFAULT;
    __asm__ volatile("stmxcsr %0" : "=m"(guard->mxcsr) : : "memory");
    guard->holds_environment = variant == SBI_BASELINE_VARIANT;
    if (SBI_UNLIKELY(guard->holds_environment))
        (void)feholdexcept(&guard->environment);
    if (SBI_UNLIKELY((guard->mxcsr & ~(uint32_t)SBI_MXCSR_FLAGS) != standard))
        __asm__ volatile("ldmxcsr %0" : : "m"(standard) : "memory");
}

static inline void sbi_guard_leave(const sbi_guard *guard)
{
    if (SBI_UNLIKELY(guard->holds_environment))
        (void)fesetenv(&guard->environment);
    __asm__ volatile("ldmxcsr %0" : : "m"(guard->mxcsr) : "memory");
}

#elif defined(__aarch64__)

typedef struct {
    uint64_t fpcr;
    uint64_t fpsr;
} sbi_guard;

static inline void sbi_guard_enter(sbi_guard *guard, size_t variant)
{
    (void)variant;
    __asm__ volatile("mrs %0, fpcr" : "=r"(guard->fpcr) : : "memory");
    __asm__ volatile("mrs %0, fpsr" : "=r"(guard->fpsr) : : "memory");
    if (SBI_UNLIKELY(guard->fpcr != 0))
        __asm__ volatile("msr fpcr, xzr" : : : "memory");
}

static inline void sbi_guard_leave(const sbi_guard *guard)
{
    if (SBI_UNLIKELY(guard->fpcr != 0))
        __asm__ volatile("msr fpcr, %0" : : "r"(guard->fpcr) : "memory");
    __asm__ volatile("msr fpsr, %0" : : "r"(guard->fpsr) : "memory");
}

#else

typedef struct {
    fenv_t environment;
} sbi_guard;

static inline void sbi_guard_enter(sbi_guard *guard, size_t variant)
{
    (void)variant;
    (void)fegetenv(&guard->environment);
    (void)fesetenv(FE_DFL_ENV);
}

static inline void sbi_guard_leave(const sbi_guard *guard)
{
    (void)fesetenv(&guard->environment);
}

#endif

#endif
