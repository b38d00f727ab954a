#include "base/roster.h"

enum {
    SCANNED_LIMIT = 8 /* So few are found sooner without hashing. */
};

void *roster_find(const struct roster *roster, uint64_t number)
{
    if (roster->entries.count <= SCANNED_LIMIT) {
        VEC_EACH(entry, &roster->entries) {
            if (entry->number == number)
                return entry->object;
        }
        return NULL;
    }
    uint32_t position = id_map_get(&roster->positions, number);
    return position ? roster->entries.items[position - 1].object : NULL;
}

void roster_add(struct roster *roster, uint64_t number, void *object)
{
    VEC_PUSH(&roster->entries, (struct roster_entry){number, object});
    id_map_put(&roster->positions, number, (uint32_t)roster->entries.count);
}

void roster_remove(struct roster *roster, uint64_t number)
{
    uint32_t position = id_map_get(&roster->positions, number);
    struct roster_entry last = roster->entries.items[--roster->entries.count];
    roster->entries.items[position - 1] = last;
    id_map_put(&roster->positions, last.number, position);
    id_map_remove(&roster->positions, number);
}

void roster_release(struct roster *roster)
{
    id_map_release(&roster->positions);
    vec_release(&roster->entries);
}
