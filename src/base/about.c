/* Versions and type names. */
#include "samebits/core.h"
#include "src/base/compiler.h"
#include "src/config.h"

/* Raised by any release that changes a bit of a _fast kernel. */
enum { FAST_REVISION = 1 };

static const struct {
    const char *name;
    size_t size;
} TYPES[] = {
    [SB_F16] = {"f16", 2}, [SB_BF16] = {"bf16", 2}, [SB_F32] = {"f32", 4}, [SB_F64] = {"f64", 8}};

size_t sb_type_size(sb_type type)
{
    return (size_t)type < SBI_COUNT(TYPES) ? TYPES[type].size : 0;
}

const char *sb_type_name(sb_type type)
{
    return (size_t)type < SBI_COUNT(TYPES) ? TYPES[type].name : NULL;
}

const char *sb_version(void)
{
    return SBI_VERSION;
}

int sb_fast_revision(void)
{
    return FAST_REVISION;
}

const char *sb_build_info(void)
{
    return SBI_COMPILER ", Highway " SBI_HIGHWAY_VERSION ", SLEEF " SBI_SLEEF_VERSION;
}
