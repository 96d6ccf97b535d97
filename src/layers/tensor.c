#include "src/layers/tensor.h"

#include "src/base/target.h"
#include "src/reduce/internal.h"

SBI_VARIANT_TABLE(const sbi_layer_loops, sbi_layers_f32);
SBI_VARIANT_TABLE(const sbi_layer_loops, sbi_layers_f64);

sbi_arithmetic sbi_arithmetic_for(size_t variant, sb_type type)
{
    const sbi_layer_loops *loops = (type == SB_F64 ? sbi_layers_f64 : sbi_layers_f32)[variant];
    type = sbi_working_type(type);
    return (sbi_arithmetic){variant, type, (size_t)sbi_element_size(type), loops->lanes(), loops};
}

static void drop_axis(sb_tensor *x, int axis)
{
    for (x->rank--; axis < x->rank; axis++) {
        x->shape[axis] = x->shape[axis + 1];
        x->strides[axis] = x->strides[axis + 1];
    }
}

static bool joins(const sb_tensor *x, int outer, int inner)
{
    return (size_t)x->strides[outer] == (size_t)x->strides[inner] * x->shape[inner];
}

/* Takes out of both tensors an axis of length 1, or one that joins another in both. */
static bool simplify(sb_tensor *x, sb_tensor *y)
{
    for (int outer = 0; outer < x->rank; outer++) {
        for (int inner = 0; inner < x->rank; inner++) {
            bool single = x->shape[outer] == 1;
            if (inner != outer && (single || (joins(x, outer, inner) && joins(y, outer, inner)))) {
                x->shape[inner] = y->shape[inner] = sbi_times(x->shape[inner], x->shape[outer]);
                drop_axis(x, outer);
                drop_axis(y, outer);
                return true;
            }
        }
    }
    return false;
}

sb_tensor sbi_simplest(sb_tensor x)
{
    for (sb_tensor twin = x; simplify(&x, &twin);)
        ;
    return x;
}

static sb_status check_shape(const char *function, const sbi_operand *operand)
{
    const sb_tensor *x = operand->tensor, *like = operand->like;
    if (x->rank < 1 || x->rank > SB_MAX_RANK)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the rank of %s is %d", function, operand->name,
                        x->rank);
    if (like != NULL && x->rank != like->rank)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the rank of %s is %d, not %d", function,
                        operand->name, x->rank, like->rank);
    for (int axis = 0; like != NULL && axis < x->rank; axis++)
        if (x->shape[axis] != like->shape[axis])
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: axis %d of %s has length %zu, not %zu",
                            function, axis, operand->name, x->shape[axis], like->shape[axis]);
    return sbi_check_type(function, "type", x->type);
}

sb_status sbi_check_tensors(const char *function, size_t count, const sbi_operand *operands)
{
    sbi_array arrays[SBI_MAX_ARRAYS];
    size_t present = 0;
    for (const sbi_operand *operand = operands; operand < operands + count; operand++) {
        sb_tensor x = *operand->tensor, twin = x;
        if (x.rank == 0 && operand->optional)
            continue;
        if (check_shape(function, operand) != SB_OK)
            return SB_ERROR_ARGUMENT;
        if (x.rank > SBI_AXES && !simplify(&x, &twin))
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: no two of the five axes of %s join", function,
                            operand->name);
        for (int axis = x.rank; axis < SBI_AXES; axis++)
            x.shape[axis] = 1;
        sbi_view matrix = sbi_view_of(x.data, x.type, x.strides[2], x.strides[3]);
        arrays[present++] = (sbi_array){operand->name,
                                        operand->role,
                                        sbi_stacked(matrix, x.strides[0], x.strides[1]),
                                        {x.shape[0], x.shape[1], x.shape[2], x.shape[3]}};
    }
    return sbi_check_arrays(function, present, arrays);
}

static int finest_axis(const sb_tensor *x, int end)
{
    int finest = 0;
    for (int axis = 1; axis < end; axis++)
        finest =
            sbi_magnitude(x->strides[axis]) < sbi_magnitude(x->strides[finest]) ? axis : finest;
    return finest;
}

static void move_matrix(const sbi_arithmetic *w, size_t rows, size_t n, sbi_view to, sbi_view from)
{
    bool plain = sbi_is_dense(to, w->type) && from.type == w->type;
    if (plain && from.column == 1)
        w->loops->copy(rows, n, to.data, to.row, from.data, from.row);
    else if (plain && from.row == 1 && rows >= 4 && n >= w->lanes && to.row > 0)
        w->loops->transpose(rows, n, to.data, to.row, from.data, from.column);
    else if (from.column != 1 && rows > n) /* neither way is contiguous, so take the longer */
        sbi_stage(w->variant, n, rows, sbi_transposed(to), sbi_transposed(from));
    else
        sbi_stage(w->variant, rows, n, to, from);
}

