/* Reductions beside plain loops. Arguments pick tables: vector, scalar, others, scaling, layouts,
 * hard. */
#include "inputs.h"
#include "work.h"

enum { SHORT_ROW = 64 };

static void race(bench_table *table, const char *data, work ours, work other, double limit)
{
    static const char *const names[] = {
        [SB_SUM] = "sum", [SB_DOT] = "dot", [SB_VARIANCE] = "variance"};
    bench_case cases[] = {{.run = run_rows, .context = &ours},
                          {.run = run_rows, .context = &other}};
    bench_cell(table, "%s_%s", names[ours.operation], sb_type_name(ours.type));
    bench_cell(table, "%zu%s", ours.n, data);
    add_times(table, cases, ours.rows * ours.n, limit);
}

static void race_peer(bench_table *table, const char *data, work ours, plain_loop *peer,
                      double limit)
{
    work other = ours;
    other.peer = peer;
    race(table, data, ours, other, limit);
}

static plain_loop *vector_loop(const char *target)
{
    (void)target;
#ifdef HAVE_AVX2
    if (strcmp(target, "avx2") == 0)
        return vector_loop_avx2;
#endif
#ifdef HAVE_AVX512
    if (strcmp(target, "avx512") == 0)
        return vector_loop_avx512;
#endif
#ifdef HAVE_NEON
    if (strcmp(target, "neon") == 0)
        return vector_loop_neon;
#endif
    return NULL;
}

static void against_vector_loops(const char *target, const arrays *both)
{
    plain_loop *peer = vector_loop(target);
    bench_table *table =
        bench_table_open("call|n|ours|vector loop|" BENCH_VERDICT_COLUMNS,
                         "Against a plain vector loop on %s, ns an element", target);
    for (const arrays *a = both; peer != NULL && a < both + 2; a++) {
        bool f32 = a->type == SB_F32;
        for (int dot = 0; dot < 2; dot++) {
            sb_reduction operation = dot ? SB_DOT : SB_SUM;
            race_peer(table, "", work_on(a, operation, 1, CACHED), peer, f32 ? 2.3 : 4);
            race_peer(table, "", work_on(a, operation, 1, STREAMED), peer, f32 ? 1.4 : 1.6);
        }
    }
    bench_table_close(table);
}

/* Terms over the whole range of the type that cancel in pairs, half the array apart. */
static arrays new_cancelling(sb_type type)
{
    arrays a = new_arrays(type, CACHED);
    element_format format = element_format_of(type);
    size_t size = sb_type_size(type);
    rng r = {7};
    for (size_t i = 0; i < CACHED / 2; i++) {
        uint64_t bits = input_scaled(&r, type, format.bias - 24);
        element_store(size, a.x, i, bits);
        element_store(size, a.x, i + CACHED / 2, bits ^ format.sign);
        element_store(size, a.y, i + CACHED / 2, element_load(size, a.y, i));
    }
    return a;
}

static void against_scalar_loops(const char *target, const arrays *both)
{
    bench_table *table =
        bench_table_open("call|n|ours|scalar loop|" BENCH_VERDICT_COLUMNS,
                         "Against a plain scalar loop on %s, ns an element", target);
    for (const arrays *a = both; a < both + 2; a++) {
        arrays hard = new_cancelling(a->type);
        for (int dot = 0; dot < 2; dot++) {
            sb_reduction operation = dot ? SB_DOT : SB_SUM;
            race_peer(table, "", work_on(a, operation, 256, SHORT_ROW), scalar_loop, 1.5);
            race_peer(table, ", cancelling", work_on(&hard, operation, 1, CACHED), scalar_loop, 6);
        }
        free_arrays(hard);
    }
    bench_table_close(table);
}

static void against_our_sum(const char *target, const arrays *both)
{
    bench_table *table = bench_table_open("call|n|ours|our sum|" BENCH_VERDICT_COLUMNS,
                                          "Against our own sum on %s, ns an element", target);
    for (const arrays *a = both; a < both + 2; a++) {
        for (size_t n = 1024; n <= CACHED; n *= 64)
            race(table, "", work_on(a, SB_VARIANCE, 1, n), work_on(a, SB_SUM, 1, n), 3);
    }
    bench_table_close(table);
}

int main(int argc, char **argv)
{
    sb_set_threads(1);
    arrays both[] = {new_arrays(SB_F32, STREAMED), new_arrays(SB_F64, STREAMED)};
    const char *target;
    for (size_t t = 0; (target = bench_select_target(t)) != NULL; t++) {
        if (bench_wanted(argc, argv, "vector"))
            against_vector_loops(target, both);
        if (bench_wanted(argc, argv, "scalar"))
            against_scalar_loops(target, both);
        if (bench_wanted(argc, argv, "others"))
            against_our_sum(target, both);
        if (bench_wanted(argc, argv, "scaling"))
            time_scaling(target, both);
        if (bench_wanted(argc, argv, "layouts"))
            time_layouts(target, both);
        if (bench_wanted(argc, argv, "hard"))
            time_hard_data(target, both);
    }
    free_arrays(both[0]);
    free_arrays(both[1]);
    return 0;
}
