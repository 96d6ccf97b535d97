/* Every correctly rounded f32 kernel. */
#ifndef SBI_KERNELS_F32_ALL_H
#define SBI_KERNELS_F32_ALL_H

#include "kernels/f32/asin.h"
#include "kernels/f32/atan.h"
#include "kernels/f32/cbrt.h"
#include "kernels/f32/erf.h"
#include "kernels/f32/exp.h"
#include "kernels/f32/gated.h"
#include "kernels/f32/hyperbolic.h"
#include "kernels/f32/hypot.h"
#include "kernels/f32/log.h"
#include "kernels/f32/minimum.h"
#include "kernels/f32/mish.h"
#include "kernels/f32/pow.h"
#include "kernels/f32/sigmoid.h"
#include "kernels/f32/sin.h"
#include "kernels/f32/softplus.h"
#include "kernels/f32/special.h"
#include "kernels/f32/sqrt.h"
#include "kernels/f32/tanh.h"

#endif
