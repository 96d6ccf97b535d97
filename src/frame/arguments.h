/* Reading a struct of arguments that starts with struct_size, whichever release's header the caller
 * was built with. The sweep library shares this, so it needs no symbol of ours. */
#ifndef SBI_FRAME_ARGUMENTS_H
#define SBI_FRAME_ARGUMENTS_H

#include <stddef.h>
#include <stdio.h>
#include <string.h>

/* A struct's size in the first release that had it, by the member that was then its last. */
#define SBI_SIZE_UP_TO(type, member)                                                               \
    ((offsetof(type, member) + sizeof(__typeof__(((type *)0)->member)) + 7) / 8 * 8)

enum { SBI_CAUSE_BYTES = 80 };

/* Returns today's struct, of `size` bytes: the one given, or else a copy in which members that the
 * caller lacks are zero. On failure it returns null, and `cause` continues the struct's name. */
static inline const void *sbi_read_struct(const void *given, size_t first_size, size_t size,
                                          void *copy, char cause[SBI_CAUSE_BYTES])
{
    enum { LARGEST = 4096 };
    size_t given_size = *(const size_t *)given;
    if (given_size < first_size || given_size > LARGEST ||
        (given_size < size && given_size % 8 != 0)) {
        (void)snprintf(cause, SBI_CAUSE_BYTES, ".struct_size is %zu; set it to the struct's sizeof",
                       given_size);
        return NULL;
    }
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i] != 0) {
            (void)snprintf(cause, SBI_CAUSE_BYTES, " sets a member that this version lacks");
            return NULL;
        }
    }
    return given_size < size ? memcpy(memset(copy, 0, size), given, given_size) : given;
}

#endif
