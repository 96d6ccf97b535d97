#include "src/rows/arguments.h"

#include "src/core/status.h"
#include "src/linalg/sizes.h"

static bool overflows(const sbi_array_argument *array)
{
    size_t elements = 1;
    size_t span = 1;
    for (size_t i = 0; i < array->axes; i++) {
        size_t reach = 0;
        if (array->counts[i] > SBI_MAX_COUNT ||
            __builtin_mul_overflow(elements, array->counts[i], &elements) ||
            __builtin_mul_overflow(array->counts[i] - 1, sbi_magnitude(array->strides[i]),
                                   &reach) ||
            __builtin_add_overflow(span, reach, &span))
            return true;
    }
    return __builtin_mul_overflow(span, array->element_size, &span) || span > PTRDIFF_MAX;
}

/* Whether each axis steps past all that the axes with shorter strides reach. */
static bool axes_nest(const sbi_array_argument *array)
{
    for (size_t i = 0; i < array->axes; i++) {
        size_t step = sbi_magnitude(array->strides[i]);
        size_t reach = 0;
        for (size_t j = 0; j < array->axes; j++)
            if (j != i && sbi_magnitude(array->strides[j]) <= step)
                reach += (array->counts[j] - 1) * sbi_magnitude(array->strides[j]);
        if (array->counts[i] > 1 && step <= reach)
            return false;
    }
    return true;
}

sb_status sbi_check_array_argument(const char *caller, const sbi_array_argument *array)
{
    for (size_t i = 0; i < array->axes; i++)
        if (array->counts[i] == 0)
            return SB_OK;
    if (array->data == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is null", caller, array->name);
    if (overflows(array))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the size of %s overflows", caller, array->name);
    if (array->written && !axes_nest(array))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the strides of %s make its rows overlap", caller,
                        array->name);
    return SB_OK;
}

sb_status sbi_check_options(const char *caller, const void *options, size_t known_size)
{
    enum { MAX_SIZE = 4096 };
    if (options == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the options are null", caller);
    size_t size = *(const size_t *)options;
    if (size < known_size || size > MAX_SIZE)
        return sbi_fail(SB_ERROR_ARGUMENT,
                        "%s: options.struct_size is %zu; set it to sizeof options", caller, size);
    for (size_t i = known_size; i < size; i++)
        if (((const char *)options)[i] != 0)
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: an option is set that this version lacks",
                            caller);
    return SB_OK;
}
