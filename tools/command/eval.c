/* samebits eval */
#include "command.h"
#include "common/call.h"
#include "common/show.h"

/* JSON has no infinity or NaN, and readers would round a 64-bit pattern, so all are strings. */
static void json_element(const char *key, sb_type type, uint64_t bits)
{
    char hex[32];
    (void)snprintf(hex, sizeof hex, "%a", element_to_double(type, bits));
    json_open(key, '{');
    json_string("bits", show_bits(sb_type_size(type), bits).text);
    json_string("decimal", show_decimal(type, bits).text);
    json_string("hex", hex);
    json_close('}');
}

static void evaluate(const sb_kernel *k, const user_value *values)
{
    uint64_t inputs[2] = {0};
    json_open(NULL, '{');
    json_string("kernel", k->name);
    json_open("inputs", '[');
    say("%s", k->name);
    for (int i = 0; i < k->arity; i++) {
        inputs[i] = value_bits(&values[i], k->input_type);
        json_element(NULL, k->input_type, inputs[i]);
        say("%s%s", i == 0 ? " of " : ", ", show_element(k->input_type, inputs[i]).text);
    }
    json_close(']');
    uint64_t result = call_alone(k, inputs[0], inputs[1]);
    json_element("result", k->output_type, result);
    json_close('}');
    say(" = %s\n", show_element(k->output_type, result).text);
}

int run_eval(const request *r)
{
    const entry *end = r->kernels.entries + r->kernels.count;
    for (const entry *e = r->kernels.entries; e < end; e++) {
        if (r->values.count % (size_t)e->elementwise->arity != 0) {
            die("%s takes values in pairs, and %zu is an odd number of them", e->kernel.name,
                r->values.count);
        }
    }
    json_string("target", sb_target());
    json_open("results", '[');
    for (const entry *e = r->kernels.entries; e < end; e++) {
        for (size_t i = 0; i < r->values.count; i += (size_t)e->elementwise->arity) {
            evaluate(e->elementwise, &r->values.items[i]);
        }
    }
    json_close(']');
    return 0;
}
