/* shadow_memory.c: see shadow_memory.h. */
#include "isa/emulation/shadow_memory.h"

#include "base/hash.h"

enum {
    NOT_FETCHED = UINT16_MAX,
    RED_ZONE_BYTES = 128
};

void shadow_memory_start(struct shadow_memory *memory, const struct emulator_source *source,
                         const struct emulator_snapshot *snapshot)
{
    memory->source = source;
    memory->stack_vaddr = snapshot->registers[GENERAL_RSP];
    memory->stack = snapshot->stack;
    memset(memory->slots, 0, sizeof memory->slots);
    memory->chunk_count = memory->blot_count = memory->read_count = 0;
    memory->is_full = false;
    if (snapshot->has_stale_red_zone)
        shadow_memory_blot(
            memory, (struct shadow_span){memory->stack_vaddr - RED_ZONE_BYTES, RED_ZONE_BYTES});
}

/* The positions in the chunk that a span covers. */
struct overlap {
    size_t first, end;
};

static struct overlap overlap_of(const struct shadow_chunk *chunk, struct shadow_span span)
{
    if (chunk->vaddr - span.vaddr < span.size_bytes)
        return (struct overlap){
            0, MIN(span.size_bytes - (chunk->vaddr - span.vaddr), EMULATOR_CHUNK_BYTES)};
    uint64_t first = span.vaddr - chunk->vaddr;
    if (first >= EMULATOR_CHUNK_BYTES)
        return (struct overlap){0};
    return (struct overlap){first, first + MIN(span.size_bytes, EMULATOR_CHUNK_BYTES - first)};
}

static void blot_chunk(struct shadow_chunk *chunk, struct shadow_span span)
{
    struct overlap overlap = overlap_of(chunk, span);
    for (size_t i = overlap.first; i < overlap.end; i++)
        chunk->doubts[i] = SHADOW_UNKNOWN;
}

static void prepare(const struct shadow_memory *memory, struct shadow_chunk *chunk, uint64_t vaddr)
{
    chunk->vaddr = vaddr;
    memset(chunk->doubts, UINT8_MAX, sizeof chunk->doubts);
    struct overlap copied =
        overlap_of(chunk, (struct shadow_span){memory->stack_vaddr, memory->stack.size_bytes});
    size_t count = copied.end - copied.first;
    if (count) {
        memcpy(chunk->bytes + copied.first,
               memory->stack.data + (vaddr + copied.first - memory->stack_vaddr), count);
        memset(chunk->doubts + copied.first, DOUBT_NONE, count * sizeof *chunk->doubts);
    }
    for (size_t i = 0; i < memory->blot_count; i++)
        blot_chunk(chunk, memory->blots[i]);
}

/* NULL if there is no room for another. */
static struct shadow_chunk *chunk_at(struct shadow_memory *memory, uint64_t vaddr)
{
    vaddr -= vaddr % EMULATOR_CHUNK_BYTES;
    size_t slot = hash_u64(vaddr) % SHADOW_SLOT_COUNT;
    for (; memory->slots[slot]; slot = (slot + 1) % SHADOW_SLOT_COUNT) {
        if (memory->chunks[memory->slots[slot] - 1].vaddr == vaddr)
            return &memory->chunks[memory->slots[slot] - 1];
    }
    memory->is_full |= memory->chunk_count == SHADOW_CHUNK_LIMIT;
    if (memory->is_full)
        return NULL;
    struct shadow_chunk *chunk = &memory->chunks[memory->chunk_count++];
    memory->slots[slot] = (uint8_t)memory->chunk_count;
    prepare(memory, chunk, vaddr);
    return chunk;
}

static void fetch(struct shadow_memory *memory, struct shadow_chunk *chunk)
{
    uint8_t bytes[EMULATOR_CHUNK_BYTES] = {0};
    bool is_read = memory->source->read(memory->source->context, chunk->vaddr, bytes);
    uint16_t doubt = is_read ? DOUBT_LATE : SHADOW_UNKNOWN;
    memory->read_count++;
    for (size_t i = 0; i < EMULATOR_CHUNK_BYTES; i++) {
        bool is_wanted = chunk->doubts[i] == NOT_FETCHED;
        chunk->bytes[i] = is_wanted ? bytes[i] : chunk->bytes[i];
        chunk->doubts[i] = is_wanted ? doubt : chunk->doubts[i];
    }
}

struct value shadow_memory_load(struct shadow_memory *memory, uint64_t vaddr, unsigned size_bytes)
{
    struct value value = {0};
    struct shadow_chunk *chunk = NULL;
    for (unsigned i = 0; i < size_bytes; i++) {
        size_t at = (vaddr + i) % EMULATOR_CHUNK_BYTES;
        if (!chunk || at == 0)
            chunk = chunk_at(memory, vaddr + i);
        if (!chunk)
            return (struct value){.doubt = SHADOW_UNKNOWN};
        if (chunk->doubts[at] == NOT_FETCHED)
            fetch(memory, chunk);
        value.bits |= (uint64_t)chunk->bytes[at] << (8 * i);
        value.doubt = MAX(value.doubt, chunk->doubts[at]);
    }
    return value;
}

void shadow_memory_store(struct shadow_memory *memory, uint64_t vaddr, unsigned size_bytes,
                         struct value value)
{
    struct shadow_chunk *chunk = NULL;
    for (unsigned i = 0; i < size_bytes; i++) {
        size_t at = (vaddr + i) % EMULATOR_CHUNK_BYTES;
        if (!chunk || at == 0)
            chunk = chunk_at(memory, vaddr + i);
        if (!chunk)
            return;
        chunk->bytes[at] = (uint8_t)(value.bits >> (8 * (i % sizeof value.bits)));
        chunk->doubts[at] = value.doubt;
    }
}

void shadow_memory_blot(struct shadow_memory *memory, struct shadow_span span)
{
    for (size_t i = 0; i < memory->chunk_count; i++)
        blot_chunk(&memory->chunks[i], span);
    memory->is_full |= memory->blot_count == SHADOW_BLOT_LIMIT;
    if (!memory->is_full)
        memory->blots[memory->blot_count++] = span;
}
