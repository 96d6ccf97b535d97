/* Choosing the target. No lock is taken, so a fork at any moment leaves the child working. */
#include "src/base/target.h"

#include <string.h>

#include "src/base/dropin.h"
#include "src/base/os.h"
#include "src/base/status.h"

#define NAME_OF(variant, unused) #variant,
static const char *const VARIANTS[] = {SBI_VARIANTS(NAME_OF, 0)};
enum { VARIANT_COUNT = SBI_COUNT(VARIANTS), NONE = -1 };

/* From the plainest to the best. On Neoverse, `./dev model` finds most loops slower on SVE. */
static const char *const TARGETS[] = {"scalar", "avx2", "avx512", "sve", "neon"};

int sbi_chosen_variant = NONE;

static const char *target_of(int variant)
{
    return strcmp(VARIANTS[variant], "scalar_fma") == 0 ? "scalar" : VARIANTS[variant];
}

/* Bit v is set if variant v runs here. Cached, since CPUID takes microseconds in a VM. */
static unsigned runnable_variants(void)
{
    static unsigned cached;
    unsigned set = __atomic_load_n(&cached, __ATOMIC_RELAXED);
    if (set == 0) {
        for (int v = 0; v < VARIANT_COUNT; v++)
            set |= (unsigned)sbi_cpu_runs(VARIANTS[v]) << v;
        __atomic_store_n(&cached, set, __ATOMIC_RELAXED);
    }
    return set;
}

/* The best variant in the set that belongs to the target. */
static int best_variant(const char *target, unsigned set)
{
    for (int v = VARIANT_COUNT - 1; v >= 0; v--)
        if ((set >> v & 1U) && strcmp(target, target_of(v)) == 0)
            return v;
    return NONE;
}

static int default_variant(void)
{
    for (size_t i = SBI_COUNT(TARGETS); i-- > 0;) {
        int variant = best_variant(TARGETS[i], runnable_variants());
        if (variant != NONE)
            return variant;
    }
    return SBI_BASELINE_VARIANT;
}

static const char *why_unavailable(const char *target)
{
    if (best_variant(target, ~0U) != NONE)
        return "needs instructions that this CPU lacks";
    for (size_t i = 0; i < SBI_COUNT(TARGETS); i++)
        if (strcmp(target, TARGETS[i]) == 0)
            return "is not in this build";
    return "is unknown (the targets are scalar, avx2, avx512, neon and sve)";
}

int sbi_choose_first_variant(void)
{
    const char *wish = sbi_setting("SAMEBITS_TARGET");
    int granted = wish != NULL ? best_variant(wish, runnable_variants()) : NONE;
    int variant = granted != NONE ? granted : default_variant();

    /* Of the threads that race here, only the winner warns. */
    int earlier = NONE;
    if (!__atomic_compare_exchange_n(&sbi_chosen_variant, &earlier, variant, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        variant = earlier;
    else if (wish != NULL && granted == NONE)
        sbi_warn("samebits: SAMEBITS_TARGET=%.64s %s; using %s\n", wish, why_unavailable(wish),
                 target_of(variant));
    return variant;
}

const char *sb_target(void)
{
    return target_of((int)sbi_variant());
}

sb_status sb_set_target(const char *name)
{
    int variant = name != NULL ? best_variant(name, runnable_variants()) : default_variant();
    if (name != NULL && variant == NONE)
        return sbi_fail(SB_ERROR_TARGET, "sb_set_target: the target \"%.64s\" %s", name,
                        why_unavailable(name));
    __atomic_store_n(&sbi_chosen_variant, variant, __ATOMIC_RELAXED);
    if (samebits_blas_follow_target != NULL)
        samebits_blas_follow_target(name);
    return SB_OK;
}

const char *sb_target_at(size_t index)
{
    for (size_t i = 0; i < SBI_COUNT(TARGETS); i++)
        if (best_variant(TARGETS[i], runnable_variants()) != NONE && index-- == 0)
            return TARGETS[i];
    return NULL;
}

size_t sb_target_count(void)
{
    size_t count = 0;
    while (sb_target_at(count) != NULL)
        count++;
    return count;
}
