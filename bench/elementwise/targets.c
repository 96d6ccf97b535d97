/* The project's speed targets, each a limit on our time over a peer's. */
#include "reports.h"
#include "workload.h"

#include <math.h>
#include <string.h>

/* Baselines that are a choice among the peers, beside those that are one contestant. */
enum { FASTEST = CONTESTANT_COUNT, FASTEST_WITHIN_4_ULP };

typedef enum family { EXACT_F32, FAST_F32, HALF, EXACT_F64, FAST_F64 } family;

typedef struct goal {
    const char *title;
    family members;
    int baseline;
    const char *functions; /* null for the whole family */
    double each;           /* the limit on each kernel, or 0 */
    double each_on_avx512; /* where that differs */
    double mean;           /* the limit on their geometric mean, or 0 */
} goal;

static const char TUNED[] = "exp2 expm1 log log2 log1p rsqrt sin cos tanh erf gelu gelu_tanh silu "
                            "softplus";
/* Every function that no earlier goal of its family names, so that a new one has a goal. The slow
 * ones, and minimum and maximum, have none. */
static const char REST[] = "";
static const char HEADLINE[] = "exp sigmoid log tanh erf sin cos gelu silu";

static const goal GOALS[] = {
    {"exp and sigmoid", EXACT_F32, SLEEF_1_ULP, "exp sigmoid", 1.8, 1.3, 0},
    {"sqrt", EXACT_F32, HARDWARE, "sqrt", 1.05, 0, 0},
    {"tuned f32", EXACT_F32, SLEEF_1_ULP, TUNED, 1.8, 0, 0.9},
    {"rarer f32", EXACT_F32, SLEEF_1_ULP, REST, 3, 0, 0},
    {"rarer f32", EXACT_F32, LIBM, REST, 0.5, 0, 0},
    {"sigmoid", EXACT_F32, SLEEF_1_ULP, "sigmoid", 0.85, 0, 0},
    {"f32", EXACT_F32, MKL_HIGH_ACCURACY, NULL, 1.9, 0, 1.05},
    {"fast exp and sigmoid", FAST_F32, FASTEST, "exp sigmoid", 1.15, 0, 0},
    {"other fast f32", FAST_F32, FASTEST_WITHIN_4_ULP, REST, 1.25, 0, 1},
    {"half types", HALF, OURS_IN_F32, NULL, 1.3, 0, 0},
    {"f64", EXACT_F64, SLEEF_1_ULP, NULL, 0, 0, 0.9},
    {"f64", EXACT_F64, MKL_HIGH_ACCURACY, NULL, 2.5, 0, 1.4},
    {"f64", EXACT_F64, LIBM, NULL, 1, 0, 0},
    {"fast f64", FAST_F64, LIBMVEC, NULL, 1.1, 0, 0},
    {"stretch: exp and sigmoid", EXACT_F32, SLEEF_1_ULP, "exp sigmoid", 1.4, 1, 0},
    {"stretch: headline f32", EXACT_F32, SLEEF_1_ULP, HEADLINE, 0, 0, 0.65},
    {"stretch: fast f32", FAST_F32, FASTEST_WITHIN_4_ULP, NULL, 1, 0, 0.8},
};

static family family_of(const sb_kernel *kernel)
{
    bool fast = kernel->result_class == SB_FAST;
    if (is_half(kernel->input_type))
        return HALF;
    if (kernel->input_type == SB_F32)
        return fast ? FAST_F32 : EXACT_F32;
    return fast ? FAST_F64 : EXACT_F64;
}

static bool is_member(const goal *aim, const sb_kernel *kernel)
{
    if (family_of(kernel) != aim->members || (facts_of(kernel->function)->laws & (SLOW | EXACT)))
        return false;
    if (aim->functions != REST)
        return !aim->functions || in_list(aim->functions, kernel->function);
    for (const goal *earlier = GOALS; earlier < aim; earlier++)
        if (earlier->members == aim->members && earlier->functions &&
            in_list(earlier->functions, kernel->function))
            return false;
    return true;
}

/* OURS when no peer qualifies. */
static contestant choose_peer(const measurement *row, int baseline)
{
    if (baseline < CONTESTANT_COUNT)
        return isnan(row->ns[baseline]) ? OURS : (contestant)baseline;

    contestant best = OURS;
    for (contestant who = OURS + 1; who <= LIBM; who++) {
        bool qualifies = !isnan(row->ns[who]) && (baseline == FASTEST || row->ulp[who] <= 4);
        if (qualifies && (best == OURS || row->ns[who] < row->ns[best]))
            best = who;
    }
    return best;
}

static void add_goal(bench_table *table, const goal *aim, size_t count, const measurement *rows)
{
    bool wide = strcmp(sb_target(), "avx512") == 0 && aim->each_on_avx512 != 0;
    double *ratios = bench_alloc(count * sizeof *ratios, 0);
    size_t compared = 0;

    for (const measurement *row = rows; row < rows + count; row++) {
        if (!is_member(aim, row->kernel) ||
            (aim->baseline == MKL_HIGH_ACCURACY && isnan(row->ns[MKL_HIGH_ACCURACY])))
            continue;
        contestant peer = choose_peer(row, aim->baseline);
        double peer_ns = peer == OURS ? NAN : row->ns[peer];
        bench_cell(table, "%s", aim->title);
        bench_cell(table, "%s", row->kernel->name);
        bench_cell(table, "%.3f", row->ns[OURS]);
        if (peer == OURS) {
            bench_cell(table, "none qualifies");
        } else {
            bench_cell(table, "%.3f %s", peer_ns, CONTESTANT_NAMES[peer]);
            ratios[compared++] = row->ns[OURS] / peer_ns;
        }
        bench_at_most(table, row->ns[OURS] / peer_ns, wide ? aim->each_on_avx512 : aim->each);
    }
    if (aim->mean != 0 && compared > 1) {
        bench_cell(table, "%s", aim->title);
        bench_cell(table, "geometric mean of %zu", compared);
        bench_cell(table, "-");
        bench_cell(table, "-");
        bench_at_most(table, bench_geometric_mean(compared, ratios), aim->mean);
    }
    bench_free(ratios);
}

void report_targets(size_t count, const measurement *measurements)
{
    bench_table *table = bench_table_open("group|kernel|our ns|peer's ns|" BENCH_VERDICT_COLUMNS,
                                          "%s: our time over the peer's", sb_target());
    for (size_t i = 0; i < sizeof GOALS / sizeof *GOALS; i++)
        add_goal(table, &GOALS[i], count, measurements);
    bench_table_close(table);
}
