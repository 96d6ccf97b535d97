/* samebits-verify: proves element-wise kernels against MPFR. See docs/verification.md. */
#include "proof.h"
#include "tools/common/timing.h"

#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_FAULT = 1, EXIT_MISUSE = 2, MAX_TARGETS = 8, QUICK_STEP = 257, MAX_STEP = 1 << 15 };

static const char USAGE[] =
    "usage: samebits-verify [OPTION...] [NAME...]\n"
    "\n"
    "Checks element-wise kernels against MPFR: on every input where there are at most 2^32,\n"
    "else on special, constructed and seeded ones. NAME is a kernel (exp_f32), a function\n"
    "(exp, convert) or a pattern ('*_bf16'); with none, every kernel is checked.\n"
    "\n"
    "  --quick          every 257th input only\n"
    "  --step N         every Nth input only\n"
    "  --cases FILE     only the file's rows: FUNCTION TYPE INPUT[,INPUT] RESULT, in hex\n"
    "  --digests        no MPFR: compare all results with the recorded digests\n"
    "  --record         save the proof, digest and hardest inputs of each kernel that passes\n"
    "  --targets A,B    check A and compare B with it (default: all, the best first)\n"
    "  --threads N      default: one for each processor\n"
    "  --data FOLDER    where the records are (default: the source's tests/data)\n"
    "\n"
    "Exits with 0 if all pass, 1 if any fails, 2 on misuse.\n";

typedef struct settings {
    proof_options proof;
    const char *targets[MAX_TARGETS];
    const char *data;
    const char *cases;
    uint32_t step;
    bool record;
    bool has_chosen_targets;
} settings;

static _Noreturn void misuse(const char *problem, const char *subject)
{
    (void)fprintf(stderr, "samebits-verify: %s%s (see --help)\n", problem, subject);
    exit(EXIT_MISUSE);
}

static int parse_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 1 || count > MAX_STEP)
        misuse("expected a number from 1 to 32768, not ", text);
    return (int)count;
}

static void parse_targets(settings *s, char *list)
{
    s->proof.target_count = 0;
    s->has_chosen_targets = true;
    for (char *name = strsep(&list, ","); name; name = strsep(&list, ",")) {
        if (sb_set_target(name) != SB_OK)
            misuse(sb_last_error(), "");
        if (s->proof.target_count == MAX_TARGETS)
            misuse("too many targets at ", name);
        s->targets[s->proof.target_count++] = name;
    }
}

static void parse_options(settings *s, int argc, char **argv)
{
    static const struct option options[] = {
        {"quick", no_argument, NULL, 'q'},         {"step", required_argument, NULL, 's'},
        {"cases", required_argument, NULL, 'c'},   {"digests", no_argument, NULL, 'd'},
        {"record", no_argument, NULL, 'r'},        {"targets", required_argument, NULL, 't'},
        {"threads", required_argument, NULL, 'j'}, {"data", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0},
    };
    for (int option; (option = getopt_long(argc, argv, "hj:", options, NULL)) != -1;) {
        switch (option) {
        case 'q':
            s->step = QUICK_STEP;
            break;
        case 's':
            s->step = (uint32_t)parse_count(optarg);
            break;
        case 'c':
            s->cases = optarg;
            break;
        case 'd':
            s->proof.digest_only = true;
            break;
        case 'r':
            s->record = true;
            break;
        case 't':
            parse_targets(s, optarg);
            break;
        case 'j':
            s->proof.threads = parse_count(optarg);
            break;
        case 'f':
            s->data = optarg;
            break;
        case 'h':
            (void)fputs(USAGE, stdout);
            exit(EXIT_SUCCESS);
        default:
            exit(EXIT_MISUSE);
        }
    }
    if (s->step != 1 && (s->record || s->proof.digest_only))
        misuse("--record and --digests cover every input, so they take no --quick or --step", "");
    if (s->record && s->proof.digest_only)
        misuse("--record needs MPFR, so it does not go with --digests", "");
    if (s->record && s->has_chosen_targets)
        misuse("--record covers every target of this CPU, so it takes no --targets", "");
    if (s->cases && (s->step != 1 || s->record || s->proof.digest_only))
        misuse("--cases takes no --quick, --step, --digests or --record", "");
}

static bool matches(const sb_kernel *kernel, const char *name)
{
    return strcmp(kernel->function, name) == 0 || fnmatch(name, kernel->name, 0) == 0;
}

static bool is_chosen(const sb_kernel *kernel, char **names, int count)
{
    for (int i = 0; i < count; i++)
        if (matches(kernel, names[i]))
            return true;
    return count == 0;
}

static void refuse_unknown_names(char **names, int count)
{
    for (int i = 0; i < count; i++) {
        size_t k = 0;
        while (k < sb_kernel_count() && !matches(sb_kernel_at(k), names[i]))
            k++;
        if (k == sb_kernel_count())
            misuse("no kernel matches ", names[i]);
    }
}

