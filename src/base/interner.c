#include "base/interner.h"

#include "base/hash.h"

/* Keys whose hashes collide take the next free hash value. */
static uint32_t find(const struct interner *interner, const void *key, size_t size_bytes,
                     uint64_t *hash_out)
{
    for (*hash_out = hash_bytes(key, size_bytes);; ++*hash_out) {
        uint32_t id = id_map_get(&interner->ids_by_hash, *hash_out);
        if (!id)
            return 0;
        struct bytes known = interner->keys.items[id - 1];
        if (known.size_bytes == size_bytes &&
            (size_bytes == 0 || memcmp(known.data, key, size_bytes) == 0))
            return id;
    }
}

uint32_t interner_add(struct interner *interner, const void *key, size_t size_bytes)
{
    uint64_t hash = 0;
    uint32_t id = find(interner, key, size_bytes, &hash);
    if (id)
        return id;
    VEC_PUSH(&interner->keys,
             (struct bytes){arena_copy(&interner->arena, key, size_bytes), size_bytes});
    return id_map_intern(&interner->ids_by_hash, hash);
}

uint32_t interner_add_string(struct interner *interner, const char *string)
{
    return interner_add(interner, string, strlen(string));
}

uint32_t interner_find(const struct interner *interner, const void *key, size_t size_bytes)
{
    uint64_t hash = 0;
    return find(interner, key, size_bytes, &hash);
}

const void *interner_key(const struct interner *interner, uint32_t id)
{
    return id ? (const void *)interner->keys.items[id - 1].data : "";
}

uint32_t interner_count(const struct interner *interner)
{
    return (uint32_t)interner->keys.count;
}

void interner_release(struct interner *interner)
{
    id_map_release(&interner->ids_by_hash);
    vec_release(&interner->keys);
    arena_release(&interner->arena);
}
