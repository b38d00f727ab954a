/* script_name.h: takes apart the names that V8 and Python give to their generated code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct script_name {
    /* From the function's name to the end, with its place. One function has the same in every tier
     * of the compiler. */
    const char *identity;
    size_t name_length;
};

/* Knows "JS:*NAME PLACE", with V8's other kinds and tiers, and "py::NAME:FILE". False for others.
 */
bool script_name_parse(const char *text, struct script_name *out);
/* Whether `typed` is the name, or with `lacks_class` its end after a dot. */
bool script_name_is(const struct script_name *name, const char *typed, bool lacks_class);
