/* Long lines. MPI reduces saved accumulators, with an operation that merges two. Merging is exact,
 * so its order and its tree do not matter. */
#include <stdlib.h>

#include "mpi/plan.h"
#include "samebits/accumulator.h"

enum { FORM = SB_ACCUMULATOR_MAX_SAVED, LINES_AT_ONCE = 256 };

static sb_accumulator_kind kind_for(sb_reduction operation)
{
    if (operation == SB_SUM || operation == SB_MEAN)
        return SB_ACCUMULATE_SUM;
    return operation == SB_DOT ? SB_ACCUMULATE_DOT : SB_ACCUMULATE_MOMENTS;
}

static bool load(sb_accumulator *sum, const char *form)
{
    size_t length = 0;
    return sb_accumulator_load(sum, FORM, form, &length) == SB_OK;
}

/* After a failure it leaves a form that does not load, which so spreads to every rank. */
static void save(bool sound, const sb_accumulator *sum, char *form)
{
    size_t length = 0;
    memset(form, 0, FORM);
    if (sound)
        (void)sb_accumulator_save(sum, FORM, form, &length);
}

static void merge_forms(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    sb_accumulator *a = NULL, *b = NULL;
    bool made = sb_accumulator_new(SB_ACCUMULATE_SUM, &a) == SB_OK &&
                sb_accumulator_new(SB_ACCUMULATE_SUM, &b) == SB_OK;
    for (size_t at = 0; at < (size_t)*count * FORM; at += FORM)
        save(made && load(a, (char *)from + at) && load(b, (char *)into + at) &&
                 sb_accumulator_merge(a, b) == SB_OK,
             a, (char *)into + at);
    sb_accumulator_free(a);
    sb_accumulator_free(b);
}

static bool add_line(const sb_reduce_args *a, size_t line, sb_accumulator *sum)
{
    const char *x = sbi_mpi_at(a, a->x, a->type, a->x_strides, line, 0);
    const char *y = sbi_mpi_at(a, a->y, a->type, a->y_strides, line, 0);
    sb_accumulator_reset(sum);
    if (a->operation != SB_DOT)
        return sb_accumulator_add(sum, a->type, a->n, x, a->x_strides[1]) == SB_OK;
    return sb_accumulator_add_products(sum, a->type, a->n, x, a->x_strides[1], y,
                                       a->y_strides[1]) == SB_OK;
}

static sb_status reduce_lines(const sbi_mpi_call *call, MPI_Datatype type, MPI_Op merge,
                              sb_accumulator *sum, char *forms)
{
    const sb_reduce_args *a = &call->args;
    for (size_t first = 0; first < call->lines; first += LINES_AT_ONCE) {
        size_t count = sbi_least(LINES_AT_ONCE, call->lines - first);
        for (size_t j = 0; j < count; j++)
            save(add_line(a, first + j, sum), sum, forms + j * FORM);
        int code = MPI_Allreduce(MPI_IN_PLACE, forms, (int)count, type, merge, call->comm);
        if (code != MPI_SUCCESS)
            return sbi_mpi_status(code);
        bool sound = true;
        for (size_t j = 0; j < count && sound; j++) {
            char *y = sbi_mpi_at(a, a->result, a->result_type, a->result_strides, first + j, 0);
            sound =
                load(sum, forms + j * FORM) &&
                sb_accumulator_result(sum, a->operation, a->correction, a->result_type, y) == SB_OK;
        }
        /* Each rank may have merged for itself, so one may have failed alone. */
        sb_status status = sbi_mpi_all_allocated(call, sound);
        if (status != SB_OK)
            return status;
    }
    return SB_OK;
}

sb_status sbi_mpi_by_accumulators(const sbi_mpi_call *call)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op merge = MPI_OP_NULL;
    sb_accumulator *sum = NULL;
    char *forms = malloc(sbi_least(LINES_AT_ONCE, call->lines) * FORM);
    bool made = forms != NULL &&
                sb_accumulator_new(kind_for(call->args.operation), &sum) == SB_OK &&
                MPI_Type_contiguous(FORM, MPI_BYTE, &type) == MPI_SUCCESS &&
                MPI_Type_commit(&type) == MPI_SUCCESS &&
                MPI_Op_create(merge_forms, 1, &merge) == MPI_SUCCESS;
    sb_status status = sbi_mpi_all_allocated(call, made);
    if (made && status == SB_OK)
        status = reduce_lines(call, type, merge, sum, forms);
    if (merge != MPI_OP_NULL)
        (void)MPI_Op_free(&merge);
    if (type != MPI_DATATYPE_NULL)
        (void)MPI_Type_free(&type);
    sb_accumulator_free(sum);
    free(forms);
    return status;
}
