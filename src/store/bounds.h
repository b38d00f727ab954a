/* bounds.h: refuses a result that is well formed, but made to take far more memory or time than its
 * size suggests. No recording comes near these limits. */
#pragma once

#include "store/layout.h"

struct store_reader;

/* Goes by what the blocks declare, so it unpacks nothing. */
struct error *bounds_check_sizes(const struct store_layout *layout);
/* Queries walk the chains of inlined calls and of skids once for each address. */
struct error *bounds_check_chains(const struct store_reader *reader);
