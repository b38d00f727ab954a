/* source_text.h: an embedded source file, split into lines as compilers count them. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

struct source_text {
    const char **lines; /* From line 1. UTF-8, without their ends. */
    size_t line_count;
};

/* `file` is as it was saved; see user_text.h. */
struct source_text source_text_split(struct bytes file, struct arena *arena);
