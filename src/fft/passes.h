/* For lane units: F for lengths with small factors, as Stockham's passes.
 *
 * Before a pass, term k of transform j is number k * (radix * left) + j, and the lanes run over j
 * or the batch. From the turning pass on it is number j * done + k, and they run over k. */
#ifndef SBI_FFT_PASSES_H
#define SBI_FFT_PASSES_H

#include "src/base/lanes/columns.h"
#include "src/fft/work.h"

SBI_INLINE void run_butterflies(const work *w, const sbi_fft_pass *pass, twiddling how,
                                size_t radix, real *spare)
{
    const bool turned = how == OWN_TWIDDLES;
    const size_t done = pass->done, step = w->pitch * w->width;
    const size_t rows = turned ? pass->left : done, run = turned ? done : pass->left * w->pitch;
    const parts x = w->now, y = w->next;
    const parts twiddles = parts_of(pass->twiddles), roots = parts_of(pass->roots);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < run; i = next_block(i, step, run)) {
            const butterfly b = {how,
                                 parts_from(x, row * (turned ? run : radix * run) + i),
                                 parts_from(twiddles, turned ? i : row),
                                 parts_from(y, row * (turned ? radix * run : run) + i),
                                 turned ? rows * run : run,
                                 done,
                                 turned ? run : rows * run};
            if (radix == 2)
                butterfly_of_2(&b);
            else if (radix == 4)
                butterfly_of_4(&b);
            else
                butterfly_of_odd(&b, radix, roots, spare);
        }
    }
}

/* A constant radix unrolls its butterfly. `| 1` tells the compiler that the rest are odd. */
SBI_INLINE void run_pass(const work *w, const sbi_fft_pass *pass, twiddling how)
{
    real local[8 * MAX_LANES] SBI_ALIGNED;
    switch (pass->radix) {
    case 2:
        run_butterflies(w, pass, how, 2, NULL);
        break;
    case 3:
        run_butterflies(w, pass, how, 3, local);
        break;
    case 4:
        run_butterflies(w, pass, how, 4, NULL);
        break;
    case 5:
        run_butterflies(w, pass, how, 5, local);
        break;
    default:
        run_butterflies(w, pass, how, pass->radix | 1, w->spare);
    }
}

static void transpose(size_t rows, size_t columns, const real *from, real *to)
{
    for (size_t i = 0; i < rows; i = next_block(i, LANES, rows))
        for (size_t j = 0; j < columns; j = next_block(j, 4, columns))
            copy_columns(4, from + i * columns + j, (ptrdiff_t)columns, to + j * rows + i, rows);
}

static void run_passes(work *w, const sb_fft_plan *plan)
{
    size_t turn = LANES > 1 && w->along_line ? sbi_turning_pass(plan, LANES) : SIZE_MAX;
    for (size_t i = 0; i < plan->pass_count; i++) {
        const sbi_fft_pass *pass = &plan->passes[i];
        if (i == turn) {
            transpose(pass->done, pass->radix * pass->left, w->now.re, w->next.re);
            transpose(pass->done, pass->radix * pass->left, w->now.im, w->next.im);
            advance(w);
        }
        if (i == 0)
            run_pass(w, pass, NO_TWIDDLES);
        else if (i < turn)
            run_pass(w, pass, SHARED_TWIDDLES);
        else
            run_pass(w, pass, OWN_TWIDDLES);
        advance(w);
    }
}

#endif
