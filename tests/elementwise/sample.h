/* Inputs with known results for any kernel, and ways to run it on them. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "judge.h"
#include "records.h"
#include "support.h"
#include "tools/common/call.h"

enum { SAMPLE_SIZE = 331, MARKER = 0xa5 };

/* Packed elements of any type. */
typedef struct sample_array {
    _Alignas(uint64_t) unsigned char bytes[SAMPLE_SIZE * sizeof(uint64_t)];
} sample_array;

/* Ordinary inputs, shuffled with special, constructed and hard ones. */
typedef struct sample {
    const sb_kernel *kernel;
    size_t input_size;
    size_t output_size;
    sample_array a;
    sample_array b;
    sample_array expected;
} sample;

/* for (size_t k = 0; sample_at(k, &s); k++) visits every kernel. */
bool sample_at(size_t index, sample *s);
operands sample_operands(const sample *s, size_t i);

/* The oracle's result; for a fast kernel its own on this input alone, once the oracle accepts it.
 */
uint64_t expected_result(const sb_kernel *kernel, operands in);
const oracle_function *oracle_of(const sb_kernel *kernel);

/* The recorded hardest inputs. Returns their count. */
size_t hardest_inputs(const sb_kernel *kernel, operands hardest[RECORDS_MAX_HARDEST]);

/* sb_apply() or sb_apply2(). One-input kernels ignore b. */
sb_status call_strided(const sb_kernel *kernel, size_t n, const void *a, ptrdiff_t a_stride,
                       const void *b, ptrdiff_t b_stride, void *y, ptrdiff_t y_stride);

/* Ends the test, naming the input, unless y holds the results of elements first, first + 1 ... of
 * the sample, which wraps around. */
void assert_results(const sample *s, size_t first, size_t n, const void *y, const char *layout);

/* Copies those elements' inputs. b may be null. */
void copy_inputs(const sample *s, size_t first, size_t n, void *a, void *b);

#endif
