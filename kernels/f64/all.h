/* Every correctly rounded f64 kernel. */
#ifndef SBI_KERNELS_F64_ALL_H
#define SBI_KERNELS_F64_ALL_H

#include "kernels/f64/asin.h"
#include "kernels/f64/atan.h"
#include "kernels/f64/cbrt.h"
#include "kernels/f64/digamma.h"
#include "kernels/f64/erf.h"
#include "kernels/f64/erfinv.h"
#include "kernels/f64/exp.h"
#include "kernels/f64/exp2.h"
#include "kernels/f64/expm1.h"
#include "kernels/f64/gamma.h"
#include "kernels/f64/gated.h"
#include "kernels/f64/hyperbolic.h"
#include "kernels/f64/hypot.h"
#include "kernels/f64/inverse_hyperbolic.h"
#include "kernels/f64/log.h"
#include "kernels/f64/log1p.h"
#include "kernels/f64/minimum.h"
#include "kernels/f64/pow.h"
#include "kernels/f64/roots.h"
#include "kernels/f64/sigmoid.h"
#include "kernels/f64/sin.h"
#include "kernels/f64/softplus.h"
#include "kernels/f64/tanh.h"

#endif
