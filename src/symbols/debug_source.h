/* debug_source.h: a source file, as debug info of any format describes it. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"
#include "base/text.h"

enum {
    DEBUG_MD5_BYTES = 16,
    DEBUG_SHA1_BYTES = 20,
    DEBUG_SHA256_BYTES = 32,
};

/* Its size tells its kind, and is 0 if the compiler took none. */
struct debug_checksum {
    uint8_t size_bytes;
    uint8_t bytes[DEBUG_SHA256_BYTES];
};

struct debug_source {
    const char *path; /* Absolute where the debug info allows, and without "." and "..". */
    struct debug_checksum checksum;
    bool holds_intrinsics; /* It is the compiler's own, such as avxintrin.h. */
};

/* Normalises `path`. A checksum of an unknown size is left out. */
const struct debug_source *debug_source_create(struct text *path, struct bytes checksum,
                                               struct arena *arena);
