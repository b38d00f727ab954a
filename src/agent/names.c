#include "agent/names.h"

#include <string.h>

#include "agent/heap.h"
#include "agent/os.h"
#include "base/cleanup.h"
#include "base/hash.h"

enum {
    FIRST_CAPACITY = 256,
    /* A slot holds an address, and above it some bits of the hash. So a search seldom has to look
     * at another name. */
    SLOT_ADDRESS_BITS = 48,
};
#define SLOT_ADDRESS_MASK ((UINT64_C(1) << SLOT_ADDRESS_BITS) - 1)

/* A table that has been outgrown is kept, because other threads may still be searching it. */
struct table {
    size_t capacity;
    _Atomic uint64_t slots[];
};

static struct table *_Atomic table;
static size_t name_count;
static uint64_t next_id = 1;
static uint64_t cut_count;
static const struct wire_memory *published;

static struct name *slot_name(uint64_t slot)
{
    return (struct name *)(slot & SLOT_ADDRESS_MASK);
}

static struct name *search(const char *text, size_t size_bytes, uint64_t hash)
{
    struct table *current = atomic_load_explicit(&table, memory_order_acquire);
    for (uint64_t at = hash; current; at++) {
        uint64_t slot = atomic_load_explicit(&current->slots[at & (current->capacity - 1)],
                                             memory_order_acquire);
        struct name *name = slot_name(slot);
        if (!name || ((slot ^ hash) >> SLOT_ADDRESS_BITS == 0 && name->size_bytes == size_bytes &&
                      memcmp(name->text, text, size_bytes) == 0))
            return name;
    }
    return NULL;
}

static void place(struct table *into, const struct name *name, uint64_t hash)
{
    uint64_t at = hash;
    while (into->slots[at & (into->capacity - 1)])
        at++;
    atomic_store_explicit(&into->slots[at & (into->capacity - 1)],
                          (hash & ~SLOT_ADDRESS_MASK) | (uintptr_t)name, memory_order_release);
}

static bool make_room(void)
{
    struct table *old = table;
    if (old && name_count < old->capacity / 2)
        return true;
    size_t capacity = old ? old->capacity * 4 : FIRST_CAPACITY;
    struct table *grown = heap_alloc(sizeof *grown + capacity * sizeof *grown->slots);
    if (!grown)
        return false;
    grown->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++) {
        const struct name *name = slot_name(old->slots[i]);
        if (name)
            place(grown, name, hash_bytes(name->text, name->size_bytes));
    }
    table = grown;
    return true;
}

static void publish(const struct name *name)
{
    uint64_t offset = (uint64_t)name->id * WIRE_NAME_ALIGNMENT;
    if (offset + sizeof name->size_bytes + name->size_bytes > published->names_bytes) {
        published->header->cut_text_count++;
        return;
    }
    memcpy(published->names + offset, &name->size_bytes, sizeof name->size_bytes);
    memcpy(published->names + offset + sizeof name->size_bytes, name->text, name->size_bytes);
}

static struct name *add(const char *text, size_t size_bytes, uint64_t hash, bool is_cut)
{
    struct name *name = make_room() ? heap_alloc(sizeof *name + size_bytes + 1) : NULL;
    if (!name)
        return NULL;
    name->id = (uint32_t)MIN(next_id, (uint64_t)INT32_MAX);
    name->size_bytes = (uint32_t)size_bytes;
    memcpy(name->text, text, size_bytes);
    next_id += 1 + (size_bytes + WIRE_NAME_ALIGNMENT - 1) / WIRE_NAME_ALIGNMENT;
    name_count++;
    if (is_cut && published)
        published->header->cut_text_count++;
    else if (is_cut)
        cut_count++;
    if (published)
        publish(name);
    place(table, name, hash);
    return name;
}

struct name *names_find(const char *text, size_t limit_bytes)
{
    if (!text)
        return NULL;
    size_t size_bytes = strnlen(text, MIN(limit_bytes, (size_t)WIRE_NAME_LIMIT_BYTES + 1));
    bool is_cut = size_bytes > WIRE_NAME_LIMIT_BYTES;
    size_bytes -= is_cut;
    uint64_t hash = hash_bytes(text, size_bytes);
    struct name *name = search(text, size_bytes, hash);
    if (name)
        return name;
    os_lock();
    name = search(text, size_bytes, hash);
    if (!name)
        name = add(text, size_bytes, hash, is_cut);
    os_unlock();
    return name;
}

uint32_t names_id(const char *text)
{
    const struct name *name = names_find(text, SIZE_MAX);
    return name ? name->id : 0;
}

void names_publish(const struct wire_memory *memory)
{
    published = memory;
    if (!memory)
        return;
    memory->header->cut_text_count += cut_count;
    cut_count = 0;
    const struct table *current = table;
    for (size_t i = 0; current && i < current->capacity; i++) {
        if (current->slots[i])
            publish(slot_name(current->slots[i]));
    }
}
