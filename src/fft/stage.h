/* For lane units: copying between the caller's lines and the scratch. Each function goes inwards or
 * outwards, by a constant. */
#ifndef SBI_FFT_STAGE_H
#define SBI_FFT_STAGE_H

#include "src/base/lanes/columns.h"
#include "src/base/lanes/interleaved.h"
#include "src/fft/work.h"

SBI_INLINE bool is_contiguous(const sbi_fft_lines *x)
{
    return x->view.row == (ptrdiff_t)x->parts && (x->parts == 1 || x->view.column == 1);
}

SBI_INLINE void move_run(bool inwards, size_t n, real *theirs, ptrdiff_t stride, real *ours)
{
    for (size_t i = 0; i < n; i++) {
        if (inwards)
            ours[i] = theirs[(ptrdiff_t)i * stride];
        else
            theirs[(ptrdiff_t)i * stride] = ours[i];
    }
}

SBI_INLINE void move_pairs(bool inwards, real *theirs, parts ours)
{
    if (inwards)
        split_pairs(theirs, ours.re, ours.im);
    else
        join_pairs(ours.re, ours.im, theirs);
}

SBI_INLINE void move_line(bool inwards, const sbi_fft_lines *x, real *line, parts z)
{
    const size_t n = x->n;
    if (!is_contiguous(x)) {
        move_run(inwards, n, line, x->view.row, z.re);
        if (x->parts == 2)
            move_run(inwards, n, line + x->view.column, x->view.row, z.im);
    } else if (x->parts == 2) {
        for (size_t i = 0; i < n; i = next_block(i, LANES, n))
            move_pairs(inwards, line + 2 * i, parts_from(z, i));
    } else {
        memcpy(inwards ? z.re : line, inwards ? line : z.re, n * sizeof(real));
    }
}

/* z.im must follow z.re, unless there is one part. */
SBI_INLINE void move_batch(bool inwards, const sbi_fft_lines *x, real *lines, parts z)
{
    const sbi_view v = x->view;
    const size_t n = x->n, count = x->parts, reals = n * count, pitch = 2 * LANES / count;
    const size_t block = inwards ? 4 : LANES;
    if (LANES > 1 && is_contiguous(x) && reals >= block && (inwards || v.plane > 0)) {
        for (size_t j = 0; j < reals; j = next_block(j, block, reals)) {
            if (inwards)
                copy_columns(block, lines + j, v.plane, z.re + j * pitch, pitch);
            else
                copy_columns(block, z.re + j * pitch, (ptrdiff_t)pitch, lines + j, (size_t)v.plane);
        }
        return;
    }
    for (size_t i = 0; i < n; i++) {
        real *number = lines + (ptrdiff_t)i * v.row;
        parts ours = parts_from(z, i * 2 * LANES);
        if (count == 2 && v.plane == 2 && v.column == 1) {
            move_pairs(inwards, number, ours);
            continue;
        }
        for (size_t j = 0; j < count; j++) {
            real *part = j == 0 ? ours.re : ours.im, *theirs = number + (ptrdiff_t)j * v.column;
            if (v.plane == 1)
                store(inwards ? part : theirs, load(inwards ? theirs : part));
            else
                move_run(inwards, LANES, theirs, v.plane, part);
        }
    }
}

SBI_INLINE void move(bool inwards, const work *w, const sbi_fft_lines *x, size_t first)
{
    real *lines = (real *)sbi_matrix_of(x->view, 0, first).data;
    if (w->along_line)
        move_line(inwards, x, lines, w->now);
    else
        move_batch(inwards, x, lines, w->now);
}

#endif
