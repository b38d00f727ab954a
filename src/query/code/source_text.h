/* source_text.h: an embedded source file, split into lines as compilers count them. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

struct source_text {
    const char **lines; /* From line 1. UTF-8, without their ends. */
    size_t line_count;
};

/* A line ends with LF, CRLF or CR. A byte that is not part of UTF-8 is read as Latin-1. */
struct source_text source_text_split(struct bytes file, struct arena *arena);
