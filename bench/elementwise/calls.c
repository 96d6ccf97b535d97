/* SLEEF, libmvec and libm are searched by name at run time, because each version of them has a
 * different set of functions. */
#include "calls.h"
#include "workload.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

const char *const CONTESTANT_NAMES[CONTESTANT_COUNT] = {
    "samebits", "SLEEF 1 ULP", "SLEEF 3.5 ULP", "libmvec", "Highway", "XNNPACK",
    "hardware", "libm loop",   "MKL HA",        "MKL LA",  "our f32",
};

typedef struct vector_unit {
    const char *target;
    size_t bytes;
    const char *sleef_suffix;
    char libmvec_letter;
    call_loop (*loop)(contestant, const sb_kernel *);
} vector_unit;

static const vector_unit UNITS[] = {
#ifdef HAVE_AVX2
    {"avx2", 32, "avx2", 'd', vector_loop_avx2},
#endif
#ifdef HAVE_AVX512
    {"avx512", 64, "avx512f", 'e', vector_loop_avx512},
#endif
#ifdef HAVE_NEON
    {"neon", 16, "advsimd", 'n', vector_loop_neon},
#endif
    {NULL, 0, NULL, 0, NULL},
};

static const vector_unit *current_unit(void)
{
    for (const vector_unit *unit = UNITS; unit->target; unit++)
        if (strcmp(unit->target, sb_target()) == 0)
            return unit;
    return NULL;
}

static any_function find_symbol(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW); /* stays open: the caller keeps the address */
    void *address = handle ? dlsym(handle, name) : NULL;
    any_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

static any_function find_in_sleef(contestant who, const char *piece, sb_type type,
                                  const vector_unit *unit)
{
    /* SLEEF's precise sqrt has no tag, and its precise hypot and erfc have their own. */
    static const char *const PRECISE[] = {"u10", "", "u05", "u15", NULL};
    static const char *const FAST[] = {"u35", NULL};

    any_function function = NULL;
    for (const char *const *tag = who == SLEEF_1_ULP ? PRECISE : FAST; *tag && !function; tag++) {
        char name[64];
        snprintf(name, sizeof name, "Sleef_%s%c%zu_%s%s", piece, type == SB_F32 ? 'f' : 'd',
                 unit->bytes / sb_type_size(type), *tag, unit->sleef_suffix);
        function = find_symbol("libsleef.so.3", name);
    }
    return function;
}

static any_function find_piece(contestant who, const char *piece, int arity, sb_type type)
{
    const char *suffix = type == SB_F32 ? "f" : "";
    char name[64];
    if (who == LIBM) {
        snprintf(name, sizeof name, "%s%s", piece, suffix);
        return find_symbol("libm.so.6", name);
    }
    const vector_unit *unit = current_unit();
    if (who != LIBMVEC)
        return find_in_sleef(who, piece, type, unit);
    snprintf(name, sizeof name, "_ZGV%cN%zu%s_%s%s", unit->libmvec_letter,
             unit->bytes / sb_type_size(type), arity == 2 ? "vv" : "v", piece, suffix);
    return find_symbol("libmvec.so.1", name);
}

static bool link_pieces(contestant who, const sb_kernel *kernel, call *storage)
{
    const char *const *pieces = pieces_of(kernel->function);
    if (!pieces[0]) {
        storage->pieces[0] = find_piece(who, kernel->function, kernel->arity, kernel->input_type);
        return storage->pieces[0] != NULL;
    }
    for (size_t i = 0; i < MAX_PIECES && pieces[i]; i++) {
        storage->pieces[i] = find_piece(who, pieces[i], 1, kernel->input_type);
        if (!storage->pieces[i])
            return false;
    }
    return true;
}

static void run_ours_unary(void *context)
{
    const call *c = context;
    ((void (*)(size_t, const void *, void *))c->pieces[0])(c->data.n, c->data.x, c->data.y);
}

static void run_ours_binary(void *context)
{
    const call *c = context;
    ((void (*)(size_t, const void *, const void *, void *))c->pieces[0])(c->data.n, c->data.x,
                                                                         c->data.x2, c->data.y);
}

static call_loop find_loop(contestant who, const sb_kernel *kernel, call *storage)
{
    if (who == OURS) {
        storage->pieces[0] = kernel->contiguous;
        return kernel->arity == 1 ? run_ours_unary : run_ours_binary;
    }
    if (who == OURS_IN_F32 || is_half(kernel->input_type))
        return NULL;
    if (who == LIBM)
        return link_pieces(who, kernel, storage) ? scalar_loop(kernel) : NULL;
    if (who == MKL_HIGH_ACCURACY || who == MKL_LOW_ACCURACY)
        return mkl_loop(who, kernel, storage);
    if (who == XNNPACK)
        return bench_on_best_target() ? xnnpack_loop(kernel) : NULL;

    const vector_unit *unit = current_unit();
    if (!unit)
        return NULL;
    bool inlined = who == HIGHWAY || who == HARDWARE;
    return inlined || link_pieces(who, kernel, storage) ? unit->loop(who, kernel) : NULL;
}

bench_case make_case(contestant who, const sb_kernel *kernel, call *storage)
{
    return (bench_case){.run = find_loop(who, kernel, storage), .context = storage};
}
