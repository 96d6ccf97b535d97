/* The cube root of a cube, which glibc 2.36 misses by an ULP. */
#include <math.h>

int main(void)
{
    volatile double cube = 3375;
    return cbrt(cube) != 15;
}
