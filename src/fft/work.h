/* For lane units: the scratch in which a transform runs, from one buffer to the other and back.
 *
 * Across a batch, a vector holds one part of one number of each line, and the two parts alternate.
 * Along a line, a vector holds neighbouring numbers, and each part has an array of its own. */
#ifndef SBI_FFT_WORK_H
#define SBI_FFT_WORK_H

#include "kernels/fft/butterflies.h"
#include "src/fft/loops.h"

typedef struct {
    bool along_line;
    size_t pitch; /* from one number to the next */
    size_t width; /* how many numbers of a line a vector holds */
    parts now, next;
    real *spare;
} work;

SBI_INLINE work work_in(sbi_fft_scratch scratch, bool along_line)
{
    real *first = (real *)scratch.memory;
    size_t array = scratch.array_bytes / sizeof(real), to_im = along_line ? array : LANES;
    work w = {along_line,
              along_line ? 1 : 2 * LANES,
              along_line ? LANES : 1,
              {first, first + to_im},
              {first + 2 * array, first + 2 * array + to_im},
              first + 4 * array};
    return w;
}

SBI_INLINE void advance(work *w)
{
    parts written = w->next;
    w->next = w->now;
    w->now = written;
}

/* i conj(z). The recipe commutes with i, so around F this serves as conj() at no cost. */
SBI_INLINE void swap_parts(work *w)
{
    parts now = {w->now.im, w->now.re}, next = {w->next.im, w->next.re};
    w->now = now;
    w->next = next;
}

SBI_INLINE parts parts_of(sbi_fft_table table)
{
    parts z = {(real *)table.re, (real *)table.im};
    return z;
}

/* Where the block of `width` after the one at i starts, or n at the end; n is at least `width`.
 * No step works in place, so the last block may overlap the one before, and none is partial. */
SBI_INLINE size_t next_block(size_t i, size_t width, size_t n)
{
    return SBI_LIKELY(i + 2 * width <= n) ? i + width : i + width < n ? n - width : n;
}

#endif
