/* Saves a call of BLAS: a file for each argument, in the caller's layout with zeros in the gaps,
 * and a script that makes the call again. */
#define _GNU_SOURCE
#include "blas.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char REPLAY_START[] =
    "\"\"\"Makes one call of BLAS again. To try another library, give its path.\"\"\"\n"
    "import ctypes, pathlib, sys\n\n"
    "saved = {path.name: path.read_bytes() for path in pathlib.Path(__file__).parent.iterdir()}\n"
    "size, room, integer = max(map(len, saved.values())) + 16, {}, ctypes.c_int64\n\n"
    "def at(name, kind=ctypes.c_char * size):\n"
    "    room[name] = bytearray(saved.get(name, b'').ljust(size, b'\\0'))\n"
    "    return kind.from_buffer(room[name])\n\n"
    "library = ctypes.CDLL(sys.argv[1] if sys.argv[1:] else saved['library'].decode())\n";
static const char REPLAY_END[] =
    "same = all(room[name[0]].startswith(data) for name, data in saved.items() if '.out' in name)\n"
    "print('the same bits as were saved' if same else 'other bits than were saved')\n"
    "sys.exit(not same)\n";

static FILE *open_in(const blas_call *c, const char *name, const char *mode)
{
    char path[PATH_MAX + 96];
    (void)snprintf(path, sizeof path, "%s/%s", c->folder, name);
    FILE *file = fopen(path, mode);
    if (file == NULL)
        (void)fprintf(stderr, "samebits: cannot write %s: %s\n", path, strerror(errno));
    return file;
}

static void close_in(const blas_call *c, FILE *file)
{
    if (file != NULL && (ferror(file) | fclose(file)) != 0)
        (void)fprintf(stderr, "samebits: cannot write in %s: %s\n", c->folder, strerror(errno));
}

static void save(const blas_call *c, const char *name, const void *bytes, size_t size)
{
    FILE *file = open_in(c, name, "we");
    if (file != NULL)
        (void)fwrite(bytes, 1, size, file);
    close_in(c, file);
}

typedef struct {
    FILE *file;
    const char *origin;
} saving;

static void save_stretch(void *context, const char *data, size_t offset, size_t size)
{
    const saving *s = context;
    (void)fseeko(s->file, data + offset - s->origin, SEEK_SET);
    (void)fwrite(data + offset, 1, size, s->file);
}

static void save_operands(const blas_call *c, bool written)
{
    for (const char *role = "abcxy"; *role != '\0'; role++) {
        char name[8];
        (void)snprintf(name, sizeof name, "%c%s", *role, written ? ".out" : "");
        saving s = {NULL, blas_argument(c, *role)};
        for (const blas_operand *x = c->operands; x < c->operands + c->operand_count; x++) {
            if (x->role != *role || (written ? !x->is_written : !x->is_read))
                continue;
            s.file = s.file != NULL ? s.file : open_in(c, name, "we");
            if (s.file != NULL)
                blas_walk(x, save_stretch, &s);
        }
        close_in(c, s.file);
    }
}

static void write_argument(const blas_call *c, FILE *script, char role)
{
    const blas_symbol *s = c->symbol;
    const char name[] = {role, '\0'};
    bool is_scalar = role == 'p' || role == 'q';
    if (is_scalar)
        save(c, name, blas_argument(c, role), blas_scalar_size(c, role));
    if (is_scalar && s->is_cblas && blas_scalar_size(c, role) == s->real_size)
        (void)fprintf(script, "at('%c', ctypes.c_%s)", role,
                      s->real_size == 4 ? "float" : "double");
    else if (strchr("pqabcxyr", role) != NULL)
        (void)fprintf(script, "at('%c')", role);
    else if (strchr("STtUD", role) != NULL && !s->is_cblas)
        (void)fprintf(script, "b'%c'", blas_option(c, role));
    else if (strchr("LSTtUD", role) != NULL)
        (void)fprintf(script, "%d", (int32_t)blas_integer(c, role));
    else
        (void)fprintf(script, s->is_cblas ? "integer(%" PRId64 ")" : "(integer * 1)(%" PRId64 ")",
                      blas_integer(c, role));
    (void)fputs(", ", script);
}

void blas_save_before(const blas_call *c)
{
    const blas_symbol *s = c->symbol;
    Dl_info library;
    if (dladdr(c->site->function, &library) != 0)
        save(c, "library", library.dli_fname, strlen(library.dli_fname));
    save_operands(c, false);
    FILE *script = open_in(c, "replay.py", "we");
    if (script == NULL)
        return;
    bool returns = s->result_size > 0 && strchr(s->roles, 'r') == NULL;
    const char *type = *s->name == 'i' ? "int32" : s->result_size == 4 ? "float" : "double";
    (void)fprintf(script, "%sfunction = library.%s\nfunction.restype = ctypes.c_%s\n", REPLAY_START,
                  c->site->symbol, type);
    (void)fputs("result = function(", script);
    for (const char *role = s->roles; *role != '\0'; role++)
        write_argument(c, script, *role);
    (void)fprintf(script, "%s)\n%s%s", s->is_cblas ? "" : "1, 1, 1, 1",
                  returns ? "room['r'] = bytes(function.restype(result))\n" : "", REPLAY_END);
    close_in(c, script);
}

void blas_save_after(const blas_call *c, const void *result)
{
    save_operands(c, true);
    if (c->symbol->result_size > 0)
        save(c, "r.out", result, c->symbol->result_size);
}
