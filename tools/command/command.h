/* The command line as parsed, and the subcommands that act on it. */
#ifndef SAMEBITS_COMMAND_COMMAND_H
#define SAMEBITS_COMMAND_COMMAND_H

#include "catalogue.h"
#include "output.h"
#include "values.h"

enum { BENCH_MAX_LENGTH = 1 << 28, BENCH_MAX_LENGTHS = 32 };
enum { CHECK_MAX_LISTED = 64, CHECK_SECONDS = 600 };

/* Of an option that may be repeated. */
typedef struct text_list {
    const char *texts[CHECK_MAX_LISTED];
    size_t count;
} text_list;

typedef struct request {
    selection kernels;
    value_list values;
    size_t max_length; /* 0 if not given, like the other counts */
    size_t threads;

    /* sweep */
    uint64_t seed;
    unsigned skip; /* see check_bit() */
    bool thorough;
    bool any_nan;

    /* sweep, bench and fingerprint, which also take `seconds` */
    const char *library;
    const char *symbol;
    const char *signature;
    const char *type;
    const char *output_type;

    /* bench */
    size_t lengths[BENCH_MAX_LENGTHS];
    size_t length_count;

    /* fingerprint */
    const char *compare;

    /* run, check and trace */
    char **program; /* with its arguments, up to a null */
    const char *only;
    bool keep_openmp;
    bool report;
    text_list files; /* diff's too */
    text_list ignored;
    double seconds;
    const char *output;
    const char *save;
    bool on_samebits;
} request;

/* Each returns the exit status. */
int run_sweep(const request *r);
int run_bench(const request *r);
int run_eval(const request *r);
int run_info(const request *r);
int run_fingerprint(const request *r);
int run_program(const request *r);
int run_check(const request *r);
int run_trace(const request *r);
int run_diff(const request *r);

typedef struct subcommand {
    const char *name;
    int (*run)(const request *r);
    const char *help;
} subcommand;

/* arguments.c. How many of the arguments after the subcommand's name are ours, not a program's. */
int own_arguments(const char *command, int count, char **arguments);

/* Reads the arguments after the subcommand's name, and the files that they name. */
void request_read(request *r, const char *command, int count, char **arguments);
void request_free(request *r);

/* The bytes of a file, or of standard input for "-", for the caller to free. */
void *read_file(const char *path, size_t limit, size_t *size);

/* The bit of a check that --skip can name, or 0. Those of the harness are its sb_sweep_check. */
unsigned check_bit(const char *name);

/* info.c */
const char *this_cpu(void);

/* help.c */
extern const char MAIN_HELP[], SWEEP_HELP[], BENCH_HELP[], EVAL_HELP[], INFO_HELP[],
    FINGERPRINT_HELP[], RUN_HELP[], CHECK_HELP[], TRACE_HELP[], DIFF_HELP[];

#endif
