#include "judge.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

bool is_in_range(unsigned laws, double x, double y)
{
    return !((laws & WITHIN_ONE) && fabs(y) > 1) && !((laws & GATED) && fabs(y) > fabs(x));
}

static const char *fast_fault(const sb_kernel *kernel, operands in, uint64_t got, verdict found)
{
    sb_type type = kernel->output_type;
    double x = element_to_double(type, in.a);
    double y = element_to_double(type, got);
    double nearest = element_to_double(type, found.nearest);
    bool root = fabs(x) == 1 && nearest == 0; /* log(1) */
    if (x == 0 || !isfinite(x) || isnan(nearest) || root)
        return got == found.nearest ? NULL : "wrong at a special value";
    if (!(found.ulp <= kernel->max_ulp))
        return "beyond the error bound";
    if ((got ^ found.nearest) & element_format_of(type).sign)
        return "wrong sign";
    if (!is_in_range(facts_of(kernel->function)->laws, x, y))
        return "out of range";
    return NULL;
}

verdict judge(const sb_kernel *kernel, const oracle_function *function, operands in, uint64_t got)
{
    verdict found = {NULL, 0, 0};
    found.nearest = oracle_result(function, kernel->input_type, kernel->output_type, in.a, in.b);
    if (kernel->result_class == SB_FAST) {
        found.ulp = oracle_ulp_error(function, kernel->output_type, in.a, in.b, got);
        found.fault = fast_fault(kernel, in, got, found);
    } else if (got != found.nearest) {
        found.fault = "not correctly rounded";
    }
    return found;
}

enum { VALUE_BYTES = 56 };

static const char *show(char text[VALUE_BYTES], sb_type type, uint64_t bits)
{
    (void)snprintf(text, VALUE_BYTES, "0x%0*" PRIx64 " = %a", 2 * (int)sb_type_size(type), bits,
                   element_to_double(type, bits));
    return text;
}

void judge_describe(char message[JUDGE_MESSAGE_BYTES], const sb_kernel *kernel, operands in,
                    uint64_t got, verdict found)
{
    char values[4][VALUE_BYTES];
    char error[32] = "";
    if (found.ulp > 0)
        (void)snprintf(error, sizeof error, " (%.4g ULP)", found.ulp);
    bool two = kernel->arity == 2;
    (void)snprintf(message, JUDGE_MESSAGE_BYTES, "%s(%s%s%s) on %s: got %s, expected %s: %s%s",
                   kernel->name, show(values[0], kernel->input_type, in.a), two ? ", " : "",
                   two ? show(values[1], kernel->input_type, in.b) : "", sb_target(),
                   show(values[2], kernel->output_type, got),
                   show(values[3], kernel->output_type, found.nearest), found.fault, error);
}
