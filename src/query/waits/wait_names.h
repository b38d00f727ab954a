/* wait_names.h: what the parts of a wait are called. Texts live as long as profile and arena. */
#pragma once

#include "query/query.h"

const char *wait_reason_name(uint32_t reason);
/* By ITT name, file, symbol or address, whichever comes first. "" for object 0. */
const char *wait_object_name(const struct profile *profile, uint32_t object, struct arena *arena);
/* "running", "ready" or "blocked"; "" if the row has no holder of a mutex. */
const char *wait_holder_state(const struct wait_row *row);
/* How the holder is known: "seen", "estimated", "guessed" or "unknown". */
const char *wait_holder_evidence(const struct wait_row *row);

/* The functions of a stack, root first: at most the innermost `limit`. */
const char *wait_stack_name(const struct profile *profile, const struct query *query,
                            uint32_t stack, size_t limit, const char *separator,
                            struct arena *arena);
