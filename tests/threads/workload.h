/* Calls that are large enough to be shared among threads, with their results on one. */
#ifndef TESTS_THREADS_WORKLOAD_H
#define TESTS_THREADS_WORKLOAD_H

#include "harness.h"

enum { MAP_LENGTH = 70001, PRODUCT_M = 40, PRODUCT_N = 260, PRODUCT_K = 120 };

typedef struct results {
    float contiguous[MAP_LENGTH];
    uint16_t strided[2 * MAP_LENGTH];
    float broadcast[MAP_LENGTH];
    float product[PRODUCT_M * PRODUCT_N];
} results;

/* Computes the expected results in pieces too small for threads. */
void prepare_workload(void);
extern results expected;

void run_maps(results *into);
sb_status run_product(results *into);

/* Runs both, and requires the expected bits. Any thread may call it. */
void require_workload(void);

#endif
