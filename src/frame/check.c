/* Finding overlaps where the strides are in no plain order. */
#include "src/frame/check.h"

typedef struct {
    ptrdiff_t stride; /* its magnitude */
    ptrdiff_t steps;
    ptrdiff_t reach; /* of all the axes before it */
} axis;

/* The axes of more than one element, by rising stride. Returns their count. */
static size_t sort_axes(const sbi_array *x, axis *axes)
{
    size_t count = 0;
    for (size_t k = 0; k < SBI_AXES; k++) {
        if (x->shape[k] == 1)
            continue;
        axis next = {(ptrdiff_t)sbi_magnitude(sbi_stride_of(x, k)), (ptrdiff_t)x->shape[k] - 1, 0};
        size_t place = count++;
        for (; place > 0 && axes[place - 1].stride > next.stride; place--)
            axes[place] = axes[place - 1];
        axes[place] = next;
    }
    for (size_t k = 1; k < count; k++)
        axes[k].reach = axes[k - 1].reach + axes[k - 1].steps * axes[k - 1].stride;
    return count;
}

/* Whether steps along the first `count` axes, either way, can lead back to the start from this far
 * off it. The last axis tries only steps that leave a distance within the others' reach. */
static bool can_return(const axis *axes, size_t count, ptrdiff_t distance, bool moved)
{
    if (count == 0)
        return moved && distance == 0;
    axis a = axes[count - 1];
    if (!moved && a.stride > a.reach)
        return can_return(axes, count - 1, 0, false);
    ptrdiff_t first = moved ? (distance - a.reach) / a.stride : 0;
    ptrdiff_t last = (distance + a.reach) / a.stride;
    for (ptrdiff_t i = first < -a.steps ? -a.steps : first; i <= last && i <= a.steps; i++)
        if (can_return(axes, count - 1, distance - i * a.stride, moved || i != 0))
            return true;
    return false;
}

bool sbi_overlaps_itself(sbi_array x)
{
    axis axes[SBI_AXES];
    size_t count = sort_axes(&x, axes);
    return count > 0 && (axes[0].stride == 0 || can_return(axes, count, 0, false));
}

static bool has_gaps(const sbi_array *x)
{
    axis axes[SBI_AXES];
    for (size_t k = sort_axes(x, axes); k-- > 0;)
        if (axes[k].stride > axes[k].reach + 1)
            return true;
    return false;
}

bool sbi_surely_overlap(sbi_array x, sbi_array y)
{
    return x.view.data == y.view.data || (!has_gaps(&x) && !has_gaps(&y));
}
