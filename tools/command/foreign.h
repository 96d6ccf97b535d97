/* Somebody else's kernel, from --lib, --symbol and --signature. */
#ifndef SAMEBITS_COMMAND_FOREIGN_H
#define SAMEBITS_COMMAND_FOREIGN_H

#include "command.h"

/* Loads the library for the rest of the process, or dies. */
sb_sweep_subject foreign_subject(const request *r);

#endif
