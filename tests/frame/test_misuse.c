/* Every family refuses the same misuse in the same words, and writes nothing. */
#include "support.h"

#include <string.h>

/* Each family reads some matrix at x, if it reads any, and writes 2 rows of n floats at y. */
typedef struct {
    sb_type type;
    size_t n;
    const float *x;
    float *y;
    ptrdiff_t y_row, y_column;
} use;

enum { ROWS = 2, N = 3, ROOM = 64 };
static const float OTHER[ROOM] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
static const sb_stream STREAM = {{1, 2, 3}};

static size_t all_of(use u)
{
    return u.n > SIZE_MAX / ROWS ? u.n : ROWS * u.n;
}

static sb_status apply(use u)
{
    return sb_apply(sb_find_kernel("exp_f32"), all_of(u), u.x, 1, u.y, 1);
}

static sb_status apply2(use u)
{
    return sb_apply2(sb_find_kernel("hypot_f32"), all_of(u), OTHER, 0, u.x, 1, u.y, 1);
}

static sb_status sums(use u)
{
    sb_reduce_args args = sb_reduce_args_for(SB_SUM, u.type);
    args.outer = ROWS;
    args.n = 2;
    args.inner = u.n;
    args.x = u.x;
    args.x_strides[0] = 2 * N;
    args.x_strides[1] = N;
    args.x_strides[2] = 1;
    args.result = u.y;
    args.result_strides[0] = u.y_row;
    args.result_strides[2] = u.y_column;
    return sb_reduce(&args);
}

static sb_status cumulative_sums(use u)
{
    sb_reduce_args args = sb_reduce_args_for(SB_CUMSUM, u.type);
    args.outer = ROWS;
    args.n = u.n;
    args.x = u.x;
    args.x_strides[0] = N;
    args.result = u.y;
    args.result_strides[0] = u.y_row;
    args.result_strides[1] = u.y_column;
    return sb_reduce(&args);
}

static sb_status softmax(use u)
{
    return sb_softmax(u.type, ROWS, u.n, u.x, N, 1, u.y, u.y_row, u.y_column);
}

static sb_status layer_norm(use u)
{
    const sb_norm_options options = {.struct_size = sizeof options};
    return sb_layer_norm(u.type, ROWS, u.n, u.x, N, 1, &options, u.y, u.y_row, u.y_column);
}

static sb_status gemm(use u)
{
    sb_gemm_args args = sb_gemm_args_for(u.type, ROWS, u.n, 2);
    args.a = OTHER;
    args.b = u.x;
    args.y = u.y;
    args.y_strides = (sb_matrix_strides){0, u.y_row, u.y_column};
    return sb_gemm(&args);
}

static sb_status attention(use u)
{
    const sb_attention_options o = {sizeof o, 1, 1, 1, ROWS, 2, 1, .value_size = u.n};
    return sb_attention(u.type, &o, 1, OTHER, NULL, OTHER, NULL, u.x, NULL, u.y,
                        &(sb_token_strides){0, 0, u.y_row});
}

static sb_status gru(use u)
{
    const sb_rnn_weights weights = {.weight_ih = OTHER, .weight_hh = OTHER};
    const sb_rnn network = {sizeof network, u.n, u.n, 1, false, &weights, SB_RESET_AFTER};
    const sb_rnn_pass pass = {sizeof pass, .steps = ROWS, .batch = 1, .x = u.x, .y = u.y};
    return sb_gru_f32(&network, &pass);
}

static sb_status attention_backward(use u)
{
    float dq[ROWS], dk[ROWS];
    const sb_attention_options o = {sizeof o, 1, 1, 1, ROWS, ROWS, 1, .value_size = u.n};
    const sb_attention_backward_args args = {
        sizeof args, OTHER, OTHER,
        OTHER,       u.x,   dq,
        dk,          u.y,   .dv_strides = &(sb_token_strides){0, 0, u.y_row}};
    return sb_attention_backward(u.type, &o, 1, &args);
}

static sb_status gru_step(use u)
{
    float kept[ROOM];
    const sb_rnn_step_args args = {sizeof args, u.type, ROWS, u.n, u.x, OTHER, u.y, NULL, kept};
    return sb_gru_step(&args);
}

