/* How array kernels (sums, rows, matrices, streams...) join `samebits sweep`, `bench`,
 * `fingerprint` and `info`.
 *
 * A family is one file, families/NAME.c, that defines `const array_kernel NAME_family[]`, ended by
 * {0}; meson.build lists the names. The command chooses targets and thread counts, seeds the
 * inputs, frees the memory and prints, so a callback only calls its kernel:
 *
 *     static void sweep_sum(probe *p, const array_kernel *kernel)
 *     {
 *         for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
 *             float *x = probe_inputs(p, SB_F32, INPUT_WIDE, n);
 *             float whole = sb_sum_f32(n, x);
 *             probe_shuffle(p, sizeof *x, n, x);
 *             float shuffled = sb_sum_f32(n, x);
 *             probe_compare(p, "order", SB_F32, 1, &whole, &shuffled, "length %zu", n);
 *         }
 *     }
 *
 *     const array_kernel reduce_family[] = {
 *         {"sum_f32", SB_CORRECTLY_ROUNDED, SB_F32, sweep_sum, record_sum, bench_sum, NULL},
 *         {0},
 *     };
 */
#ifndef SAMEBITS_COMMAND_FAMILY_H
#define SAMEBITS_COMMAND_FAMILY_H

#include "common/inputs.h"

#include <samebits.h>

/* One run of one callback. */
typedef struct probe probe;

typedef struct array_kernel array_kernel;
typedef void probe_callback(probe *p, const array_kernel *kernel);

struct array_kernel {
    const char *name; /* the C function without "sb_"; users may leave out the type suffix */
    sb_class result_class;
    sb_type type; /* of the input */

    /* Computes the same thing in two ways and calls probe_compare(). Runs on every target, and once
     * more with threads. Aim at 20 ms on the scalar target. */
    probe_callback *sweep;

    /* Passes results for fixed sizes to probe_record(). They make the fingerprint, and sweep
     * compares them across targets and thread counts, so include one case large enough to be
     * shared among threads. Aim at 20 ms on the scalar target. Changing what a released kernel
     * records needs a new FINGERPRINT_VERSION. */
    probe_callback *record;

    /* Calls probe_time() for each size worth a row. May be null. */
    probe_callback *bench;

    const void *data; /* for callbacks that serve several kernels */
};

/* Memory and inputs. Blocks are zeroed, aligned to 64 bytes, never null, and freed when the
 * callback returns. Every run of a callback draws the same numbers. */
void *probe_alloc(probe *p, size_t n, size_t size);
void *probe_inputs(probe *p, sb_type type, input_kind kind, size_t n);
rng *probe_rng(probe *p);

/* A number in [0, bound). C leaves the order of arguments open: draw once in a statement. */
size_t probe_below(probe *p, size_t bound);

/* Reorders n elements of 1, 2, 4 or 8 bytes. */
void probe_shuffle(probe *p, size_t size, size_t n, void *array);

/* The user's --max-length, and the length to try after n: each up to 70, then those around powers
 * of two, then the maximum. 0 after that, or once a check has failed. */
size_t probe_max_length(const probe *p);
size_t probe_next_length(const probe *p, size_t n);

/* Fails the kernel, with sb_last_error(), unless the status is SB_OK. */
bool probe_ok(probe *p, sb_status status);

/* Fails the kernel unless n elements have the same bits. `check` is a literal that names what was
 * varied: "order", "split", "padding", "batch", "layout"... The format describes the case. Only
 * the first failure is kept. For integers and masks, pass PROBE_U8, PROBE_U32 or PROBE_U64. */
enum { PROBE_U8 = 16, PROBE_U32, PROBE_U64 };
bool probe_compare(probe *p, const char *check, int type, size_t n, const void *expected,
                   const void *got, const char *format, ...) __attribute__((format(printf, 7, 8)));

/* Adds n results, of an sb_type or a PROBE_ type, to the kernel's record. */
void probe_record(probe *p, int type, size_t n, const void *results);

/* One row of `samebits bench`. */
typedef struct timed_case {
    size_t elements;                 /* the divisor of "ns/element": multiply-adds for a product */
    size_t bytes;                    /* read and written by one call */
    void (*run)(void *context);      /* one call of the kernel */
    void (*baseline)(void *context); /* the same work as a plain C loop over libm, or null */
    void *context;
} timed_case;

/* Times the case on every target. The format gives its size in a few characters: "64x1024". */
void probe_time(probe *p, const timed_case *timed, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for a product, whose rows also give GFLOP/s. */
void probe_time_product(probe *p, const timed_case *timed, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Finds the length from which each SIMD target beats the scalar one. *n is the length that `run`
 * takes from its context; it is tried up to CROSSOVER_LENGTH, which the arrays must hold. */
enum { CROSSOVER_LENGTH = 1024 };
void probe_time_crossover(probe *p, void (*run)(void *context), void *context, size_t *n);

#endif
