#include "record/annotations/instances.h"

#include "base/hash.h"

enum {
    ANY_DOMAIN = 0,
    /* How many may be spared in a row, which bounds the time that one addition takes. */
    SPARE_LIMIT = 64,
};

void instances_release(struct instances *instances)
{
    vec_release(&instances->slots);
    id_map_release(&instances->slots_by_key);
}

uint64_t instances_key(uint32_t domain, const struct wire_id *id)
{
    return hash_u64(hash_bytes(id, sizeof *id) + domain);
}

uint32_t instances_find(struct instances *instances, uint32_t domain, const struct wire_id *id)
{
    uint32_t slot = id_map_get(&instances->slots_by_key, instances_key(domain, id));
    if (!slot)
        slot = id_map_get(&instances->slots_by_key, instances_key(ANY_DOMAIN, id));
    if (slot)
        instances_at(instances, slot)->was_used = true;
    return slot;
}

static void forget_key(struct instances *instances, uint64_t key, uint32_t slot)
{
    if (id_map_get(&instances->slots_by_key, key) == slot)
        id_map_remove(&instances->slots_by_key, key);
}

static uint32_t free_a_slot(struct instances *instances)
{
    for (int spared = 0;; spared++) {
        uint32_t slot = (uint32_t)(instances->next_victim++ % INSTANCE_LIMIT) + 1;
        struct instance *victim = instances_at(instances, slot);
        if (spared == SPARE_LIMIT || !(victim->is_open || victim->is_group || victim->was_used)) {
            forget_key(instances, victim->key, slot);
            forget_key(instances, victim->key_in_domain, slot);
            return slot;
        }
        victim->was_used = false;
    }
}

uint32_t instances_add(struct instances *instances, uint32_t domain, const struct wire_id *id)
{
    bool is_full = instances->slots.count == INSTANCE_LIMIT;
    if (!is_full)
        VEC_PUSH(&instances->slots, (struct instance){0});
    uint32_t slot = is_full ? free_a_slot(instances) : (uint32_t)instances->slots.count;
    struct instance *instance = instances_at(instances, slot);
    *instance = (struct instance){.key = instances_key(ANY_DOMAIN, id),
                                  .key_in_domain = instances_key(domain, id)};
    id_map_put(&instances->slots_by_key, instance->key, slot);
    id_map_put(&instances->slots_by_key, instance->key_in_domain, slot);
    return slot;
}
