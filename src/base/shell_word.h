/* shell_word.h: writes a word so that a shell reads it back unchanged. */
#pragma once

#include "base/text.h"

/* Quotes only where it must. */
void shell_word_append(struct text *out, const char *word);
/* The command that puts "NAME=VALUE" into the environment. */
void shell_word_append_setting(struct text *out, const char *setting);
