/* The switches by which each library takes the code that it would on another machine. */
#include "check.h"

#define THREADS(n)                                                                                 \
    {                                                                                              \
        {"OMP_NUM_THREADS", n}, {"OPENBLAS_NUM_THREADS", n}, {"MKL_NUM_THREADS", n},               \
            {"MKL_DYNAMIC", "false"}, {"SAMEBITS_THREADS", n},                                     \
    }

const setting SETTINGS[] = {
    {"nothing changed", {{0}}},
    {"1 thread", THREADS("1")},
    {"2 threads", THREADS("2")},
    {"5 threads", THREADS("5")},
#ifdef __x86_64__
    /* Before glibc 2.33 the names ended in _Usable. */
    {"glibc without FMA",
     {{"GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX512F,-AVX512DQ,-AVX2,-FMA,-FMA4,-AVX,"
                         "-AVX2_Usable,-FMA_Usable,-FMA4_Usable,-AVX_Usable"}}},
    {"OpenBLAS without AVX", {{"OPENBLAS_CORETYPE", "Nehalem"}}},
    {"MKL without AVX", {{"MKL_ENABLE_INSTRUCTIONS", "SSE4_2"}, {"MKL_CBWR", "COMPATIBLE"}}},
    /* NumPy passes over the names that its release lacks. */
    {"NumPy without AVX",
     {{"NPY_DISABLE_CPU_FEATURES", "X86_V3 X86_V4 AVX F16C FMA3 AVX2 AVX512F AVX512CD AVX512_SKX "
                                   "AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"}}},
    {"PyTorch without AVX", {{"ATEN_CPU_CAPABILITY", "default"}, {"ONEDNN_MAX_CPU_ISA", "SSE41"}}},
#else
    {"OpenBLAS on plain Armv8", {{"OPENBLAS_CORETYPE", "ARMV8"}}},
    {"NumPy on plain Armv8", {{"NPY_DISABLE_CPU_FEATURES", "ASIMDHP ASIMDDP ASIMDFHM SVE"}}},
    {"PyTorch without SVE", {{"ATEN_CPU_CAPABILITY", "default"}}},
#endif
    {"samebits without SIMD", {{"SAMEBITS_TARGET", "scalar"}}},
    {0},
};
_Static_assert(sizeof SETTINGS / sizeof *SETTINGS <= MOST_SETTINGS, "raise MOST_SETTINGS");
