/* samebits info */
#include "command.h"

#include "common/cpu.h"

const char *this_cpu(void)
{
    static char name[200];
    return cpu_name(name, sizeof name);
}

static void describe(const entry *e)
{
    static const char *const classes[] = {"correctly rounded", "recipe", "fast"};
    const sb_kernel *k = e->elementwise;
    json_open(NULL, '{');
    json_string("name", e->kernel.name);
    json_string("family", e->family);
    json_string("class", classes[e->kernel.result_class]);
    json_string("input_type", sb_type_name(e->kernel.type));
    say("%-28s %-12s %s", e->kernel.name, e->family, classes[e->kernel.result_class]);
    if (k != NULL) {
        json_string("output_type", sb_type_name(k->output_type));
        json_string("function", k->function);
        json_integer("arity", (uint64_t)k->arity);
        json_number("max_ulp", k->max_ulp);
        if (k->result_class == SB_FAST) {
            say(", within %g ULP", k->max_ulp);
        }
        say("%s", k->arity == 2 ? ", two inputs" : "");
    }
    say("\n");
    json_close('}');
}

int run_info(const request *r)
{
    say("version        %s\nfast revision  %d\nbuild          %s\n", sb_version(),
        sb_fast_revision(), sb_build_info());
    say("cpu            %s\ntarget         %s\ntargets       ", this_cpu(), sb_target());
    json_integer("fast_revision", (uint64_t)sb_fast_revision());
    json_string("build", sb_build_info());
    json_string("cpu", this_cpu());
    json_string("target", sb_target());
    json_open("targets", '[');
    for (size_t i = 0; i < sb_target_count(); i++) {
        say(" %s", sb_target_at(i));
        json_string(NULL, sb_target_at(i));
    }
    json_close(']');

    say("\n\n%-28s %-12s %s\n", "kernel", "family", "class");
    json_open("kernels", '[');
    for (size_t i = 0; i < r->kernels.count; i++) {
        describe(&r->kernels.entries[i]);
    }
    json_close(']');
    return 0;
}
