/* sincos, which has two outputs and so is no sb_kernel, for sweep and fingerprint. */
#include "command/family.h"

#include <stdio.h>

static void sincos_of(sb_type type, size_t n, const void *x, void *sine, void *cosine)
{
    if (type == SB_F64)
        sb_sincos_f64(n, x, sine, cosine);
    else if (type == SB_F32)
        sb_sincos_f32(n, x, sine, cosine);
    else
        (type == SB_F16 ? sb_sincos_f16 : sb_sincos_bf16)(n, x, sine, cosine);
}

static void *apart(probe *p, const char *function, sb_type type, size_t n, const void *x)
{
    char name[16];
    (void)snprintf(name, sizeof name, "%s_%s", function, sb_type_name(type));
    void *y = probe_alloc(p, n, sb_type_size(type));
    probe_ok(p, sb_apply(sb_find_kernel(name), n, x, 1, y, 1));
    return y;
}

/* Against sin and cos, which have sweeps of their own. Each output takes its turn in x's place. */
static void sweep_sincos(probe *p, const array_kernel *kernel)
{
    sb_type type = kernel->type;
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        void *x = probe_inputs(p, type, INPUT_ANY, n);
        void *sine = apart(p, "sin", type, n, x);
        void *cosine = apart(p, "cos", type, n, x);
        void *y[] = {probe_alloc(p, n, sb_type_size(type)), probe_alloc(p, n, sb_type_size(type)),
                     x};
        size_t first = n % 3;
        size_t second = (n + 1) % 3;
        sincos_of(type, n, x, y[first], y[second]);
        probe_compare(p, "in-place", type, n, sine, y[first], "sines, length %zu", n);
        probe_compare(p, "in-place", type, n, cosine, y[second], "cosines, length %zu", n);
    }
}

static void record_sincos(probe *p, const array_kernel *kernel)
{
    enum { COUNT = 4096 };
    void *x = probe_inputs(p, kernel->type, INPUT_ANY, COUNT);
    void *cosine = probe_alloc(p, COUNT, sb_type_size(kernel->type));
    sincos_of(kernel->type, COUNT, x, x, cosine);
    probe_record(p, kernel->type, COUNT, x);
    probe_record(p, kernel->type, COUNT, cosine);
}

const array_kernel sincos_family[] = {
    {"sincos_f16", SB_CORRECTLY_ROUNDED, SB_F16, sweep_sincos, record_sincos, NULL, NULL},
    {"sincos_bf16", SB_CORRECTLY_ROUNDED, SB_BF16, sweep_sincos, record_sincos, NULL, NULL},
    {"sincos_f32", SB_CORRECTLY_ROUNDED, SB_F32, sweep_sincos, record_sincos, NULL, NULL},
    {"sincos_f64", SB_CORRECTLY_ROUNDED, SB_F64, sweep_sincos, record_sincos, NULL, NULL},
    {0},
};
