/* embedded_code.h: the lines and names of the machine code that a profile embeds. */
#pragma once

#include "profile/profile.h"
#include "store/code_index.h"

/* `out` must be zeroed. It borrows from the profile; release it with code_index_release(). */
void embedded_code_index(const struct profile *profile, struct code_index *out);