static sb_status gru_step_backward(use u)
{
    float d[2][ROOM];
    const sb_rnn_step_backward_args args = {sizeof args, u.type, ROWS, u.n,  u.x,
                                            NULL,        u.y,    NULL, d[0], d[1]};
    return sb_gru_step_backward(&args);
}

static sb_status inverse_fft(use u)
{
    sb_fft_plan *plan = NULL;
    const sb_fft_args args = {sizeof args, ROWS, 1, u.x, 2, 1, u.y, u.y_row, u.y_column};
    sb_status status = sb_fft_plan_new(u.type, SB_FFT_REAL, u.n, &plan);
    if (status == SB_OK)
        status = sb_ifft(plan, &args);
    sb_fft_plan_free(plan);
    return status;
}

/* The rows of x, or of y, with these axes of length 1 between them and their elements. */
static sb_tensor tensor_of(use u, bool output, int rank)
{
    sb_tensor x = sb_tensor_of(output ? u.y : u.x, u.type, rank, (size_t[]){ROWS, 1, 1});
    x.shape[rank - 1] = u.n;
    x.strides[0] = output ? u.y_row : N;
    x.strides[rank - 1] = output ? u.y_column : 1;
    return x;
}

static sb_status convolve(use u)
{
    const sb_tensor weight = sb_tensor_of(OTHER, SB_F32, 3, (size_t[]){1, 1, 2});
    return sb_convolve(&(sb_convolution_args){sizeof(sb_convolution_args), tensor_of(u, false, 3),
                                              weight, .y = tensor_of(u, true, 3)});
}

static sb_status pool(use u)
{
    return sb_pool(&(sb_pool_args){sizeof(sb_pool_args), SB_POOL_MAX, tensor_of(u, false, 3),
                                   tensor_of(u, true, 3), .taps = {2}});
}

static sb_status batch_norm(use u)
{
    return sb_batch_norm(&(sb_batch_norm_args){
        sizeof(sb_batch_norm_args), true, .x = tensor_of(u, false, 2), .y = tensor_of(u, true, 2)});
}

static sb_status group_norm(use u)
{
    return sb_group_norm(&(sb_group_norm_args){
        sizeof(sb_group_norm_args), .x = tensor_of(u, false, 2), .y = tensor_of(u, true, 2)});
}

static sb_status softmax_backward(use u)
{
    const sb_tensor x = tensor_of(u, false, 2);
    return sb_softmax_backward(&(sb_softmax_backward_args){sizeof(sb_softmax_backward_args), false,
                                                           x, x, tensor_of(u, true, 2)});
}

static sb_status embedding_bag(use u)
{
    const int64_t places[] = {0, 1, 2};
    return sb_embedding_bag(&(sb_embedding_bag_args){sizeof(sb_embedding_bag_args),
                                                     tensor_of(u, false, 2), 2, places, places,
                                                     .y = tensor_of(u, true, 2)});
}

static sb_status sgd_step(use u)
{
    const size_t n = all_of(u);
    return sb_sgd_step(&(sb_sgd_args){sizeof(sb_sgd_args), sb_tensor_of(u.y, u.type, 1, &n),
                                      sb_tensor_of(u.x, u.type, 1, &n), .rate = 1});
}

static sb_status dropout(use u)
{
    return sb_dropout(u.type, all_of(u), STREAM, 0, 0.5, true, u.x, u.y, NULL);
}

static sb_status dropout_backward(use u)
{
    return sb_dropout_backward(u.type, all_of(u), STREAM, 0, 0.5, true, NULL, u.x, u.y);
}

static sb_status accumulate(use u)
{
    sb_accumulator *sum = NULL;
    cr_assert_eq(sb_accumulator_new(SB_ACCUMULATE_SUM, &sum), SB_OK);
    sb_status status = sb_accumulator_add(sum, u.type, u.n, u.x, 1);
    if (status == SB_OK)
        status = sb_accumulator_result(sum, SB_SUM, 0, SB_F32, u.y);
    sb_accumulator_free(sum);
    return status;
}

static sb_status uniform(use u)
{
    return sb_random_uniform(u.type, u.n, STREAM, 0, 0, 1, u.y);
}

static sb_status normal(use u)
{
    return sb_random_normal_f32(u.n, STREAM, 0, 0, 1, u.y);
}

static sb_status truncated(use u)
{
    return sb_random_truncated_normal(u.type, u.n, STREAM, 0, 0, 1, -1, 1, u.y);
}

