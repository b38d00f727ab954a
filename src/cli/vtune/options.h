/* options.h: every option of VTune's command line, and what hotspur does with it. */
#pragma once

#include "cli/vtune/request.h"

enum treatment {
    TRANSLATED,
    IS_ACTION,
    IGNORED, /* With a warning. The help says why. */
    REFUSED, /* Likewise. */
};

struct vtune_option {
    struct option_spec spec; /* First, so that an argument's option leads here. */
    unsigned actions;        /* Those that it applies to. */
    enum treatment treatment;
};

/* `typed` has no dashes, and may be cut short. Fails with ERROR_USAGE. */
struct error *vtune_options_find(const struct vtune_request *request, const char *typed,
                                 const struct vtune_option **out);
/* Some values of a refused option ask for nothing special. */
bool vtune_options_is_default(const struct argument *given);
void vtune_options_write(const struct help_writer *out);
