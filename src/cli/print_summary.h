/* print_summary.h: the few lines that end a recording. */
#pragma once

#include "base/error.h"

/* The totals, the top functions, the warnings and the next command to try. */
struct error *print_short_summary(const char *path, FILE *out);
