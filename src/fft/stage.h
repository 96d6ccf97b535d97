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

/* A whole vector of contiguous lines. If there are two parts, z.im must follow z.re. */
SBI_INLINE void move_rows(bool inwards, const sbi_fft_lines *x, real *lines, parts z)
{
    const ptrdiff_t stride = x->view.plane;
    const size_t reals = x->n * x->parts, pitch = x->parts == 2 ? LANES : 2 * LANES;
    const size_t block = inwards ? 4 : LANES;
    for (size_t j = 0; j < reals; j = next_block(j, block, reals)) {
        if (inwards)
            copy_columns(block, lines + j, stride, z.re + j * pitch, pitch);
        else
            copy_columns(block, z.re + j * pitch, (ptrdiff_t)pitch, lines + j, (size_t)stride);
    }
}

/* One part of one number of each line. Spare lanes get zeros, which are never slow. */
SBI_INLINE void move_lanes(bool inwards, size_t count, real *theirs, ptrdiff_t stride, real *ours)
{
    if (count == LANES && stride == 1) {
        store(inwards ? ours : theirs, load(inwards ? theirs : ours));
    } else if (count == LANES) {
        move_run(inwards, LANES, theirs, stride, ours);
    } else {
        if (inwards)
            store(ours, splat((real)0));
        move_run(inwards, count, theirs, stride, ours);
    }
}

SBI_INLINE void move_batch(bool inwards, const sbi_fft_lines *x, real *lines, size_t count, parts z)
{
    const sbi_view v = x->view;
    const size_t n = x->n;
    const bool has_im = x->parts == 2, whole = LANES > 1 && count == LANES;
    if (whole && is_contiguous(x) && n * x->parts >= LANES && (inwards || v.plane > 0)) {
        move_rows(inwards, x, lines, z);
        return;
    }
    for (size_t i = 0; i < n; i++) {
        real *theirs = lines + (ptrdiff_t)i * v.row;
        parts ours = parts_from(z, i * 2 * LANES);
        if (whole && has_im && v.plane == 2 && v.column == 1) {
            move_pairs(inwards, theirs, ours);
        } else {
            move_lanes(inwards, count, theirs, v.plane, ours.re);
            if (has_im)
                move_lanes(inwards, count, theirs + v.column, v.plane, ours.im);
        }
    }
}

SBI_INLINE void move(bool inwards, const work *w, const sbi_fft_lines *x, size_t first,
                     size_t count)
{
    real *lines = (real *)sbi_matrix_of(x->view, 0, first).data;
    if (w->along_line)
        move_line(inwards, x, lines, w->now);
    else
        move_batch(inwards, x, lines, count, w->now);
}

#endif
