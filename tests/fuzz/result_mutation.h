/* result_mutation.h: changes a result file behind its checksums and its compression. */
#pragma once

#include "fuzz.h"

/* A block that readers skip, as they do any that they do not know. It holds a question. */
#define QUESTION_BLOCK "?question"

/* Changes the question, or one block: its values, its rows, its header or its encoded bytes. */
bool result_mutate(struct mutation *mutation);
