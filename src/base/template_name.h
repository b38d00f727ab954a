/* template_name.h: shortens the names of C++ templates and Rust generics. */
#pragma once

#include "base/text.h"

/* Puts `gap` for the arguments that are nested deeper than `kept_depth`. */
void template_name_append(struct text *out, const char *name, size_t kept_depth, const char *gap);
/* For a name in running text: a long one loses its arguments. */
void template_name_append_brief(struct text *out, const char *name);
