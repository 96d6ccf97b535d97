/* MKL's vector math, if SAMEBITS_MKL names the folder of its libraries.
 *
 * On AMD CPUs MKL's public functions take a slow generic path, and a win there says little. So this
 * calls the code that they pick on Intel's, at the width of our target, by its exported name. */
#include "calls.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *ours, *theirs;
} NAMES[] = {
    {"exp", "Exp"},     {"exp2", "Exp2"},     {"exp10", "Exp10"}, {"expm1", "Expm1"},
    {"log", "Ln"},      {"log2", "Log2"},     {"log10", "Log10"}, {"log1p", "Log1p"},
    {"sqrt", "Sqrt"},   {"rsqrt", "InvSqrt"}, {"cbrt", "Cbrt"},   {"sin", "Sin"},
    {"cos", "Cos"},     {"tan", "Tan"},       {"asin", "Asin"},   {"acos", "Acos"},
    {"atan", "Atan"},   {"sinh", "Sinh"},     {"cosh", "Cosh"},   {"tanh", "Tanh"},
    {"asinh", "Asinh"}, {"acosh", "Acosh"},   {"atanh", "Atanh"}, {"erf", "Erf"},
    {"erfc", "Erfc"},   {"pow", "Pow"},       {"atan2", "Atan2"}, {"hypot", "Hypot"},
};

static void *open_library(const char *name)
{
    const char *folder = getenv("SAMEBITS_MKL");
    void *handle = NULL;
    for (int version = 3; folder != NULL && handle == NULL && version >= 2; version--) {
        char path[4096];
        snprintf(path, sizeof path, "%s/libmkl_%s.so.%d", folder, name, version);
        handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    }
    return handle;
}

/* MKL's own tag for the code of our target. */
static const char *code_tag(void)
{
    return strcmp(sb_target(), "avx2") == 0     ? "L9"
           : strcmp(sb_target(), "avx512") == 0 ? "Z0"
                                                : NULL;
}

static void *open_vector_math(void)
{
    char name[32];
    snprintf(name, sizeof name, "vml_%s", sb_target());
    return code_tag() != NULL && open_library("core") != NULL ? open_library(name) : NULL;
}

static void run_unary(void *context)
{
    const call *c = context;
    ((void (*)(int, const void *, void *))c->pieces[0])((int)c->data.n, c->data.x, c->data.y);
}

static void run_binary(void *context)
{
    const call *c = context;
    ((void (*)(int, const void *, const void *, void *))c->pieces[0])((int)c->data.n, c->data.x,
                                                                      c->data.x2, c->data.y);
}

call_loop mkl_loop(contestant who, const sb_kernel *kernel, call *storage)
{
    void *library = open_vector_math();
    for (size_t i = 0; library != NULL && i < sizeof NAMES / sizeof *NAMES; i++) {
        if (strcmp(NAMES[i].ours, kernel->function) != 0)
            continue;
        char name[64];
        snprintf(name, sizeof name, "mkl_vml_kernel_%c%s_%s%synn",
                 kernel->input_type == SB_F32 ? 's' : 'd', NAMES[i].theirs, code_tag(),
                 who == MKL_HIGH_ACCURACY ? "HA" : "LA");
        void *address = dlsym(library, name);
        memcpy(&storage->pieces[0], &address, sizeof address);
        return address == NULL ? NULL : kernel->arity == 1 ? run_unary : run_binary;
    }
    return NULL;
}

void print_mkl_note(void)
{
    if (open_vector_math() != NULL)
        printf("MKL ran its %s code (libmkl_vml_%s, tag %s), called directly.\n\n", sb_target(),
               sb_target(), code_tag());
    else if (getenv("SAMEBITS_MKL") != NULL)
        printf("SAMEBITS_MKL holds no MKL code for %s.\n\n", sb_target());
}
