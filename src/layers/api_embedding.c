/* Bags of embeddings. */
#include "src/layers/tensor.h"

enum { AHEAD = 8, FETCHED_BYTES = 4 * SBI_CACHE_LINE };

static void sum_bags(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const sb_embedding_bag_args *a = context;
    const sbi_arithmetic w = sbi_arithmetic_for(worker->variant, a->table.type);
    const sbi_view table =
        sbi_view_of(a->table.data, a->table.type, a->table.strides[0], a->table.strides[1]);
    size_t n = a->table.shape[1], fetched = sbi_least(n * (size_t)table.size, FETCHED_BYTES);
    char *total = worker->scratch, *buffer = total + n * w.size;
    for (size_t bag = first; bag < first + count; bag++) {
        int64_t size = 0;
        memset(total, 0, n * w.size);
        for (size_t i = (size_t)a->offsets[bag]; i < (size_t)a->offsets[bag + 1]; i++) {
            for (size_t at = 0; i + AHEAD < a->count && at < fetched; at += SBI_CACHE_LINE)
                __builtin_prefetch(
                    sbi_at(table, (size_t)a->indices[i + AHEAD], at / (size_t)table.size));
            if (a->pads && a->indices[i] == a->padding)
                continue;
            const void *row = sbi_dense_row(w.variant, n, sbi_from(table, (size_t)a->indices[i], 0),
                                            w.type, buffer);
            double weight = a->weights.rank > 0 ? sbi_get(&w, &a->weights, i, 1) : 1;
            sbi_evaluate(&w, sbi_step_of(SBI_PLUS_MULTIPLE, weight), n, total, total, row, NULL);
            size++;
        }
        if (a->mean && size > 1)
            sbi_evaluate(&w, sbi_step_of(SBI_OVER, (double)size), n, total, total, NULL, NULL);
        sb_tensor y = sbi_part_of(a->y, 0, bag, 1);
        sbi_write(&w, &y, total);
        if (a->sizes != NULL)
            a->sizes[bag] = size;
    }
}

static sb_status check_indices(const char *function, const sb_embedding_bag_args *a, size_t bags)
{
    const sbi_array arrays[] = {
        {"indices", SBI_INPUT, sbi_integers_at(a->indices, 8, 0, 1), {1, 1, 1, a->count}},
        {"offsets", SBI_INPUT, sbi_integers_at(a->offsets, 8, 0, 1), {1, 1, 1, bags + 1}},
        sbi_optional("sizes", SBI_OUTPUT, a->sizes, 8, bags)};
    if (sbi_check_arrays(function, SBI_COUNT(arrays), arrays) != SB_OK)
        return SB_ERROR_ARGUMENT;
    for (size_t i = 0; i <= bags; i++)
        if ((size_t)a->offsets[i] > a->count || (i > 0 && a->offsets[i] < a->offsets[i - 1]))
            return sbi_fail(SB_ERROR_ARGUMENT,
                            "%s: offset %zu is below the one before it, or beyond the indices",
                            function, i);
    for (size_t i = (size_t)a->offsets[0]; i < (size_t)a->offsets[bags]; i++)
        if ((size_t)a->indices[i] >= a->table.shape[0] && !(a->pads && a->indices[i] == a->padding))
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: index %zu is %lld, and the table has %zu rows",
                            function, i, (long long)a->indices[i], a->table.shape[0]);
    return SB_OK;
}

static sb_status run(sbi_call *call, void *arguments)
{
    SBI_READ_ARGUMENTS(sb_embedding_bag_args, sizes);
    size_t bags = a->y.shape[0], n = a->table.shape[1], bytes = 0;
    const sb_tensor table = sb_tensor_of(NULL, SB_F32, 2, a->table.shape),
                    each = sbi_vector_of(NULL, SB_F32, a->count);
    const sb_tensor y = sb_tensor_of(NULL, SB_F32, 2, (size_t[]){bags, n});
    const sbi_operand operands[] = {{"table", SBI_INPUT, false, &a->table, &table},
                                    {"weights", SBI_INPUT, true, &a->weights, &each},
                                    {"y", SBI_OUTPUT, false, &a->y, &y}};
    if (sbi_check_tensors(call->function, SBI_COUNT(operands), operands) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (bags == 0)
        return SB_OK;
    if (sbi_check_count(call->function, bags) != SB_OK ||
        check_indices(call->function, a, bags) != SB_OK)
        return SB_ERROR_ARGUMENT;
    (void)sbi_add_part(&bytes, 2 * n, sb_type_size(sbi_working_type(a->table.type)));
    return sbi_share_lines(call, bags, 1, sbi_times(a->count + bags, n), bytes, sum_bags,
                           (void *)a);
}

sb_status sb_embedding_bag(const sb_embedding_bag_args *args)
{
    return sbi_run(__func__, run, (void *)args);
}
