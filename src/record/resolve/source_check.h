/* source_check.h: reads a source file, and judges whether it is the one that was compiled. */
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "store/values.h"
#include "symbols/debug_source.h"

/* `checksum` is the compiler's, or NULL. `built_ns` is when the module was made, or 0. */
enum source_state source_check_read(const char *path, const struct debug_checksum *checksum,
                                    uint64_t built_ns, struct text *out);
