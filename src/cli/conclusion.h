/* conclusion.h: how the program ends, whichever syntax its command line had. */
#pragma once

#include "base/error.h"

/* Finishes standard output, prints any failure after `prefix`, and gives the exit status. That is
 * `status`, unless there is a failure and it is 0. Frees `error`, which may be NULL. */
int conclusion_reach(const char *prefix, struct error *error, int status);
