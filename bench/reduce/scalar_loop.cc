#include "peers.h"

template <class T>
static T one_chain(size_t n, const T *x, const T *y)
{
    T sum = 0;
    if (y == nullptr) {
        for (size_t i = 0; i < n; i++)
            sum += x[i];
    } else {
        for (size_t i = 0; i < n; i++)
            sum += x[i] * y[i];
    }
    return sum;
}

double scalar_loop(sb_type type, size_t n, const void *x, const void *y)
{
    if (type == SB_F32)
        return one_chain(n, static_cast<const float *>(x), static_cast<const float *>(y));
    return one_chain(n, static_cast<const double *>(x), static_cast<const double *>(y));
}
