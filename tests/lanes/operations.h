/* The lane vocabulary of one variant and depth, as functions that plain C can call. */
#ifndef TESTS_LANE_OPERATIONS_H
#define TESTS_LANE_OPERATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A multiple of every lane count, those of SVE at 384 bits too. */
enum { LANE_CASES = 192 * 64, LANE_TABLE_SIZE = 256 };

/* Three operands of each type. u16 has every pattern over the rounds. */
typedef struct lane_operands {
    float f32[3][LANE_CASES];
    double f64[3][LANE_CASES];
    uint32_t u32[3][LANE_CASES];
    uint64_t u64[3][LANE_CASES];
    uint16_t u16[LANE_CASES];
} lane_operands;

typedef union lane_results {
    float f32[LANE_CASES];
    double f64[LANE_CASES];
    uint32_t u32[LANE_CASES];
    uint64_t u64[LANE_CASES];
    uint16_t u16[LANE_CASES];
} lane_results;

/* An expression in which each lane depends on that lane alone. */
typedef struct lane_operation {
    const char *expression;
    const char *result_type; /* a member of lane_results */
    void (*run)(const lane_operands *in, lane_results *out);
} lane_operation;

/* Operations that depend on the lane count. Types are in the order f32, u32, f64, u64. */
typedef struct lane_suite {
    const lane_operation *operations;
    size_t operation_count;
    size_t (*lanes)(void);
    void (*load_first[4])(const void *from, size_t n, void *vector); /* fills with 7 */
    void (*store_first[4])(void *to, size_t n, const void *vector);
    void (*lane_index)(uint32_t *vector);
    void (*first_lanes)(size_t n, uint32_t *vector);
    /* any and all of "the lane is 1": in 32 bits, in 64, and through low_words_unordered. */
    void (*any_and_all)(const uint32_t *vector, bool answers[6]);
} lane_suite;

#endif