static sb_status bits(use u)
{
    return sb_random_bits(u.n, STREAM, 0, (void *)u.y);
}

static sb_status bernoulli(use u)
{
    return sb_random_bernoulli(u.n, STREAM, 0, 0.5, (void *)u.y);
}

static sb_status integers(use u)
{
    return sb_random_integers(u.n, STREAM, 0, 0, 9, (void *)u.y);
}

static sb_status permutation(use u)
{
    return sb_random_permutation(u.n, STREAM, 0, (void *)u.y);
}

static sb_status shuffle(use u)
{
    return sb_random_shuffle(u.n, 1, STREAM, 0, u.y);
}

static sb_status dropout_mask(use u)
{
    return sb_dropout_mask(u.n, STREAM, 0, 0.5, (void *)u.y);
}

enum { TYPED = 1, READS = 2, IN_PLACE = 4, ROW_STRIDE = 8, STRIDES = ROW_STRIDE | 16 };

static const struct {
    sb_status (*call)(use);
    unsigned has;
} FAMILIES[] = {
    {apply, READS | IN_PLACE},
    {apply2, READS | IN_PLACE},
    {sums, TYPED | READS | STRIDES},
    {cumulative_sums, TYPED | READS | IN_PLACE | STRIDES},
    {softmax, TYPED | READS | IN_PLACE | STRIDES},
    {layer_norm, TYPED | READS | IN_PLACE | STRIDES},
    {gemm, TYPED | READS | STRIDES},
    {attention, TYPED | READS | ROW_STRIDE},
    {attention_backward, TYPED | READS | ROW_STRIDE},
    {gru, READS},
    {gru_step, TYPED | READS},
    {gru_step_backward, TYPED | READS},
    {inverse_fft, TYPED | READS | STRIDES},
    {convolve, TYPED | READS | STRIDES},
    {pool, TYPED | READS | STRIDES},
    {batch_norm, TYPED | READS | STRIDES},
    {group_norm, TYPED | READS | STRIDES},
    {softmax_backward, TYPED | READS | STRIDES},
    {embedding_bag, TYPED | READS | STRIDES},
    {sgd_step, TYPED | READS},
    {dropout, TYPED | READS | IN_PLACE},
    {dropout_backward, TYPED | READS | IN_PLACE},
    {accumulate, TYPED},
    {uniform, TYPED},
    {normal, 0},
    {truncated, TYPED},
    {bits, 0},
    {bernoulli, 0},
    {integers, 0},
    {permutation, 0},
    {shuffle, 0},
    {dropout_mask, 0},
};
enum { FAMILY_COUNT = sizeof FAMILIES / sizeof *FAMILIES };

static _Alignas(double) float memory[ROOM];

static use sound_use(void)
{
    memcpy(memory, OTHER, sizeof memory);
    return (use){SB_F32, N, memory, memory + ROOM / 2, N, 1};
}

/* Every family that has all of `needs` takes the sound use, and refuses this one. */
static void assert_all_refuse(unsigned needs, use bad, const char *words)
{
    for (size_t f = 0; f < FAMILY_COUNT; f++) {
        if ((FAMILIES[f].has & needs) != needs)
            continue;
        cr_assert_eq(FAMILIES[f].call(sound_use()), SB_OK, "%s", sb_last_error());
        sound_use();
        assert_refused(FAMILIES[f].call(bad), words);
        assert_same_bits(SB_F32, ROOM, memory, OTHER, "after \"%s\"", sb_last_error());
    }
}

Test(misuse, an_impossible_count_is_refused)
{
    const size_t counts[] = {SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 4 + 2, (size_t)1 << 56};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        use u = sound_use();
        u.n = counts[i];
        assert_all_refuse(0, u, "overflows");
    }
}

Test(misuse, an_impossible_count_is_recorded_by_calls_without_a_status)
{
    use u = sound_use();
    sb_exp_f32(SIZE_MAX, u.x, u.y);
    assert_refused(SB_ERROR_ARGUMENT, "exp_f32: the size of its arrays overflows");
    sb_cumsum_f32(SIZE_MAX, u.x, u.y);
    assert_refused(SB_ERROR_ARGUMENT, "sb_cumsum_f32: the size of its arrays overflows");
    assert_bits(SB_F32, f32_bits(sb_sum_f32(SIZE_MAX, u.x)), 0x7fc00000, "the sum");
    assert_refused(SB_ERROR_ARGUMENT, "sb_sum_f32: the size of its arrays overflows");
    assert_same_bits(SB_F32, ROOM, memory, OTHER, "after refusals");
}