/* The last two axes are those along which `to` and `from` are finest. */
void sbi_move(const sbi_arithmetic *w, const sb_tensor *to, const sb_tensor *from)
{
    sb_tensor y = *to, x = *from;
    if (sbi_count_of(&y) == 0)
        return;
    while (simplify(&y, &x))
        ;
    for (int end = y.rank; end > 1 && end > y.rank - 2; end--) {
        int axis = finest_axis(end == y.rank ? &y : &x, end);
        y = sbi_swapped(y, axis, end - 1);
        x = sbi_swapped(x, axis, end - 1);
    }
    int column = y.rank - 1, row = column > 0 ? column - 1 : 0;
    size_t rows = column > 0 ? y.shape[row] : 1, n = y.shape[column];
    size_t at[SB_MAX_RANK] = {0};
    for (int axis = 0; axis >= 0;) {
        sb_tensor y_at = y, x_at = x;
        for (axis = 0; axis < row; axis++) {
            y_at.data = sbi_element_of(&y_at, axis, at[axis]);
            x_at.data = sbi_element_of(&x_at, axis, at[axis]);
        }
        move_matrix(w, rows, n, sbi_view_of(y_at.data, y.type, y.strides[row], y.strides[column]),
                    sbi_view_of(x_at.data, x.type, x.strides[row], x.strides[column]));
        for (axis = row - 1; axis >= 0 && ++at[axis] == y.shape[axis]; axis--)
            at[axis] = 0;
    }
}

bool sbi_is_plain(const sbi_arithmetic *w, const sb_tensor *x)
{
    bool plain = x->type == w->type;
    size_t stride = 1;
    for (int axis = x->rank - 1; axis >= 0; stride *= x->shape[axis--])
        plain &= x->shape[axis] == 1 || (size_t)x->strides[axis] == stride;
    return plain;
}

void *sbi_read(const sbi_arithmetic *w, const sb_tensor *x, void *buffer)
{
    if (sbi_is_plain(w, x))
        return x->data;
    sb_tensor dense = sb_tensor_of(buffer, w->type, x->rank, x->shape);
    sbi_move(w, &dense, x);
    return buffer;
}

void sbi_write(const sbi_arithmetic *w, const sb_tensor *y, const void *from)
{
    sb_tensor dense = sb_tensor_of(from, w->type, y->rank, y->shape);
    if (from != y->data)
        sbi_move(w, y, &dense);
}

double sbi_get(const sbi_arithmetic *w, const sb_tensor *x, size_t i, double otherwise)
{
    if (x->rank == 0)
        return otherwise;
    float narrow = 0;
    if (x->type == SB_F32)
        return *(float *)memcpy(&narrow, sbi_element_of(x, 0, i), sizeof narrow);
    sbi_stage(w->variant, 1, 1, sbi_view_of(&otherwise, SB_F64, 0, 1),
              sbi_view_of(sbi_element_of(x, 0, i), x->type, 0, 1));
    return otherwise;
}

void sbi_set(const sbi_arithmetic *w, const sb_tensor *x, size_t i, double value)
{
    value = isnan(value) ? NAN : value;
    float narrow = (float)value;
    if (x->rank > 0)
        sbi_stage(w->variant, 1, 1, sbi_view_of(sbi_element_of(x, 0, i), x->type, 0, 1),
                  x->type == SB_F64 ? sbi_view_of(&value, SB_F64, 0, 1)
                                    : sbi_view_of(&narrow, SB_F32, 0, 1));
}

double sbi_total(const sbi_arithmetic *w, sb_reduction operation, sb_type result, size_t n,
                 const void *x, const void *y)
{
    if (n == 0)
        return operation == SB_MEAN || operation == SB_VARIANCE ? NAN : 0;
    sbi_goal goal = sbi_goal_of(operation, (int)result, n, 0);
    return sbi_reduce_row(w->variant, &goal, w->type, x, y);
}

bool sbi_prepare_lines(sbi_call *call, sbi_small_scratch *small, size_t elements, size_t bytes)
{
    enum { GRAIN = 1 << 15 };
    sbi_choose_threads(call, elements, GRAIN);
    return sbi_reserve(call, small, call->threads, bytes, 0) != NULL;
}

sb_status sbi_share_lines(sbi_call *call, size_t n, size_t unit, size_t elements, size_t bytes,
                          sbi_task *task, void *context)
{
    sbi_small_scratch small;
    if (!sbi_prepare_lines(call, &small, elements, bytes))
        return SB_ERROR_MEMORY;
    sbi_share(call, n, sbi_piece_size(call, elements, n, unit), task, context);
    return SB_OK;
}

sbi_channel_lines sbi_lines_of_channels(const sbi_arithmetic *w, const sb_tensor *x)
{
    enum { SHORT = 256 };
    size_t channels = sbi_most(x->shape[1], 1), length = sbi_count_of(x) / channels;
    size_t line = SBI_CACHE_LINE / w->size, vector = sbi_most(w->lanes, line);
    size_t width = x->strides[1] == 1 || length <= SHORT ? sbi_least(vector, channels) : 1;
    return (sbi_channel_lines){width, length, (sbi_pieces(length, line) | 1) * line};
}

void sbi_move_channels(const sbi_arithmetic *w, sbi_channel_lines lines, bool inward,
                       const sb_tensor *x, size_t first, size_t count, void *scratch)
{
    sb_tensor part = sbi_swapped(sbi_part_of(*x, 1, first, count), 0, 1);
    sb_tensor dense = sb_tensor_of(scratch, w->type, part.rank, part.shape);
    dense.strides[0] = (ptrdiff_t)lines.pitch;
    sbi_move(w, inward ? &dense : &part, inward ? &part : &dense);
}
