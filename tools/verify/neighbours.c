#include "neighbours.h"

#include "screen.h"

#include <math.h>

/* How far from a midpoint a neighbour's result is: between 2^-this ULP and half as far. At the
 * first, a try in floats fails and one in doubles succeeds. The second is too near for any vector
 * stage; but not for the precise one, where the last would make a pass take hours. */
enum { RETRY_HARDNESS = 14, OPEN_HARDNESS = 22 };

enum { SAMPLED_ONE_CHUNK_IN = 9 }; /* a binade has 8 */

/* The first float from 1/16 up whose result is so hard to round. */
static bool find_f32(const sb_kernel *kernel, int hardness, uint64_t *found)
{
    double reach = ldexp(1, -20 - hardness); /* relative, with room for the screen's margin */
    plan p = plan_for(kernel, 1);
    screen *s = screen_new(&p);
    uint64_t end = element_from_double(SB_F32, 1024);
    block b;
    enclosures e;
    *found = 0;
    for (uint64_t x = element_from_double(SB_F32, 0.0625); s && !*found && x < end; x += BLOCK) {
        block_run(&b, &p, x, end);
        screen_block(s, &b, &e);
        for (size_t i = 0; i < BLOCK && !*found; i++) {
            double y = e.value[i];
            if (!isnan(y) && (float)(y * (1 - reach)) != (float)(y * (1 + reach)) &&
                (int)oracle_hardness(p.function, SB_F32, x + i, 0) == hardness)
                *found = x + i;
        }
    }
    screen_free(s);
    return *found != 0;
}

/* An input whose result as a float is a boundary of the half type. Many functions have none. */
static bool find_open_half(const plan *p, uint64_t *found)
{
    sb_type type = p->kernel->input_type;
    for (*found = 0; *found < p->count; ++*found) {
        double y = element_to_double(SB_F32, oracle_result(p->function, type, SB_F32, *found, 0));
        if (element_from_double(type, y * (1 - 0x1p-40)) !=
            element_from_double(type, y * (1 + 0x1p-40)))
            return true;
    }
    return false;
}

int neighbours_find(const plan *p, neighbour found[MAX_NEIGHBOURS])
{
    sb_type type = p->kernel->input_type;
    if (p->kind == PLAN_LISTED || p->kernel->output_type != type)
        return 0;
    int count = 0;
    found[count++] = (neighbour){"NaN", element_format_of(type).nan, 1};
    if ((p->laws & PERIODIC) && type != SB_F16)
        found[count++] = (neighbour){"huge", element_from_double(type, -1e30), 1};
    if (p->kernel->result_class == SB_FAST || ((p->laws & SLOW) && p->kind == PLAN_F32))
        return count;
    if ((p->laws & TWO_TRIES) && p->kind == PLAN_F32) {
        found[count] = (neighbour){"retry", 0, 1};
        if (!find_f32(p->kernel, RETRY_HARDNESS, &found[count++].bits))
            return -1;
    }
    bool is_sampled = p->kind == PLAN_F32 && !(p->laws & TWO_TRIES);
    found[count] = (neighbour){"open", 0, is_sampled ? SAMPLED_ONE_CHUNK_IN : 1};
    if (p->kind == PLAN_HALF)
        return count + find_open_half(p, &found[count].bits);
    return find_f32(p->kernel, OPEN_HARDNESS, &found[count].bits) ? count + 1 : -1;
}

size_t neighbour_period_on(const char *target)
{
    if (strcmp(target, "scalar") == 0)
        return 0;
    return strncmp(target, "avx", strlen("avx")) == 0 ? 16 : 4;
}