Test(misuse, an_unknown_type_is_refused)
{
    use u = sound_use();
    u.type = (sb_type)9;
    assert_all_refuse(TYPED, u, "the type 9 is not an sb_type");
}

Test(misuse, a_null_array_is_refused)
{
    use u = sound_use();
    u.x = NULL;
    assert_all_refuse(READS, u, " is null");
    u = sound_use();
    u.y = NULL;
    assert_all_refuse(ROW_STRIDE, u, " is null");
}

Test(misuse, an_output_that_overlaps_itself_is_refused)
{
    use u = sound_use();
    for (u.y_row = 1 - N; u.y_row < N; u.y_row++)
        assert_all_refuse(ROW_STRIDE, u, "make its elements overlap");
    u.y_row = 4; /* leaves gaps, and still meets the other row */
    for (u.y_column = -2; u.y_column <= 4; u.y_column += 2)
        assert_all_refuse(STRIDES, u, "make its elements overlap");
}

Test(misuse, an_output_that_overlaps_part_of_an_input_is_refused)
{
    use u = sound_use();
    u.y = memory + 2;
    assert_all_refuse(READS, u, " overlaps ");
    u.x = memory + 3;
    assert_all_refuse(READS, u, " overlaps ");
}

Test(misuse, an_output_may_be_its_input_only_where_the_header_says_so)
{
    for (size_t f = 0; f < FAMILY_COUNT; f++) {
        if (!(FAMILIES[f].has & READS))
            continue;
        use u = sound_use();
        cr_assert_eq(FAMILIES[f].call(u), SB_OK);
        const float *expected = u.y;
        u.y = memory;
        if (FAMILIES[f].has & IN_PLACE) {
            cr_assert_eq(FAMILIES[f].call(u), SB_OK, "%s", sb_last_error());
            assert_same_bits(SB_F32, ROWS * N, u.y, expected, "family %zu in place", f);
        } else {
            assert_refused(FAMILIES[f].call(u), " overlaps ");
        }
    }
}

Test(misuse, rows_that_interleave_without_meeting_are_taken)
{
    for (size_t f = 0; f < FAMILY_COUNT; f++) {
        if ((FAMILIES[f].has & STRIDES) != STRIDES)
            continue;
        use u = sound_use();
        cr_assert_eq(FAMILIES[f].call(u), SB_OK);
        use woven = {u.type, u.n, u.x, u.y + ROWS * N, 3, 2};
        cr_assert_eq(FAMILIES[f].call(woven), SB_OK, "%s", sb_last_error());
        for (size_t i = 0; i < ROWS * N; i++)
            assert_bits(SB_F32, f32_bits(woven.y[i / N * 3 + i % N * 2]), f32_bits(u.y[i]),
                        "family %zu, element %zu", f, i);
    }
}

Test(misuse, two_outputs_that_overlap_are_refused)
{
    use u = sound_use();
    const sb_norm_options options = {sizeof options, .mean = u.y + N, .rstd = u.y + N + 1};
    assert_refused(sb_layer_norm(SB_F32, ROWS, N, u.x, N, 1, &options, u.y, N, 1),
                   "the output mean overlaps y");
    assert_refused(sb_layer_norm(SB_F32, ROWS, 1, u.x, 1, 1, &options, u.y, 1, 1),
                   "the output rstd overlaps mean");
    assert_refused(sb_dropout_f32(N, STREAM, 0, 0.5, true, u.x, u.y, (void *)(u.y + 1)),
                   "the output mask overlaps y");
    const sb_rnn_weights weights = {.weight_ih = OTHER, .weight_hh = OTHER};
    const sb_rnn network = {sizeof network, N, N, 1, false, &weights, SB_RESET_AFTER};
    const sb_rnn_pass pass = {sizeof pass, .steps = 1, .batch = 1, .x = u.x, .hn = u.y, .cn = u.y};
    assert_refused(sb_lstm_f32(&network, &pass), "the output cn overlaps hn");
    assert_same_bits(SB_F32, ROOM, memory, OTHER, "after refusals");
}
