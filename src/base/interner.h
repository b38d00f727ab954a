/* interner.h: gives equal strings, or equal structs without padding, equal ids, counting from 1.
 * A zeroed interner is empty. Threads: no locking. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"
#include "base/id_map.h"
#include "base/vec.h"

struct interner {
    struct id_map ids_by_hash;
    VEC(struct bytes) keys;
    struct arena arena;
};

/* Copies a new key. Its id then equals interner_count(), which was one less before. */
uint32_t interner_add(struct interner *interner, const void *key, size_t size_bytes);
uint32_t interner_add_string(struct interner *interner, const char *string);
/* 0 if absent. */
uint32_t interner_find(const struct interner *interner, const void *key, size_t size_bytes);
/* The stored key: aligned to 8 bytes, followed by a NUL, and never moved. Id 0 gives "". */
const void *interner_key(const struct interner *interner, uint32_t id);
uint32_t interner_count(const struct interner *interner);
void interner_release(struct interner *interner);
