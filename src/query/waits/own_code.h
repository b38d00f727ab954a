/* own_code.h: all waits end in a few functions of the C library, so they are told apart by the
 * nearest function of the user's own. */
#pragma once

#include "query/query.h"

/* The profile with each stack ending in that function. Library code that was inlined or linked into
 * the program is not the user's. A stack with none ends just outside the C library.
 * Under a stack mode the profile stays as it is. It lives in the arena. */
const struct profile *own_code_apply(const struct profile *profile, const struct query *query,
                                     struct arena *arena);
