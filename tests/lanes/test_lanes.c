/* Each lane operation, on each variant that this CPU runs, against its plain C twin.
 * A plain program, since Criterion does not run under qemu. */
#include "guarded.h"
#include "operations.h"
#include "src/base/os.h"
#include "src/base/target.h"
#include "tools/common/inputs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

SBI_VARIANT_TABLE(const lane_suite, shallow_lanes);
SBI_VARIANT_TABLE(const lane_suite, deep_lanes);

#define NAME_OF(variant, unused) #variant,
static const char *const VARIANTS[] = {SBI_VARIANTS(NAME_OF, 0)};

enum { ROUNDS = 65536 / LANE_CASES + 1, MOST_LANES = 64, MARKER = 0xa5 };

typedef struct subject {
    const char *variant;
    const lane_suite *suite;
    size_t lanes;
} subject;

static lane_operands operands;
static int failures;

static void expect(bool holds, const subject *s, const char *operation, size_t n)
{
    if (holds)
        return;
    printf("FAIL %s on %s with %zu lanes, at n = %zu\n", operation, s->variant, s->lanes, n);
    failures++;
}

/* Any value; a tie for round_even(); or a value at or next to a tie of a narrower type. */
static uint64_t random_float(rng *r, sb_type type)
{
    int fraction_bits = element_format_of(type).fraction_bits;
    switch (rng_below(r, 4)) {
    case 0: {
        uint64_t halves = rng_next(r) >> (63 - rng_below(r, (uint64_t)fraction_bits + 2));
        return element_round(type, rng_next(r) & 1, halves, -1);
    }
    case 1: {
        sb_type narrow = type == SB_F64 ? SB_F32 : (sb_type)rng_below(r, 2);
        uint64_t value = input_of_kind(r, narrow, INPUT_FINITE);
        uint64_t low = element_convert(narrow, value, type);
        uint64_t high = element_convert(narrow, value + 1, type);
        return low + (high - low) / 2 + rng_below(r, 3) - 1;
    }
    default:
        return input_any(r, type);
    }
}

/* The first round goes through every pair of special values, and the second through sums that
 * nearly cancel, which tell a fused multiply-add from two roundings. */
static void pick_operands(rng *r, sb_type type, int round, size_t i, uint64_t picked[3])
{
    for (int k = 0; k < 3; k++)
        picked[k] = random_float(r, type);
    if (round == 0) {
        picked[0] = input_special(type, i);
        picked[1] = input_special(type, i / INPUT_SPECIALS);
        picked[2] = input_special(type, rng_next(r));
    } else if (round == 1) {
        double product = element_to_double(type, picked[0]) * element_to_double(type, picked[1]);
        picked[2] = element_from_double(type, i % 2 ? product : -product);
    } else if (i % 8 == 0) { /* equal, or different in one bit */
        picked[1] = picked[0] ^ (rng_next(r) & 1) << rng_below(r, 8 * sb_type_size(type));
    }
}

static void fill_operands(rng *r, int round)
{
    for (size_t i = 0; i < LANE_CASES; i++) {
        uint64_t narrow[3];
        uint64_t wide[3];
        pick_operands(r, SB_F32, round, i, narrow);
        pick_operands(r, SB_F64, round, i, wide);
        for (int k = 0; k < 3; k++) {
            element_store(sizeof(float), operands.f32[k], i, narrow[k]);
            element_store(sizeof(double), operands.f64[k], i, wide[k]);
            operands.u32[k][i] = (uint32_t)narrow[k];
            operands.u64[k][i] = wide[k];
        }
        operands.u16[i] = (uint16_t)((size_t)round * LANE_CASES + i);
    }
}

static void compare(const subject *s, size_t index, const lane_results *expected)
{
    static lane_results got;
    const lane_operation *operation = &s->suite->operations[index];
    size_t size = strtoul(operation->result_type + 1, NULL, 10) / 8;
    sb_type type = size == 8 ? SB_F64 : SB_F32;
    memset(&got, MARKER, sizeof got);
    operation->run(&operands, &got);
    for (size_t i = 0; i < LANE_CASES; i++) {
        uint64_t ours = element_load(size, &got, i);
        uint64_t twin = element_load(size, expected, i);
        if (ours == twin || (operation->result_type[0] == 'f' && element_is_nan(type, ours) &&
                             element_is_nan(type, twin)))
            continue;
        expect(false, s, operation->expression, i);
        printf("  got 0x%" PRIx64 ", expected 0x%" PRIx64 "; operands 0x%04x", ours, twin,
               operands.u16[i]);
        for (int k = 0; k < 3; k++)
            printf(", 0x%08" PRIx32 " or 0x%016" PRIx64, operands.u32[k][i], operands.u64[k][i]);
        printf("\n");
        return;
    }
}

