#include "src/rows/arguments.h"

static bool overflows(const sbi_array_argument *array)
{
    for (size_t i = 0; i < array->axes; i++)
        if (array->counts[i] > SBI_MAX_COUNT)
            return true;
    return !sbi_is_addressable(array->axes, array->counts, array->strides, array->element_size);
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
    if (array->written && !sbi_axes_nest(array->axes, array->counts, array->strides))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the strides of %s make its rows overlap", caller,
                        array->name);
    return SB_OK;
}