/* Saves the records of a kernel without faults, or compares with them. Null if all is well. */
static const char *keep_records(const settings *s, const plan *p, const proof_result *result)
{
    operands digest = {result->digest, 0};
    if (s->record) {
        operands source = {records_source_hash(p->kernel), 0};
        if (source.a == 0)
            return "source_hashes.py did not find its source";
        bool saved = records_replace(s->data, RECORDS_HARDEST, p->kernel, result->hardest,
                                     result->hardest_count) &&
                     records_replace(s->data, RECORDS_DIGESTS, p->kernel, &digest,
                                     plan_is_exhaustive(p) ? 1 : 0) &&
                     records_replace(s->data, RECORDS_PROOFS, p->kernel, &source, 1);
        return saved ? NULL : "the records could not be saved";
    }
    if (!plan_is_exhaustive(p))
        return NULL;
    int rows = records_read(s->data, RECORDS_DIGESTS, p->kernel, &digest, 1);
    if (rows < 0 || (rows == 0 && s->proof.digest_only))
        return "no digest is recorded";
    return digest.a == result->digest ? NULL : "the digest is not the recorded one";
}

static void print_findings(const plan *p, const proof_result *result)
{
    printf(", %" PRIu64 " by MPFR", result->consulted);
    if (result->ran_without_draft)
        printf(", with and without its draft");
    for (int i = 0; i < result->neighbour_count; i++)
        printf("%s%s%s", i == 0 ? ", beside " : "/", result->neighbours[i].name,
               result->neighbours[i].chunk_step > 1 ? " (sampled)" : "");
    if (result->hardest_count == 0)
        return;
    if (p->kernel->result_class == SB_FAST)
        printf(", worst %.3f ULP (bound %g)", result->top_score, p->kernel->max_ulp);
    else
        printf(", hardest 2^-%.1f ULP from a tie", result->top_score);
    printf(" at %a", element_to_double(p->kernel->input_type, result->hardest[0].a));
    if (p->kernel->arity == 2)
        printf(", %a", element_to_double(p->kernel->input_type, result->hardest[0].b));
}

static bool verify(const settings *s, const plan *p)
{
    double start = seconds_now();
    proof_result result;
    const char *obstacle = prove(p, &s->proof, &result);
    if (obstacle) {
        printf("FAIL %s: %s\n", p->kernel->name, obstacle);
        return false;
    }
    const char *problem = result.faults ? NULL : keep_records(s, p, &result);
    bool passed = !result.faults && !problem;
    printf("%s %-20s %s%" PRIu64 " inputs", passed ? "ok  " : "FAIL", p->kernel->name,
           plan_is_exhaustive(p) && !result.faults ? "all " : "", p->count);
    if (result.faults)
        printf(", %" PRIu64 " faults or more", result.faults);
    if (problem)
        printf(", %s", problem);
    if (!s->proof.digest_only)
        print_findings(p, &result);
    printf(", %.1f s\n", seconds_now() - start);
    return passed;
}

/* Moves the kernel's cases to the front and returns their count. */
static size_t gather_cases(const sb_kernel *kernel, given_case *cases, size_t count)
{
    size_t gathered = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_case_of(&cases[i], kernel)) {
            given_case displaced = cases[gathered];
            cases[gathered++] = cases[i];
            cases[i] = displaced;
        }
    }
    return gathered;
}

static void print_skipped(const given_case *cases, size_t count)
{
    size_t skipped = 0;
    const given_case *first = NULL;
    for (const given_case *c = cases; c < cases + count; c++) {
        size_t k = 0;
        while (k < sb_kernel_count() && !is_case_of(c, sb_kernel_at(k)))
            k++;
        if (k == sb_kernel_count() && skipped++ == 0)
            first = c;
    }
    if (first)
        printf("skipped: %zu of %zu rows fit no kernel, such as %s in %s with %d input%s\n",
               skipped, count, first->function, sb_type_name(first->type), first->arity,
               first->arity == 1 ? "" : "s");
}

int main(int argc, char **argv)
{
    settings s = {.data = DATA_FOLDER, .step = 1};
    s.proof = (proof_options){.targets = s.targets,
                              .threads = (int)sysconf(_SC_NPROCESSORS_ONLN),
                              .log = stdout,
                              .progress = isatty(STDERR_FILENO) ? stderr : NULL};
    for (size_t t = sb_target_count(); t > 0 && s.proof.target_count < MAX_TARGETS; t--)
        s.targets[s.proof.target_count++] = sb_target_at(t - 1);
    parse_options(&s, argc, argv);
    refuse_unknown_names(argv + optind, argc - optind);
    size_t case_count = 0;
    given_case *cases = s.cases ? records_read_cases(s.cases, &case_count) : NULL;
    if (s.cases && !cases)
        return EXIT_MISUSE;

    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    printf("targets:");
    for (size_t t = 0; t < s.proof.target_count; t++)
        printf(" %s", s.targets[t]);
    printf("\n");
    if (cases)
        print_skipped(cases, case_count);

    int checked = 0;
    int failed = 0;
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        plan p = cases ? plan_for_given(kernel, cases, gather_cases(kernel, cases, case_count))
                       : plan_for(kernel, s.step);
        if (p.count == 0 || !is_chosen(kernel, argv + optind, argc - optind) ||
            (s.proof.digest_only && !plan_is_exhaustive(&p)))
            continue;
        checked++;
        failed += !verify(&s, &p);
    }
    free(cases);
    if (checked == 0)
        misuse(s.cases ? "no row fits a chosen kernel"
                       : "only kernels with at most 2^32 inputs have digests",
               "");
    printf("%d of %d kernels passed\n", checked - failed, checked);
    return failed ? EXIT_FAULT : EXIT_SUCCESS;
}
