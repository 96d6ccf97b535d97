/* For lane units: the recipe of samebits/fft.h from its input to its output. */
#ifndef SBI_FFT_TRANSFORM_H
#define SBI_FFT_TRANSFORM_H

#include "src/fft/passes.h"
#include "src/fft/stage.h"

SBI_INLINE twiddling twiddling_of(const work *w)
{
    return w->along_line ? OWN_TWIDDLES : SHARED_TWIDDLES;
}

/* One part of numbers k, k - 1, ... */
SBI_INLINE vreal load_falling(const work *w, const real *part, size_t k)
{
    return w->along_line ? load_reversed(part + k + 1 - LANES) : load(part + k * w->pitch);
}

/* One part of n numbers. */
SBI_INLINE void clear(const work *w, real *part, size_t n)
{
    if (w->along_line)
        memset(part, 0, n * sizeof(real));
    else
        for (size_t k = 0; k < n; k++)
            store(part + k * w->pitch, splat((real)0));
}

SBI_INLINE void multiply(work *w, size_t n, sbi_fft_table table)
{
    for (size_t k = 0; k < n; k = next_block(k, w->width, n)) {
        vreal re = load(w->now.re + k * w->pitch), im = load(w->now.im + k * w->pitch);
        twiddle(twiddling_of(w), parts_from(parts_of(table), k), &re, &im);
        store_parts(w->next, k * w->pitch, re, im);
    }
    advance(w);
}

/* The copy keeps the layout's constants out of reach of a call that is not inlined. */
SBI_INLINE void smooth_transform(work *w, const sb_fft_plan *plan)
{
    work copy = *w;
    run_passes(&copy, plan);
    w->now = copy.now;
    w->next = copy.next;
}

/* F. */
SBI_INLINE void complex_transform(work *w, const sb_fft_plan *plan)
{
    const size_t n = plan->complex_n, m = plan->passes_n;
    if (m == n) {
        smooth_transform(w, plan);
        return;
    }
    multiply(w, n, plan->chirp);
    clear(w, w->now.re + n * w->pitch, m - n);
    clear(w, w->now.im + n * w->pitch, m - n);
    smooth_transform(w, plan);
    multiply(w, m, plan->response);
    swap_parts(w);
    smooth_transform(w, plan);
    swap_parts(w);
    multiply(w, n, plan->chirp);
}

/* R(z), or R(conj(z)) if the sign is -1, for k < count. */
SBI_INLINE void real_pass(work *w, const sb_fft_plan *plan, size_t count, real sign)
{
    const size_t h = plan->complex_n;
    const parts z = w->now, twiddles = parts_of(plan->real_twiddles);
    for (size_t k = 0; k < count; k = next_block(k, w->width, count))
        real_butterfly(twiddling_of(w), parts_from(twiddles, k), load(z.re + k * w->pitch),
                       mul(load(z.im + k * w->pitch), sign), load_falling(w, z.re, h - k),
                       mul(load_falling(w, z.im, h - k), sign), parts_from(w->next, k * w->pitch));
    advance(w);
}

/* Adds z[n - k] = conj(z[k]) to the first half of an odd number of terms. */
SBI_INLINE void mirror(const work *w, size_t n)
{
    const size_t h = n / 2;
    for (size_t k = 0; k < h; k = next_block(k, w->width, h))
        store_parts(w->now, (h + 1 + k) * w->pitch, load_falling(w, w->now.re, h - k),
                    negate(load_falling(w, w->now.im, h - k)));
}

SBI_INLINE void clear_real_terms(const work *w, size_t n)
{
    clear(w, w->now.im, 1);
    if (n % 2 == 0)
        clear(w, w->now.im + n / 2 * w->pitch, 1);
}

SBI_INLINE void scale_results(work *w, const sbi_fft_lines *y, real re_scale, real im_scale)
{
    const size_t n = y->n;
    const bool has_im = y->parts == 2;
    for (size_t k = 0; k < n; k = next_block(k, w->width, n)) {
        size_t at = k * w->pitch;
        store(w->next.re + at, scaled_result(load(w->now.re + at), re_scale));
        if (has_im)
            store(w->next.im + at, scaled_result(load(w->now.im + at), im_scale));
    }
    advance(w);
}

SBI_INLINE void transform(const sbi_fft_job *job, size_t first, size_t count, work w)
{
    const sb_fft_plan *plan = job->plan;
    const size_t n = plan->n, h = n / 2;
    const bool from_reals = plan->is_real && !job->inverse;
    const bool to_reals = plan->is_real && job->inverse;
    const bool halved = plan->complex_n != n, swaps = job->inverse && !halved;
    real scale = (real)job->scale;

    move(true, &w, &job->x, first, count);
    if (from_reals && !halved)
        clear(&w, w.now.im, n);
    if (to_reals) {
        clear_real_terms(&w, n);
        if (halved)
            real_pass(&w, plan, h, -1);
        else
            mirror(&w, n);
    }

    if (swaps)
        swap_parts(&w);
    complex_transform(&w, plan);
    if (swaps)
        swap_parts(&w);

    if (from_reals && halved) {
        memcpy(w.now.re + h * w.pitch, w.now.re, LANES / w.width * sizeof(real));
        memcpy(w.now.im + h * w.pitch, w.now.im, LANES / w.width * sizeof(real));
        real_pass(&w, plan, h + 1, 1);
        scale /= 2;
    }
    scale_results(&w, &job->y, scale, to_reals ? -scale : scale);
    if (from_reals)
        clear_real_terms(&w, n);
    move(false, &w, &job->y, first, count);
}

static size_t lanes(void)
{
    return LANES;
}

static void across_batch(const sbi_fft_job *job, size_t first, size_t count,
                         sbi_fft_scratch scratch)
{
    transform(job, first, LANES == 1 ? 1 : count, work_in(scratch, false));
}

static void along_line(const sbi_fft_job *job, size_t line, sbi_fft_scratch scratch)
{
    if (LANES == 1)
        across_batch(job, line, 1, scratch);
    else
        transform(job, line, 1, work_in(scratch, true));
}

#endif
