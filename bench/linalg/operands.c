#include "operands.h"

#include <stdlib.h>
#include <unistd.h>

void *filled(sb_type type, size_t n, unsigned slot)
{
    enum { PERIOD = 65521 };
    size_t size = sb_type_size(type);
    char *array = bench_alloc(n * size, slot);
    input_fill(&(rng){slot}, type, INPUT_UNIT, n < PERIOD ? n : PERIOD, array);
    for (size_t i = PERIOD; i < n; i += PERIOD)
        memcpy(array + i * size, array, (n - i < PERIOD ? n - i : PERIOD) * size);
    return array;
}

product product_new(shape s)
{
    return (product){s,
                     (int)(s.transposed_a ? s.m : s.k),
                     (int)(s.transposed_b ? s.k : s.n),
                     filled(s.type, s.m * s.k, 0),
                     filled(s.type, s.k * s.n, 1),
                     filled(s.type, s.m * s.n, 2)};
}

void product_free(product *p)
{
    bench_free(p->a);
    bench_free(p->b);
    bench_free(p->c);
}

/* One f32 row goes to sgemv, which is OpenBLAS's quickest way. */
void run_openblas(void *context)
{
    const product *p = context;
    enum CBLAS_TRANSPOSE ta = p->s.transposed_a ? CblasTrans : CblasNoTrans;
    enum CBLAS_TRANSPOSE tb = p->s.transposed_b ? CblasTrans : CblasNoTrans;
    int m = (int)p->s.m;
    int n = (int)p->s.n;
    int k = (int)p->s.k;
    if (p->s.type == SB_F64)
        cblas_dgemm(CblasRowMajor, ta, tb, m, n, k, 1, p->a, p->lda, p->b, p->ldb, 0, p->c, n);
    else if (m > 1)
        cblas_sgemm(CblasRowMajor, ta, tb, m, n, k, 1, p->a, p->lda, p->b, p->ldb, 0, p->c, n);
    else if (p->s.transposed_b)
        cblas_sgemv(CblasRowMajor, CblasNoTrans, n, k, 1, p->b, p->ldb, p->a, 1, 0, p->c, 1);
    else
        cblas_sgemv(CblasRowMajor, CblasTrans, k, n, 1, p->b, p->ldb, p->a, 1, 0, p->c, 1);
}

void add_shape(bench_table *table, shape s)
{
    bench_cell(table, "%s", sb_type_name(s.type));
    bench_cell(table, "%zu x %zu x %zu", s.m, s.n, s.k);
    bench_cell(table, "%s", s.transposed_a ? "k by m" : "m by k");
    bench_cell(table, "%s", s.transposed_b ? "n by k" : "k by n");
}

/* OpenBLAS takes a CPU that is newer than itself for an old one, and chooses as it loads. So when
 * its kernels are narrower than the target's, the program starts again with better ones named. */
void set_up_rivals(char **argv)
{
    const char *core = openblas_get_corename();
    bool has_512 = strstr("SkylakeX Cooperlake SapphireRapids", core) != NULL;
    bool has_256 = strstr("Haswell Zen", core) != NULL;
    const char *wanted = strcmp(sb_target(), "avx512") == 0 && !has_512 ? "SkylakeX"
                         : strcmp(sb_target(), "avx2") == 0 && !has_256 ? "Haswell"
                                                                        : NULL;
    if (wanted != NULL && getenv("OPENBLAS_CORETYPE") == NULL &&
        setenv("OPENBLAS_CORETYPE", wanted, 1) == 0)
        execvp(argv[0], argv);
    openblas_set_num_threads(1);
    (void)sb_set_threads(1);
}
