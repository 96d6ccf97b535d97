/* What this CPU and operating system can run. */
#include "src/base/os.h"

#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>

static bool has_f16c(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}

/* __builtin_cpu_supports also checks that the operating system saves the wide registers. */
static bool has_extensions_of(const char *variant)
{
    __builtin_cpu_init();
    bool fma = __builtin_cpu_supports("avx") && __builtin_cpu_supports("fma");
    if (strcmp(variant, "scalar_fma") == 0)
        return fma;
    bool avx2 = fma && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("bmi2") && has_f16c();
    if (strcmp(variant, "avx2") == 0)
        return avx2;
    return strcmp(variant, "avx512") == 0 && avx2 && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

#elif defined(__aarch64__) && defined(__linux__)
#include <errno.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

/* Highway uses only a power of two of SVE's lanes, while the shim's masks span them all. */
static bool has_sve(void)
{
    int saved_errno = errno;
    int bytes = getauxval(AT_HWCAP) & HWCAP_SVE ? prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK : 0;
    errno = saved_errno;
    return bytes != 0 && (bytes & (bytes - 1)) == 0;
}

static bool has_extensions_of(const char *variant)
{
    if (strcmp(variant, "sve") == 0)
        return has_sve();
    return strcmp(variant, "neon") == 0;
}

#else

/* NEON is built only for AArch64, where every CPU has it. */
static bool has_extensions_of(const char *variant)
{
    return strcmp(variant, "neon") == 0;
}

#endif

bool sbi_cpu_runs(const char *variant)
{
    return strcmp(variant, "scalar") == 0 || has_extensions_of(variant);
}
