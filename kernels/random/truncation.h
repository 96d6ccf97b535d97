/* The parameters of truncated.h. */
#ifndef SBI_KERNELS_RANDOM_TRUNCATION_H
#define SBI_KERNELS_RANDOM_TRUNCATION_H

typedef enum { SBI_PROPOSE_NORMAL, SBI_PROPOSE_UNIFORM, SBI_PROPOSE_EXPONENTIAL } sbi_proposal;

/* A proposal v becomes fma(v, step, origin), held in [low, high].
 */
typedef struct {
    sbi_proposal proposal;
    double alpha, beta, width;
    double step, origin, low, high;
} sbi_truncation;

#endif
