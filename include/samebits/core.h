/* Statuses, element types, versions and targets. Include <samebits.h>, not this file. */
#ifndef SAMEBITS_CORE_H
#define SAMEBITS_CORE_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define SB_API __attribute__((visibility("default")))
#else
#define SB_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sb_status {
    SB_OK = 0,
    SB_ERROR_ARGUMENT = 1, /* a bad shape, rate, name or pointer */
    SB_ERROR_MEMORY = 2,   /* scratch memory could not be had */
    SB_ERROR_TARGET = 3,   /* a target that is unknown, not built, or that this CPU lacks */
    SB_ERROR_FORMAT = 4,   /* saved bytes that are truncated, corrupt or from a later version */
    SB_ERROR_MPI = 5       /* a call of MPI's failed; only from <samebits/mpi.h> */
} sb_status;

/* The cause of this thread's latest failure, or "". Valid until the thread's next failure. */
SB_API const char *sb_last_error(void);

typedef enum sb_type { SB_F16 = 0, SB_BF16 = 1, SB_F32 = 2, SB_F64 = 3 } sb_type;

/* Bytes in one element, and "f16", "bf16", "f32" or "f64". 0 and null for any other value. */
SB_API size_t sb_type_size(sb_type type);
SB_API const char *sb_type_name(sb_type type);

/* The library's version, as "major.minor.patch". */
SB_API const char *sb_version(void);

/* Two releases with the same revision give the same bits from every _fast kernel. */
SB_API int sb_fast_revision(void);

/* The compiler and the Highway and SLEEF versions behind this build, as one line for people. */
SB_API const char *sb_build_info(void);

/* The target in use: "scalar", "avx2", "avx512", "neon" or "sve". It is the best one that the CPU
 * has, unless SAMEBITS_TARGET or sb_set_target() names another. A bad SAMEBITS_TARGET gives one
 * warning on stderr and is ignored. The target changes speed, never results. */
SB_API const char *sb_target(void);

/* Picks the target for the whole process; null picks the best. Safe while other threads compute. */
SB_API sb_status sb_set_target(const char *name);

/* The targets that this build can run on this CPU, from "scalar" to the best. Null past the end. */
SB_API size_t sb_target_count(void);
SB_API const char *sb_target_at(size_t index);

#ifdef __cplusplus
}
#endif

#endif
