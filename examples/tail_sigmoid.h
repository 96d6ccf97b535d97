#ifndef TAIL_SIGMOID_H
#define TAIL_SIGMOID_H

#include <stddef.h>

void tail_sigmoid(size_t n, const float *x, float *y);

#endif
