/* What a plan holds, and what the lane units offer: whole transforms, inside the guard. */
#ifndef SBI_FFT_LOOPS_H
#define SBI_FFT_LOOPS_H

#include "samebits/fft.h"
#include "src/frame/view.h"

/* Complex numbers of the plan's type, with their parts apart. */
typedef struct {
    void *re, *im;
} sbi_fft_table;

/* It joins transforms of length `done`, `radix` at a time, and leaves `left` of them. */
typedef struct {
    size_t radix, done, left;
    sbi_fft_table twiddles; /* w(q k, radix * done) at (q - 1) * done + k */
    sbi_fft_table roots;    /* w(k, radix) */
} sbi_fft_pass;

enum { SBI_MAX_PASSES = 36 }; /* 3^36 is above every length */

struct sb_fft_plan {
    sb_type type;
    bool is_real;
    size_t n;
    size_t complex_n;              /* the length of F: n / 2 for an even number of reals */
    size_t passes_n;               /* complex_n, or Bluestein's m */
    sbi_fft_table real_twiddles;   /* R's, where complex_n is not n */
    sbi_fft_table chirp, response; /* Bluestein's c and H, where passes_n is not complex_n */
    size_t pass_count;
    sbi_fft_pass passes[SBI_MAX_PASSES];
};

/* A batch of lines. Part j of number i of line b is element (0, b, i, j) of the view. */
typedef struct {
    sbi_view view;
    size_t n, parts;
} sbi_fft_lines;

/* An even number of reals is given as half as many pairs. */
typedef struct {
    const sb_fft_plan *plan;
    bool inverse;
    double scale;
    sbi_fft_lines x, y;
} sbi_fft_job;

/* Four arrays, each of passes_n + 1 numbers for every line that runs at once; then two vectors for
 * each unit of the largest odd radix. */
typedef struct {
    char *memory;
    size_t array_bytes;
} sbi_fft_scratch;

typedef struct {
    size_t (*lanes)(void);
    /* Transforms up to lanes() lines, one in each lane. */
    void (*across_batch)(const sbi_fft_job *job, size_t first, size_t count,
                         sbi_fft_scratch scratch);
    /* Transforms one line with all the lanes. It needs a turning pass. */
    void (*along_line)(const sbi_fft_job *job, size_t line, sbi_fft_scratch scratch);
} sbi_fft_loops;

/* Along a line, the lanes run over the transforms that are left, and from this pass on over the
 * terms that are done. Both must fill a vector; 0 if they never do at once. */
static inline size_t sbi_turning_pass(const sb_fft_plan *plan, size_t lanes)
{
    size_t turn = 0;
    while (turn + 1 < plan->pass_count && plan->passes[turn].left >= lanes)
        turn++;
    if (turn == 0 || plan->passes[turn].done < lanes)
        return 0;
    /* A run that ends in part of a vector wastes less if it is the longer one. */
    const sbi_fft_pass *before = &plan->passes[turn - 1];
    return before->left % lanes != 0 && before->done > before->left ? turn - 1 : turn;
}

#endif
