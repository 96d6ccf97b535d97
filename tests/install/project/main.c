/* A user's program. The expected bits are the correctly rounded sigmoid, from MPFR. */
#include <samebits.h>

#include <stdio.h>
#include <string.h>

enum { LENGTH = 33 };

int main(void)
{
    float values[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = 0.06770703196525574F;
    sb_sigmoid_f32(LENGTH, values, values);

    for (size_t i = 0; i < LENGTH; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        if (bits != 0x3f0454e3) {
            printf("sigmoid on %s, element %zu: 0x%08x, not 0x3f0454e3\n", sb_target(), i, bits);
            return 1;
        }
    }
    return 0;
}
