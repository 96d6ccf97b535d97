#include "src/frame/arguments.h"

sb_status sbi_check_struct(const char *caller, const char *name, const void *given,
                           size_t known_size)
{
    enum { MAX_SIZE = 4096 };
    if (given == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is null", caller, name);
    size_t size = *(const size_t *)given;
    if (size < known_size || size > MAX_SIZE)
        return sbi_fail(SB_ERROR_ARGUMENT,
                        "%s: %s.struct_size is %zu; set it to the struct's sizeof", caller, name,
                        size);
    for (size_t i = known_size; i < size; i++)
        if (((const char *)given)[i] != 0)
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s sets a member that this version lacks",
                            caller, name);
    return SB_OK;
}
