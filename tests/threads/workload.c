#include "workload.h"

#include "tools/common/inputs.h"

results expected;
static float inputs[MAP_LENGTH];

static void run_maps_on(size_t first, size_t n, results *into)
{
    sb_exp_fast_f32(n, inputs + first, into->contiguous + first);
    (void)sb_apply(sb_find_kernel("f32_to_bf16"), n, inputs + MAP_LENGTH - 1 - first, -1,
                   into->strided + 2 * first, 2);
    memcpy(into->broadcast + first, inputs + first, n * sizeof(float));
    (void)sb_apply2(sb_find_kernel("hypot_f32"), n, into->broadcast + first, 1, &(float){3}, 0,
                    into->broadcast + first, 1);
}

static sb_status run_product_on(size_t first, size_t m, results *into)
{
    return sb_linear_f32(m, PRODUCT_N, PRODUCT_K, inputs + first * PRODUCT_K, PRODUCT_K, inputs + 1,
                         PRODUCT_K, inputs + 2, into->product + first * PRODUCT_N, PRODUCT_N);
}

void prepare_workload(void)
{
    enum { PIECE = 1000 };
    REQUIRE(sb_set_threads(1) == SB_OK);
    input_fill(&(rng){1}, SB_F32, INPUT_ORDINARY, MAP_LENGTH, inputs);
    for (size_t i = 0; i < MAP_LENGTH; i += PIECE)
        run_maps_on(i, MAP_LENGTH - i < PIECE ? MAP_LENGTH - i : PIECE, &expected);
    for (size_t i = 0; i < PRODUCT_M; i++)
        REQUIRE(run_product_on(i, 1, &expected) == SB_OK);
}

void run_maps(results *into)
{
    run_maps_on(0, MAP_LENGTH, into);
}

sb_status run_product(results *into)
{
    return run_product_on(0, PRODUCT_M, into);
}

void require_workload(void)
{
    results *got = calloc(1, sizeof *got);
    REQUIRE(got != NULL);
    run_maps(got);
    REQUIRE(run_product(got) == SB_OK);
    require_same_bits("exp_fast_f32", SB_F32, MAP_LENGTH, got->contiguous, expected.contiguous);
    require_same_bits("f32_to_bf16", SB_BF16, 2 * MAP_LENGTH, got->strided, expected.strided);
    require_same_bits("hypot_f32", SB_F32, MAP_LENGTH, got->broadcast, expected.broadcast);
    require_same_bits("linear_f32", SB_F32, PRODUCT_M * PRODUCT_N, got->product, expected.product);
    free(got);
}
