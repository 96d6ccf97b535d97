/* The samebits command. docs/command.md is its manual. */
#include "command.h"

static const subcommand SUBCOMMANDS[] = {
    {"run", run_program, RUN_HELP},
    {"check", run_check, CHECK_HELP},
    {"trace", run_trace, TRACE_HELP},
    {"diff", run_diff, DIFF_HELP},
    {"sweep", run_sweep, SWEEP_HELP},
    {"bench", run_bench, BENCH_HELP},
    {"eval", run_eval, EVAL_HELP},
    {"info", run_info, INFO_HELP},
    {"fingerprint", run_fingerprint, FINGERPRINT_HELP},
};

static bool has_flag(int count, char **arguments, const char *flag)
{
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], flag) == 0) {
            return true;
        }
    }
    return false;
}

static const subcommand *find_subcommand(const char *name)
{
    const subcommand *nearest = SUBCOMMANDS;
    for (size_t i = 0; i < sizeof SUBCOMMANDS / sizeof *SUBCOMMANDS; i++) {
        if (edit_distance(name, SUBCOMMANDS[i].name) < edit_distance(name, nearest->name)) {
            nearest = &SUBCOMMANDS[i];
        }
    }
    if (strcmp(name, nearest->name) == 0) {
        return nearest;
    }
    if (edit_distance(name, nearest->name) <= 2) {
        die("unknown command '%.100s'; did you mean %s?", name, nearest->name);
    }
    die("unknown command '%.100s'; see `samebits --help`", name);
}

int main(int argc, char **argv)
{
    bool help = false;
    int at = 1;
    for (; at < argc && (strcmp(argv[at], "--json") == 0 || strcmp(argv[at], "help") == 0); at++) {
        help = help || argv[at][0] == 'h';
    }
    int own = at < argc ? at + 1 + own_arguments(argv[at], argc - at - 1, argv + at + 1) : argc;
    help = help || has_flag(own, argv, "--help") || has_flag(own, argv, "-h");
    output_begin(!help && has_flag(own, argv, "--json"));

    if (help) {
        say("%s", at < argc && argv[at][0] != '-' ? find_subcommand(argv[at])->help : MAIN_HELP);
        return output_end(0);
    }
    if (has_flag(own, argv, "--version")) {
        say("samebits %s\n", sb_version());
        json_string("version", sb_version());
        return output_end(0);
    }
    if (at >= argc) {
        die("give a command: run, check, trace, diff, sweep, bench, eval, info or fingerprint; see "
            "`samebits "
            "--help`");
    }
    const subcommand *command = find_subcommand(argv[at]);
    static request r; /* stays reachable when die() exits */
    request_read(&r, command->name, argc - at - 1, argv + at + 1);
    json_string("command", command->name);
    json_string("version", sb_version());
    int status = command->run(&r);
    request_free(&r);
    return output_end(status);
}
