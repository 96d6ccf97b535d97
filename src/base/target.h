/* Dispatch. A variant is one build of the lane units. Each target has one, except that "scalar" has
 * a second on x86-64, with hardware FMA.
 *
 * A lane unit defines an object or function for its variant, and plain C picks among them:
 *
 *     SBI_DEFINE const sum_loops SBI_PER_VARIANT(sbi_sum) = {...};      in the lane unit
 *     SBI_VARIANT_TABLE(const sum_loops, sbi_sum);                      in plain C
 *     sbi_sum[call->variant]->add(n, x)
 *
 * Another thread may change the target at any time, so a call reads sbi_variant() once, as it
 * begins, and hands that on. A lane unit's own is SBI_THIS_VARIANT.
 */
#ifndef SBI_BASE_TARGET_H
#define SBI_BASE_TARGET_H

#include <stddef.h>

#include "src/base/compiler.h"
#include "src/config.h"

#define SBI_JOIN(name, variant) name##_##variant
#define SBI_EXPAND_JOIN(name, variant) SBI_JOIN(name, variant)
#define SBI_PER_VARIANT(name) SBI_EXPAND_JOIN(name, SBI_VARIANT)

/* Goes before the definition of a per-variant object or function. */
#ifdef __cplusplus
#define SBI_DEFINE extern "C"
#else
#define SBI_DEFINE
#endif

#define SBI_DECLARE_VARIANT(variant, type, name) SBI_EXTERN type name##_##variant;
#define SBI_VARIANT_ADDRESS(variant, name) &name##_##variant,
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a declarator
#define SBI_VARIANT_TABLE(type, name)                                                              \
    SBI_VARIANTS(SBI_DECLARE_VARIANT, type, name)                                                  \
    static type *const name[] = {SBI_VARIANTS(SBI_VARIANT_ADDRESS, name)}
// NOLINTEND(bugprone-macro-parentheses)

#define SBI_VARIANT_INDEX(variant, name) name##_##variant,
#define SBI_THIS_VARIANT SBI_PER_VARIANT(SBI_INDEX_OF)
enum { SBI_VARIANTS(SBI_VARIANT_INDEX, SBI_INDEX_OF) };

/* The variant that assumes nothing of the CPU. */
enum { SBI_BASELINE_VARIANT = SBI_INDEX_OF_scalar };

/* Negative until the first call has chosen. */
SBI_EXTERN int sbi_chosen_variant;
SBI_EXTERN int sbi_choose_first_variant(void);

/* The index, in any SBI_VARIANT_TABLE, of the variant in use. */
static inline size_t sbi_variant(void)
{
    int variant = __atomic_load_n(&sbi_chosen_variant, __ATOMIC_RELAXED);
    return (size_t)(SBI_LIKELY(variant >= 0) ? variant : sbi_choose_first_variant());
}

/* The best variant of "scalar". On x86-64 every SIMD target has FMA. */
static inline size_t sbi_one_lane_variant(void)
{
#ifdef __x86_64__
    return sbi_variant() == SBI_BASELINE_VARIANT ? SBI_INDEX_OF_scalar : SBI_INDEX_OF_scalar_fma;
#else
    return SBI_BASELINE_VARIANT;
#endif
}

#endif
