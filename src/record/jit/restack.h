/* restack.h: corrects the samples that were written before their JIT code was announced, where an
 * address then stood for the code of several announcements. */
#pragma once

#include "record/jit/space.h"
#include "record/stacks/stack_table.h"
#include "store/reader.h"

/* Call once all processes have ended. `result` holds all that was recorded. Adds rows to the batch
 * of `stacks`, and names to `jit`. */
struct error *jit_restack(struct jit *jit, struct stack_table *stacks,
                          const struct store_reader *result);
