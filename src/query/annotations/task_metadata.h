/* task_metadata.h: the metadata of tasks, frames and markers, by instance. */
#pragma once

#include "base/dense_map.h"
#include "base/interner.h"
#include "profile/profile.h"
#include "query/report.h"

struct metadata_entry {
    uint32_t key, value;
    uint32_t earlier; /* The owner's entry before this one, or 0. */
};

struct task_metadata {
    struct dense_map latest_entries;    /* By instance id. */
    VEC(struct metadata_entry) entries; /* From 1. */
    VEC(const char *) keys;             /* From 1, in order of their first use. */
    VEC(struct cell) values;            /* Value 0 is empty. */
};

/* Loads the values of one key, or of all if `key` is NULL. Unless `owners` is NULL, other
 * instances add only their keys. Texts live in the report's arena. */
void task_metadata_load(const struct profile *profile, const char *key, const struct id_map *owners,
                        struct report *report, struct task_metadata *out);
void task_metadata_release(struct task_metadata *metadata);

/* Entry 0, which is zeroed, if the instance has none. */
static inline const struct metadata_entry *task_metadata_latest(struct task_metadata *metadata,
                                                                uint64_t id)
{
    return &metadata->entries.items[dense_map_get(&metadata->latest_entries, id)];
}

/* One that is not finite becomes text. */
struct cell real_cell(double real);
/* A value that is not VALUE_TEXT. What no cell can hold exactly becomes text, in the arena. */
struct cell number_cell(enum value_type type, uint64_t number, struct arena *arena);
/* A value of any type, which outlives its row. */
struct cell metadata_cell(const struct metadata_row *row, struct arena *arena);
/* A long double holds every 64-bit integer exactly. */
long double counter_magnitude(const struct counter_value_row *value);
