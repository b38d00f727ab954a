/* shell_quote.h: writes a word so that a POSIX shell reads it back as it was. */
#pragma once

#include "base/text.h"

/* Quotes only a word that needs it. */
void shell_quote_append(struct text *out, const char *word);
