/* Records a call of BLAS. */
#include "blas.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define ADD(c, ...)                                                                                \
    (void)snprintf((c)->what + strlen((c)->what), sizeof(c)->what - strlen((c)->what), __VA_ARGS__)

static void add_stretch(void *state, const char *data, size_t offset, size_t size)
{
    (void)XXH3_64bits_update(state, data + offset, size);
}

static void add_operands(blas_call *c, bool written)
{
    const char *separator = "";
    for (const blas_operand *x = c->operands; x < c->operands + c->operand_count; x++) {
        if (written ? !x->is_written : !x->is_read)
            continue;
        XXH3_state_t state;
        (void)XXH3_64bits_reset(&state);
        blas_walk(x, add_stretch, &state);
        c->digests[c->digest_count++] = XXH3_64bits_digest(&state);
        ADD(c, "%s%c %c%zu[%" PRId64, separator, x->role,
            x->size > c->symbol->real_size ? 'c' : 'f', 8 * x->size, x->shape[0]);
        if (x->shape[1] >= 0)
            ADD(c, ",%" PRId64, x->shape[1]);
        ADD(c, "]");
        separator = ";";
    }
}

/* Leading dimensions are layout, but an increment's sign gives the order of the elements. */
static uint64_t digest_of_settings(const blas_call *c)
{
    int64_t settings[16] = {0}, *at = settings;
    for (const char *role = "STtUD"; *role != '\0'; role++)
        *at++ = (unsigned char)blas_option(c, *role);
    *at++ = blas_option(c, 'L') == 'R';
    *at++ = blas_integer(c, 'X') < 0;
    *at++ = blas_integer(c, 'Y') < 0;
    for (const char *role = "pq"; *role != '\0'; role++, at += 2)
        if (blas_argument(c, *role) != NULL)
            memcpy(at, blas_argument(c, *role), blas_scalar_size(c, *role));
    return trace_hash(settings, sizeof settings);
}

/* A call that BLAS refuses is not entered, since R's handler never returns from it. */
void blas_before(blas_call *c)
{
    int error = errno;
    bool is_hidden = trace_depth > 0 || trace_is_hidden(c->site);
    int entered = !is_hidden && blas_find_operands(c) ? samebits_trace_enter(CHANNEL_BLAS) : 0;
    c->is_watched = entered != 0;
    if (c->is_watched) {
        ADD(c, "%s\t", c->symbol->name);
        add_operands(c, false);
        ADD(c, "%sother arguments\t", c->digest_count > 0 ? ";" : "");
        c->digests[c->digest_count++] = digest_of_settings(c);
        c->folder = entered == 2 ? samebits_trace_folder(CHANNEL_BLAS) : NULL;
    }
    if (c->folder != NULL)
        blas_save_before(c);
    errno = error;
}

void blas_after(blas_call *c, const void *result)
{
    if (!c->is_watched)
        return;
    int error = errno;
    size_t inputs = c->digest_count;
    (void)blas_find_operands(c);
    add_operands(c, true);
    if (c->symbol->result_size > 0) {
        c->digests[c->digest_count++] = trace_hash(result, c->symbol->result_size);
        ADD(c, "result");
    }
    if (c->folder != NULL)
        blas_save_after(c, result);

    static _Thread_local const trace_site *last_site;
    static _Thread_local char site_text[512];
    if (last_site != c->site) {
        last_site = c->site;
        *site_text = '\0';
        trace_add_site(site_text, sizeof site_text, c->site);
        trace_name_library("BLAS", c->site);
    }
    char place[1024] = "";
    trace_add_python_line(place, sizeof place - sizeof site_text);
    (void)sprintf(place + strlen(place), "%s%s", *place != '\0' ? "\t" : "", site_text);
    samebits_trace_record(CHANNEL_BLAS, &(trace_operation){TRACE_CURED, c->what, "", place, inputs,
                                                           c->digest_count - inputs, c->digests});
    samebits_trace_leave();
    errno = error;
}
