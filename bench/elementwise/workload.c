#include "workload.h"

#include "inputs.h"

#include <string.h>

static const function FUNCTIONS[] = {
    {"sqrt", 0, 10, {NULL}},
    {"log", 0, 10, {NULL}},
    {"log2", 0, 10, {NULL}},
    {"log10", 0, 10, {NULL}},
    {"log1p", 0, 10, {NULL}},
    {"pow", 0, 10, {NULL}},
    {"asin", -1, 1, {NULL}},
    {"acos", -1, 1, {NULL}},
    {"atanh", -1, 1, {NULL}},
    {"acosh", 1, 10, {NULL}},
    {"rsqrt", 0, 10, {"sqrt"}},
    {"logit", 0, 1, {"log"}},
    {"sigmoid", -10, 10, {"exp"}},
    {"silu", -10, 10, {"exp"}},
    {"gelu", -10, 10, {"erf"}},
    {"gelu_tanh", -10, 10, {"tanh"}},
    {"softplus", -10, 10, {"exp", "log1p"}},
    {"logsigmoid", -10, 10, {"exp", "log1p"}},
    {"logaddexp", -10, 10, {"exp", "log1p"}},
    {"mish", -10, 10, {"exp", "log1p", "tanh"}},
    {NULL, -10, 10, {NULL}},
};

const function *find_function(const char *name)
{
    const function *entry = FUNCTIONS;
    while (entry->name && strcmp(entry->name, name) != 0)
        entry++;
    return entry;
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
    const function *entry = find_function(kernel->function);
    rng generator = {2026};
    arrays data = {.n = n};
    data.x = make_uniform(&generator, kernel->input_type, n, entry->low, entry->high, 0);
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
