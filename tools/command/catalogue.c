#include "catalogue.h"

#include "families.h"
#include "output.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { NAME_MAX_LENGTH = 63, MAX_SUGGESTIONS = 6 };

static int by_name(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->kernel.name, ((const entry *)b)->kernel.name);
}

static selection all_kernels(void)
{
    size_t capacity = sb_kernel_count();
    for (size_t f = 0; FAMILIES[f].name != NULL; f++) {
        for (const array_kernel *k = FAMILIES[f].kernels; k->name != NULL; k++) {
            capacity++;
        }
    }
    selection all = {allocate(capacity, sizeof(entry)), 0};
    for (size_t i = 0; i < sb_kernel_count(); i++) {
        const sb_kernel *k = sb_kernel_at(i);
        all.entries[all.count++] = (entry){elementwise_callbacks(k), "elementwise", k};
    }
    for (size_t f = 0; FAMILIES[f].name != NULL; f++) {
        for (const array_kernel *k = FAMILIES[f].kernels; k->name != NULL; k++) {
            all.entries[all.count++] = (entry){*k, FAMILIES[f].name, NULL};
        }
    }
    qsort(all.entries, all.count, sizeof(entry), by_name);
    return all;
}

/* Whether the end of a kernel's name only picks a variant: "_fast_f32", "_to_bf16" or "". */
static bool is_variant(const char *end)
{
    static const char *const words[] = {"_fast", "_to", "_f16", "_bf16", "_f32", "_f64"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t length = strlen(words[i]);
        if (strncmp(end, words[i], length) == 0) {
            return is_variant(end + length);
        }
    }
    return *end == '\0';
}

static const char *without_prefix(const char *name)
{
    return name + (strncmp(name, "sb_", 3) == 0 ? 3 : 0);
}

static bool names_kernel(const char *name, const entry *e)
{
    name = without_prefix(name);
    size_t length = strlen(name);
    return strncmp(e->kernel.name, name, length) == 0 && is_variant(e->kernel.name + length);
}

static bool selects(const char *name, const entry *e)
{
    return names_kernel(name, e) || strcmp(without_prefix(name), e->family) == 0 ||
           (e->elementwise != NULL && strcmp(without_prefix(name), e->elementwise->function) == 0);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, NAME_MAX_LENGTH);
    size_t columns = strnlen(b, NAME_MAX_LENGTH);
    size_t d[NAME_MAX_LENGTH + 1][NAME_MAX_LENGTH + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            bool changed = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            d[i][j] = least(d[i - 1][j - 1] + changed, least(d[i - 1][j], d[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                d[i][j] = least(d[i][j], d[i - 2][j - 2] + 1);
            }
        }
    }
    return d[rows][columns];
}

/* Whether the end of a name reads as a type or as "_fast", be it one that exists or not. */
static bool looks_like_variant(const char *end)
{
    static const char *const words[] = {"_fast",   "_to", "_half", "_double", "_float",
                                        "_bfloat", "_f",  "_bf",   "_fp",     "_i",
                                        "_int",    "_u",  "_c"};
    size_t letters = 1 + strspn(end + 1, "abcdefghijklmnopqrstuvwxyz");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strlen(words[i]) == letters && strncmp(end, words[i], letters) == 0) {
            return end[letters + strspn(end + letters, "0123456789")] == '\0';
        }
    }
    return false;
}

/* Dies if the name is that of a function, in a type or variant that it lacks. */
static void refuse_missing_type(const selection *all, const char *name)
{
    char stem[NAME_MAX_LENGTH + 1];
    char kernels[512] = "";
    (void)snprintf(stem, sizeof stem, "%s", name);
    for (char *end; *kernels == '\0' && (end = strrchr(stem, '_')) && looks_like_variant(end);) {
        *end = '\0';
        for (const entry *e = all->entries; e < all->entries + all->count; e++) {
            size_t used = strlen(kernels);
            if (names_kernel(stem, e)) {
                (void)snprintf(kernels + used, sizeof kernels - used, "%s%s", used > 0 ? ", " : "",
                               e->kernel.name);
            }
        }
    }
    if (*kernels != '\0') {
        free(all->entries);
        die("unknown function '%.100s'; %s exists as %s", name, stem, kernels);
    }
}

/* Lists the accepted spellings within the least distance that has any, up to a third of the name.
 */
static _Noreturn void die_unknown(const selection *all, const char *name)
{
    char near[MAX_SUGGESTIONS * (NAME_MAX_LENGTH + 2) + 1] = "";
    size_t found = 0;
    for (size_t reach = 0; found == 0 && reach <= 1 + least(strlen(name) / 3, 4); reach++) {
        for (size_t i = 0; i < all->count; i++) {
            const char *full = all->entries[i].kernel.name;
            for (int length = 1; length <= (int)strlen(full) && found < MAX_SUGGESTIONS; length++) {
                char spelling[NAME_MAX_LENGTH + 1];
                char listed[sizeof spelling + 2];
                (void)snprintf(spelling, sizeof spelling, "%.*s", length, full);
                (void)snprintf(listed, sizeof listed, " %s,", spelling);
                if (is_variant(full + length) && edit_distance(name, spelling) <= reach &&
                    strstr(near, listed) == NULL) {
                    (void)snprintf(near + strlen(near), sizeof near - strlen(near), "%s", listed);
                    found++;
                }
            }
        }
    }
    free(all->entries);
    if (found == 0) {
        die("unknown function '%.100s'; `samebits info` lists them all", name);
    }
    near[strlen(near) - 1] = '\0';
    die("unknown function '%.100s'; near names:%s", name, near);
}

selection select_kernels(size_t count, const char *const *names)
{
    selection all = all_kernels();
    for (size_t n = 0; n < count; n++) {
        size_t i = 0;
        while (i < all.count && !selects(names[n], &all.entries[i])) {
            i++;
        }
        if (i == all.count) {
            refuse_missing_type(&all, names[n]);
            die_unknown(&all, names[n]);
        }
    }
    selection chosen = {all.entries, 0};
    for (size_t i = 0; i < all.count; i++) {
        bool wanted = count == 0;
        for (size_t n = 0; n < count; n++) {
            wanted = wanted || selects(names[n], &all.entries[i]);
        }
        if (wanted) {
            chosen.entries[chosen.count++] = all.entries[i];
        }
    }
    return chosen;
}
