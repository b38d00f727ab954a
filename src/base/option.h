/* option.h: the declaration of a named option, and the parsing of its value. Layers declare their
 * own options, so that the command line and its help are built from one table. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* A table of these ends with a zeroed entry. */
struct option_spec {
    const char *name;       /* Without the dashes. */
    char letter;            /* The short form, or 0. */
    const char *value_name; /* NULL for a flag. */
    const char *help;
};

/* Each fails with ERROR_USAGE and a message that names `option` and what it takes. */
struct error *option_parse_count(const char *option, const char *value, uint64_t least,
                                 uint64_t most, uint64_t *out);
struct error *option_parse_seconds(const char *option, const char *value, uint64_t *ns_out);
/* Bytes, or with K, M, G or T after the number, powers of 1024 of them. */
struct error *option_parse_size(const char *option, const char *value, uint64_t least_bytes,
                                uint64_t *bytes_out);
/* `choices` is separated by bars, as in "text|csv|json"; gives the position of `value` in it. */
struct error *option_parse_choice(const char *option, const char *value, const char *choices,
                                  unsigned *out);
