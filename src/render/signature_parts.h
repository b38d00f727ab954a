/* signature_parts.h: finds the name in a C++ signature, such as one from __PRETTY_FUNCTION__. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct signature_parts {
    size_t name_offset;       /* What comes before it is the return type. */
    size_t parameters_offset; /* Of their opening bracket. */
};

/* False if the text does not end in parameters, with or without qualifiers and GCC's [with ...]. */
bool signature_parts_find(const char *text, struct signature_parts *out);
