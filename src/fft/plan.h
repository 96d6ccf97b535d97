/* Checked calls of the Fourier transforms. */
#ifndef SBI_FFT_PLAN_H
#define SBI_FFT_PLAN_H

#include "src/fft/loops.h"
#include "src/frame/work.h"

/* tables.c. The result is one block for sbi_free(), or null with the failure recorded. */
SBI_EXTERN sb_fft_plan *sbi_new_fft_plan(const sbi_call *call, sb_type type, bool is_real,
                                         size_t n);

/* plan.c. There is at least one line. */
SBI_EXTERN sb_status sbi_run_fft(sbi_call *call, const sbi_fft_job *job, size_t batch);

#endif
