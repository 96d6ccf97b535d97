/* A sigmoid with the usual flaw: full blocks take a polynomial that a compiler can vectorise, and
 * the elements left over take libm. Both are accurate, but they round differently, so an element's
 * result depends on the length of its array.
 *
 *     cc -shared -fPIC tail_sigmoid.c -o libtail_sigmoid.so -lm
 *     samebits sweep --lib libtail_sigmoid.so --symbol tail_sigmoid
 */
#include "tail_sigmoid.h"

#include <math.h>

enum { LANES = 16 };

/* e^x = 2^k * (e^(r/2))^2, with r = x - k ln 2 and Taylor's series for e^(r/2). */
static float block_exp(float x)
{
    if (!(fabsf(x) < 87)) {
        return expf(x);
    }
    float k = rintf(x * 0x1.715476p0F);
    float h = (x - k * 0x1.62e4p-1F - k * 0x1.7f7d1cp-20F) / 2;
    float root = 1 + h * (1 + h / 2 * (1 + h / 3 * (1 + h / 4 * (1 + h / 5))));
    return ldexpf(root * root, (int)k);
}

void tail_sigmoid(size_t n, const float *x, float *y)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        for (size_t lane = i; lane < i + LANES; lane++) {
            y[lane] = 1 / (1 + block_exp(-x[lane]));
        }
    }
    for (; i < n; i++) {
        y[i] = 1 / (1 + expf(-x[i]));
    }
}
