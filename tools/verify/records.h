/* The verifier's files in tests/data. A row is a kernel's name and one or two hex words, separated
 * by tabs; rows are sorted by name, below comment lines that start with '#'. */
#ifndef VERIFY_RECORDS_H
#define VERIFY_RECORDS_H

#include "cases.h"

#include <stdbool.h>

#define RECORDS_DIGESTS "digests.tsv"
#define RECORDS_HARDEST "hardest.tsv"

enum { RECORDS_MAX_HARDEST = 48 };

/* Reads up to `capacity` rows of this kernel. Returns their count, or -1 after a message. */
int records_read(const char *folder, const char *file, const sb_kernel *kernel, operands *rows,
                 int capacity);

/* Replaces this kernel's rows, or leaves the file as it was and returns false after a message. */
bool records_replace(const char *folder, const char *file, const sb_kernel *kernel,
                     const operands *rows, int count);

#endif
