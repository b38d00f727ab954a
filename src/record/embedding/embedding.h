/* embedding.h: the step of the resolver's second pass that reads machine code. It writes the skid
 * of sampled addresses and which of them wait, and embeds the code and sources of the functions
 * that matter. docs/source-and-assembly.md states the rule. What the result holds already is not
 * added again. */
#pragma once

#include "record/resolve/resolution.h"

struct embedding;

/* In the first stage. Fails if the options name a function that has no samples. */
struct error *embedding_plan(struct resolution *resolution, struct embedding **out);
/* In the last stage. */
void embedding_write(struct embedding *embedding);
void embedding_destroy(struct embedding *embedding);
DEFINE_CLEANUP(embedding, embedding_destroy)
