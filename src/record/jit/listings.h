/* listings.h: embeds the machine code of JIT functions in the result, as they turn up in stacks. It
 * cannot be had later, when the embedding step would choose. */
#pragma once

#include "record/jit/names.h"

/* A zeroed one is empty. */
struct jit_listings {
    struct id_map ids_by_code, ids_by_content;
    uint64_t size_bytes;
};

void jit_listings_release(struct jit_listings *listings);

/* The code's row in CODES, which it adds if it is new, with the names of its instructions. 0 if its
 * bytes are unknown, or too much is embedded already. */
uint32_t jit_listings_embed(struct jit_listings *listings, const struct jit_subject *subject,
                            struct store_batch *batch, struct jit_names *names);
