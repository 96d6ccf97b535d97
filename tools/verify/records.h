/* The verifier's files in tests/data. A row is a kernel's name and one or two hex words, separated
 * by tabs; rows are sorted by name, below comment lines that start with '#'. */
#ifndef VERIFY_RECORDS_H
#define VERIFY_RECORDS_H

#include "cases.h"

#include <stdbool.h>

#define RECORDS_DIGESTS "digests.tsv"
#define RECORDS_HARDEST "hardest.tsv"
#define RECORDS_PROOFS "proofs.tsv"

enum { RECORDS_MAX_HARDEST = 48 };

/* Reads up to `capacity` rows of this kernel. Returns their count, or -1 after a message. */
int records_read(const char *folder, const char *file, const sb_kernel *kernel, operands *rows,
                 int capacity);

/* Replaces this kernel's rows, or leaves the file as it was and returns false after a message. */
bool records_replace(const char *folder, const char *file, const sb_kernel *kernel,
                     const operands *rows, int count);

/* From source_hashes.py, when this program was built. A null name ends them. */
typedef struct source_hash {
    const char *name;
    uint64_t hash;
} source_hash;
extern const source_hash SOURCE_HASHES[];

/* What RECORDS_PROOFS keeps: a hash of the kernel's source and bound. 0 if no source defines it. */
uint64_t records_source_hash(const sb_kernel *kernel);

/* A row "FUNCTION TYPE INPUT RESULT" of a file of cases. The last two are bit patterns in hex, and
 * two inputs have a comma between them. RESULT is the correctly rounded one. */
typedef struct given_case {
    char function[32];
    sb_type type;
    int arity;
    operands in;
    uint64_t result;
} given_case;

/* Skips blank lines and those that start with '#'. Returns the rows, for the caller to free; or
 * null after a message, as for a file without any. */
given_case *records_read_cases(const char *path, size_t *count);

bool is_case_of(const given_case *c, const sb_kernel *kernel);

#endif
