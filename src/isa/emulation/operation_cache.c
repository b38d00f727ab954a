/* operation_cache.c: see operation_cache.h. */
#include "isa/emulation/operation_cache.h"

#include <string.h>

enum {
    /* Past this, the next burst starts afresh. One burst may go on to twice as many. */
    KEPT_LIMIT = 1 << 16
};

void operation_cache_begin_burst(struct operation_cache *cache)
{
    if (cache->all.count > KEPT_LIMIT)
        operation_cache_release(cache);
    cache->burst_number++;
    cache->decode_count = 0;
}

static struct cached_operation *find(struct operation_cache *cache, uint64_t vaddr)
{
    uint32_t position = cache->all.count ? cache->all.items[cache->latest].follower : 0;
    if (cache->all.count == 0 || cache->all.items[position].vaddr != vaddr) {
        position = id_map_intern(&cache->positions, vaddr) - 1;
        if (position == cache->all.count)
            VEC_PUSH(&cache->all, (struct cached_operation){.vaddr = vaddr});
        cache->all.items[cache->latest].follower = position;
    }
    cache->latest = position;
    return &cache->all.items[position];
}

struct cached_operation *operation_cache_at(struct operation_cache *cache,
                                            const struct emulator_source *source, uint64_t vaddr)
{
    if (cache->all.count >= 2ULL * KEPT_LIMIT)
        return NULL;
    struct cached_operation *cached = find(cache, vaddr);
    if (cached->burst_number == cache->burst_number)
        return cached;
    struct bytes code = source->code_at(source->context, vaddr);
    size_t length = cached->operation.length_bytes;
    if (!length || length > code.size_bytes ||
        memcmp(code.data, cached->operation.bytes, length) != 0) {
        cache->decode_count++;
        if (!operation_decode(code, &cached->operation))
            return NULL;
    }
    cached->burst_number = cache->burst_number;
    cached->instruction = 0;
    return cached;
}

void operation_cache_release(struct operation_cache *cache)
{
    vec_release(&cache->all);
    id_map_release(&cache->positions);
    *cache = (struct operation_cache){0};
}
