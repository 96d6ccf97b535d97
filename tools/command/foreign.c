/* On x86-64 and AArch64, integers and pointers travel in the same registers, and a function ignores
 * arguments beyond its own. So one call with a list of machine words serves any order of
 * parameters, and a length of any integer type. */
#include "foreign.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_PARAMETERS = 8 };

typedef enum role { NOTHING, N, N_ADDRESS, BYTES, X, X2, Y, XY, INCX, INCX2, INCY, ROLES } role;
static const char *const ROLE_NAMES[ROLES] = {"null", "n",  "&n",   "bytes", "x",   "x2",
                                              "y",    "xy", "incx", "incx2", "incy"};

typedef struct foreign {
    void (*function)(void);
    sb_type type;
    role parameters[MAX_PARAMETERS];
    int uses[ROLES];
} foreign;

typedef uintptr_t word;
typedef void word_function(word, word, word, word, word, word, word, word);

#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
static void
call_strided(void *context, size_t n, const void *a, ptrdiff_t a_stride, const void *b,
             ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    const foreign *f = context;
    size_t bytes = n * sb_type_size(f->type);
    if (f->uses[XY] != 0) {
        memmove(y, a, bytes);
    }
    const word words[ROLES] = {[N] = n,
                               [N_ADDRESS] = (word)&n,
                               [BYTES] = bytes,
                               [X] = (word)a,
                               [X2] = (word)b,
                               [Y] = (word)y,
                               [XY] = (word)y,
                               [INCX] = (word)a_stride,
                               [INCX2] = (word)b_stride,
                               [INCY] = (word)y_stride};
    const role *p = f->parameters;
    ((word_function *)f->function)(words[p[0]], words[p[1]], words[p[2]], words[p[3]], words[p[4]],
                                   words[p[5]], words[p[6]], words[p[7]]);
}

static void call_contiguous(void *context, size_t n, const void *a, const void *b, void *y)
{
    call_strided(context, n, a, 1, b, 1, y, 1);
}

static void call_scalar(void *context, size_t n, const void *a, const void *b, void *y)
{
    const foreign *f = context;
    for (size_t i = 0; i < n; i++) {
        if (f->type == SB_F32) {
            float x = ((const float *)a)[i];
            ((float *)y)[i] =
                b == NULL ? ((float (*)(float))f->function)(x)
                          : ((float (*)(float, float))f->function)(x, ((const float *)b)[i]);
        } else {
            double x = ((const double *)a)[i];
            ((double *)y)[i] =
                b == NULL ? ((double (*)(double))f->function)(x)
                          : ((double (*)(double, double))f->function)(x, ((const double *)b)[i]);
        }
    }
}

/* The type with this name, or -1. */
static int find_type(const char *name)
{
    for (int type = 0; sb_type_name((sb_type)type) != NULL; type++) {
        if (strcmp(name, sb_type_name((sb_type)type)) == 0) {
            return type;
        }
    }
    return -1;
}

static sb_type read_type(const char *name, sb_type otherwise)
{
    if (name != NULL && find_type(name) < 0) {
        die("a type is f16, bf16, f32 or f64, not '%.100s'", name);
    }
    return name != NULL ? (sb_type)find_type(name) : otherwise;
}

static void read_parameters(foreign *f, const char *signature)
{
    size_t count = 0;
    for (const char *at = signature; *(at += strspn(at, ", ")) != '\0';) {
        size_t length = strcspn(at, ", ");
        int found = 0;
        while (found < ROLES && (strlen(ROLE_NAMES[found]) != length ||
                                 strncmp(at, ROLE_NAMES[found], length) != 0)) {
            found++;
        }
        if (found == ROLES) {
            die("unknown parameter '%.*s' in --signature; see `samebits sweep --help`", (int)length,
                at);
        }
        if (count == MAX_PARAMETERS) {
            die("--signature has more than %d parameters", MAX_PARAMETERS);
        }
        f->parameters[count++] = (role)found;
        f->uses[found]++;
        at += length;
    }
    const int *uses = f->uses;
    if (uses[N] + uses[N_ADDRESS] + uses[BYTES] != 1 || uses[X] + uses[XY] != 1 ||
        uses[Y] + uses[XY] != 1 || uses[X2] > 1) {
        die("--signature needs one length, and either x and y or xy, as in n,x,y");
    }
}

static void (*load(const char *library, const char *symbol))(void)
{
    /* dlopen() does not look in the current folder for a bare name. */
    char path[4096];
    bool is_here = strchr(library, '/') == NULL && access(library, F_OK) == 0;
    (void)snprintf(path, sizeof path, "%s%s", is_here ? "./" : "", library);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (handle == NULL) {
        die("cannot load the library: %s", dlerror());
    }
    void *address = dlsym(handle, symbol);
    if (address == NULL) {
        die("%.400s exports no '%.200s'; `nm -D` lists its symbols, and C++ needs extern \"C\"",
            library, symbol);
    }
    void (*function)(void);
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

sb_sweep_subject foreign_subject(const request *r)
{
    static foreign f;
    const char *suffix = strrchr(r->symbol, '_');
    int named = suffix != NULL ? find_type(suffix + 1) : -1;
    f.type = read_type(r->type, named < 0 ? SB_F32 : (sb_type)named);
    sb_sweep_subject subject = {.struct_size = sizeof subject,
                                .name = r->symbol,
                                .input_type = f.type,
                                .output_type = read_type(r->output_type, f.type),
                                .context = &f};

    const char *signature = r->signature != NULL ? r->signature : "n,x,y";
    bool scalar = strcmp(signature, "scalar") == 0 || strcmp(signature, "scalar2") == 0;
    if (scalar) {
        if (f.type != SB_F32 && f.type != SB_F64) {
            die("a scalar function takes f32 or f64");
        }
        subject.arity = strcmp(signature, "scalar2") == 0 ? 2 : 1;
        subject.contiguous = call_scalar;
    } else {
        read_parameters(&f, signature);
        subject.arity = 1 + f.uses[X2];
        subject.contiguous = call_contiguous;
        if (f.uses[INCX] + f.uses[INCX2] + f.uses[INCY] != 0) {
            if (f.uses[INCX] != 1 || f.uses[INCY] != 1 || f.uses[INCX2] != f.uses[X2] ||
                f.uses[XY] != 0) {
                die("--signature needs separate x and y, and a stride for each array or for none");
            }
            subject.strided = call_strided;
        }
    }
    if ((scalar || f.uses[XY] != 0) && subject.output_type != f.type) {
        die("the signature %s has one type for input and output", signature);
    }
    f.function = load(r->library, r->symbol);
    say("%s as %s to %s, with the signature %s\n", r->symbol, sb_type_name(f.type),
        sb_type_name(subject.output_type), signature);
    return subject;
}
