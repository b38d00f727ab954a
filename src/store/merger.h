/* merger.h: writes many recordings into one file, a commit for each. Their ids stay their own, and
 * every name, piece of code and source text is stored once. Threads: one. */
#pragma once

#include "store/members.h"
#include "store/writer.h"

struct merger;

/* Borrows `output`. */
struct error *merger_create(struct os_output *output, struct merger **out);
void merger_destroy(struct merger *merger);
DEFINE_CLEANUP(merger, merger_destroy)

/* `more` is rows that follow the member's own, or NULL. */
struct error *merger_add(struct merger *merger, const struct member *member,
                         const struct store_batch *more);
struct error *merger_finish(struct merger *merger);
