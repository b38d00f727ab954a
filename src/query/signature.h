/* signature.h: compares C++ signatures, however they are spelt. */
#pragma once

#include "base/text.h"

/* Appends a form for comparing, and not for showing. It is the same whatever the blanks, the side
 * of a type that `const` is on, and the words for an integer type. */
void signature_append_plain(struct text *out, const char *signature);
/* False unless both have parameters. */
bool signature_is_same(const char *a, const char *b);
