/* Every draft. pairs.h says what one is. */
#ifndef SBI_KERNELS_F32_DRAFTS_ALL_H
#define SBI_KERNELS_F32_DRAFTS_ALL_H

#include "kernels/f32_drafts/asin.h"
#include "kernels/f32_drafts/erf.h"
#include "kernels/f32_drafts/exp.h"
#include "kernels/f32_drafts/log.h"
#include "kernels/f32_drafts/roots.h"

#endif
