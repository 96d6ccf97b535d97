/* Raw bits beside Random123's scalar Philox4x32-10. */
#include <stdint.h>
#include <string.h>

#include <Random123/philox.h>
#include <samebits.h>

#include "bench.h"

typedef struct {
    size_t n;
    sb_stream stream;
    uint32_t *y;
} fill;

static void ours(void *context)
{
    const fill *f = context;
    (void)sb_random_bits(f->n, f->stream, 0, f->y);
}

/* The same words. The build keeps the compiler from vectorising it. */
static void random123(void *context)
{
    const fill f = *(const fill *)context;
    const philox4x32_key_t key = {{f.stream.id[0], f.stream.id[1]}};
    for (size_t i = 0; i < f.n / 4; i++) {
        const philox4x32_ctr_t counter = {{(uint32_t)i, 0, 0, f.stream.id[2]}};
        philox4x32_ctr_t block = philox4x32(counter, key);
        memcpy(f.y + 4 * i, block.v, sizeof block.v);
    }
}

static double wanted_ratio(const char *target)
{
    return strcmp(target, "avx512") == 0 ? 4 : strcmp(target, "avx2") == 0 ? 2.5 : 0;
}

int main(void)
{
    enum { LONGEST = 65536 };
    fill f = {0, sb_stream_from_seed(2026, "bench"), bench_alloc(LONGEST * sizeof(uint32_t), 0)};
    bench_table *table = bench_table_open(
        "instruction set|words|samebits|Random123|" BENCH_VERDICT_COLUMNS, "Raw bits, ns per word");
    const char *target;
    for (size_t t = 0; (target = bench_select_target(t)) != NULL; t++) {
        for (f.n = 4096; f.n <= LONGEST; f.n *= 16) {
            bench_case cases[] = {{.run = ours, .context = &f}, {.run = random123, .context = &f}};
            bench_time(2, cases, 0.3);
            bench_cell(table, "%s", target);
            bench_cell(table, "%zu", f.n);
            bench_cell(table, "%.3f", cases[0].ns / (double)f.n);
            bench_cell(table, "%.3f", cases[1].ns / (double)f.n);
            bench_at_least(table, cases[1].ns / cases[0].ns, wanted_ratio(target));
        }
    }
    bench_table_close(table);
    bench_free(f.y);
    return 0;
}