static void check_against_twins(const lane_suite *twins, const subject *subjects, size_t count)
{
    static lane_results expected;
    rng r = {2026};
    for (int round = 0; round < ROUNDS && failures == 0; round++) {
        fill_operands(&r, round);
        for (size_t index = 0; index < twins->operation_count; index++) {
            memset(&expected, MARKER, sizeof expected);
            twins->operations[index].run(&operands, &expected);
            for (size_t i = 0; i < count; i++)
                if (subjects[i].suite != twins)
                    compare(&subjects[i], index, &expected);
        }
    }
}

static void check_partial_access(const subject *s, int kind, guarded memory, guarded_side side)
{
    const uint64_t sevens[] = {0x40e00000, 7, 0x401c000000000000, 7};
    size_t size = kind < 2 ? 4 : 8;
    for (size_t n = 0; n <= s->lanes; n++) {
        uint64_t vector[MOST_LANES];
        unsigned char *array = guarded_at(memory, side, n * size);
        memset(memory.begin, MARKER, (size_t)(memory.end - memory.begin));
        s->suite->store_first[kind](array, n, operands.u64[0]);
        bool right = memcmp(array, operands.u64[0], n * size) == 0;
        for (const unsigned char *byte = memory.begin; byte < memory.end; byte++)
            right &= (byte >= array && byte < array + n * size) || *byte == MARKER;
        expect(right, s, "store_first", n);

        s->suite->load_first[kind](array, n, vector);
        right = memcmp(vector, array, n * size) == 0;
        for (size_t i = n; i < s->lanes; i++)
            right &= element_load(size, vector, i) == sevens[kind];
        expect(right, s, "load_first", n);
    }
}

static void check_lane_numbers(const subject *s)
{
    uint32_t vector[MOST_LANES];
    s->suite->lane_index(vector);
    for (size_t i = 0; i < s->lanes; i++)
        expect(vector[i] == i, s, "lane_index", i);
    for (size_t k = 0; k <= s->lanes + 2; k++) {
        size_t n = k <= s->lanes + 1 ? k : SIZE_MAX / 2 + 1;
        s->suite->first_lanes(n, vector);
        for (size_t i = 0; i < s->lanes; i++)
            expect(vector[i] == (i < n), s, "first_lanes", n);
    }
}

/* All lanes alike, and then each lane in turn unlike the others. */
static void check_any_and_all(const subject *s, uint32_t background)
{
    for (size_t odd = 0; odd <= s->lanes; odd++) {
        uint32_t vector[MOST_LANES];
        size_t ones = 0;
        for (size_t i = 0; i < s->lanes; i++) {
            vector[i] = background ^ (i == odd);
            ones += vector[i];
        }
        bool answers[6];
        s->suite->any_and_all(vector, answers);
        for (int k = 0; k < 6; k += 2) {
            expect(answers[k] == (ones > 0), s, "any", odd);
            expect(answers[k + 1] == (ones == s->lanes), s, "all", odd);
        }
    }
}

int main(void)
{
    subject subjects[2 * SBI_COUNT(VARIANTS)];
    size_t count = 0;
    const lane_suite *const *depths[] = {shallow_lanes, deep_lanes};
    for (size_t d = 0; d < SBI_COUNT(depths); d++) {
        size_t first = count;
        for (size_t v = 0; v < SBI_COUNT(VARIANTS); v++)
            if (sbi_cpu_runs(VARIANTS[v]))
                subjects[count++] = (subject){VARIANTS[v], depths[d][v], depths[d][v]->lanes()};
        check_against_twins(depths[d][SBI_BASELINE_VARIANT], subjects + first, count - first);
    }

    guarded memory = guarded_new(MOST_LANES * sizeof(uint64_t));
    for (const subject *s = subjects; s < subjects + count; s++) {
        for (int kind = 0; kind < 4; kind++)
            for (guarded_side side = 0; side < GUARDED_SIDES; side++)
                check_partial_access(s, kind, memory, side);
        check_lane_numbers(s);
        check_any_and_all(s, 0);
        check_any_and_all(s, 1);
        printf("tested %s with %zu lanes: %zu operations\n", s->variant, s->lanes,
               s->suite->operation_count);
    }
    guarded_free(memory);
    printf("%d failures\n", failures);
    return failures != 0;
}
