/* rows.h: writes the names of JIT addresses to the result. What a JIT compiler announced cannot be
 * had again later, so this is done while recording, and the resolver's passes leave it as it is. */
#pragma once

#include "record/jit/names.h"
#include "record/resolve/resolver.h"

void jit_rows_add(struct resolver *resolver, const struct jit_names *names,
                  struct store_batch *batch);
