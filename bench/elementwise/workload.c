#include "workload.h"

#include "inputs.h"

#include <string.h>

/* For the formulas of formulas.h. */
static const struct {
    const char *function;
    const char *pieces[MAX_PIECES];
} FORMULAS[] = {
    {"rsqrt", {"sqrt"}},
    {"logit", {"log"}},
    {"sigmoid", {"exp"}},
    {"silu", {"exp"}},
    {"gelu", {"erf"}},
    {"gelu_tanh", {"tanh"}},
    {"softplus", {"exp", "log1p"}},
    {"logsigmoid", {"exp", "log1p"}},
    {"logaddexp", {"exp", "log1p"}},
    {"mish", {"exp", "log1p", "tanh"}},
    {NULL, {NULL}},
};

const char *const *pieces_of(const char *function)
{
    size_t i = 0;
    while (FORMULAS[i].function && strcmp(FORMULAS[i].function, function) != 0)
        i++;
    return FORMULAS[i].pieces;
}

range range_of(const char *function)
{
    const function_facts *facts = facts_of(function);
    /* The logarithms share one range, though log1p's domain starts lower. */
    double low = isinf(facts->high) && isfinite(facts->low) ? fmax(facts->low, 0) : facts->low;
    return (range){(int)fmax(low, -10), (int)fmin(facts->high, 10)};
}

bool in_list(const char *list, const char *word)
{
    while (*list) {
        size_t length = strcspn(list, " ");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

static void *make_uniform(rng *generator, sb_type type, size_t n, int low, int high, unsigned slot)
{
    size_t size = sb_type_size(type);
    void *array = bench_alloc(n * size, slot);
    for (size_t i = 0; i < n; i++)
        element_store(size, array, i, input_uniform(generator, type, low, high));
    return array;
}

arrays make_arrays(const sb_kernel *kernel, size_t n)
{
    range first = range_of(kernel->function);
    rng generator = {2026};
    arrays data = {.n = n};
    data.x = make_uniform(&generator, kernel->input_type, n, first.low, first.high, 0);
    data.x2 =
        kernel->arity == 1 ? data.x : make_uniform(&generator, kernel->input_type, n, -10, 10, 0);
    data.y = bench_alloc(n * sb_type_size(kernel->output_type), 1);
    return data;
}

void free_arrays(arrays data)
{
    if (data.x2 != data.x)
        bench_free(data.x2);
    bench_free(data.x);
    bench_free(data.y);
}
