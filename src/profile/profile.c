#include "profile/profile.h"

#include <stdlib.h>

#include "base/long_work.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_thread.h"
#include "base/shell_word.h"
#include "profile/job_clock.h"
#include "store/members.h"
#include "store/overlaps.h"

struct derivation {
    void *(*make)(const struct profile *profile);
    void (*destroy)(void *value);
    void *value; /* NULL while it is being made. */
};

/* What a profile shares with its variants. */
struct derivations {
    const struct profile *origin;
    struct os_monitor *monitor;
    VEC(struct derivation) list;
    const void *_Atomic late_rows[TABLE_COUNT];
};

struct profile {
    struct members members;
    VEC(struct profile_part) parts;
    const void *rows[TABLE_COUNT]; /* NULL for those that are joined when first asked for. */
    uint32_t counts[TABLE_COUNT];
    uint64_t deadline_ns; /* Or 0. */
    struct text name;
    VEC(const char *) given_paths;
    struct arena arena;
    struct derivations *derivations;
    const struct profile *as_recorded; /* Or NULL for itself. */
};

static struct error *add_part(struct profile *profile, const struct member *member,
                              const char *stand_in_for)
{
    struct store_reader *reader = member->reader;
    struct profile_part *part = VEC_PUSH(
        &profile->parts,
        (struct profile_part){
            .path = stand_in_for ? arena_copy_string(&profile->arena, stand_in_for) : member->path,
            .is_stand_in = stand_in_for,
            .reader = reader,
            .start_ns = store_reader_statistic(reader, STATISTIC_START_NS),
        });
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        uint32_t count = store_reader_count(reader, table);
        if (count >= UINT32_MAX - profile->counts[table])
            return error_new(ERROR_UNSUPPORTED,
                             "the results have too many %s together; report fewer at a time",
                             schema_tables[table].name);
        part->id_bases[table] = profile->counts[table];
        profile->counts[table] += count;
    }
    return NULL;
}

static struct error *add_path(struct profile *profile, const char *path, const char *name)
{
    TRY(members_add(&profile->members, path));
    while (profile->parts.count < profile->members.list.count)
        TRY(add_part(profile, &profile->members.list.items[profile->parts.count],
                     name == path ? NULL : name));
    return NULL;
}

static const void *join_table(struct profile *profile, enum table table)
{
    if (profile->parts.count == 1 || schema_tables[table].kind == TABLE_KIND_EVENTS)
        return store_reader_rows(profile->parts.items[0].reader, table);

    size_t row_bytes = schema_tables[table].row_bytes;
    char *joined = arena_alloc(&profile->arena, (size_t)profile->counts[table] + 1, row_bytes);
    schema_clear_rows(table, joined, 1);
    VEC_EACH(part, &profile->parts) {
        const char *rows = store_reader_rows(part->reader, table);
        size_t count = store_reader_count(part->reader, table);
        char *first = joined + ((size_t)part->id_bases[table] + 1) * row_bytes;
        memcpy(first, rows + row_bytes, count * row_bytes);
        schema_shift_ids(table, EVERY_COLUMN, part->id_bases, first, count);
    }
    return joined;
}

struct error *profile_open(const char *const *paths, size_t path_count, struct profile **out)
{
    return profile_open_as(paths, paths, path_count, out);
}

struct error *profile_open_as(const char *const *paths, const char *const *names, size_t path_count,
                              struct profile **out)
{
    if (path_count == 0)
        return error_new(ERROR_USAGE, "name a result to read");
    CLEANUP(profile_cleanup) struct profile *profile = MEMORY_NEW(struct profile);
    profile->derivations = ARENA_ARRAY(&profile->arena, struct derivations, 1);
    profile->derivations->origin = profile;
    profile->derivations->monitor = os_monitor_create();
    for (size_t i = 0; i < path_count; i++) {
        TRY(add_path(profile, paths[i], names[i]));
        VEC_PUSH(&profile->given_paths, arena_copy_string(&profile->arena, names[i]));
        text_append_string(&profile->name, i ? " " : "");
        shell_word_append(&profile->name, names[i]);
    }
    job_clock_align(profile->parts.items, profile->parts.count);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (schema_is_dictionary(table) && table != TABLE_STACKS)
            profile->rows[table] = join_table(profile, table);
    }
    *out = TAKE(profile);
    return NULL;
}

struct error *profile_open_again(const struct profile *profile, struct profile **out)
{
    return profile_open(profile->given_paths.items, profile->given_paths.count, out);
}

void profile_close(struct profile *profile)
{
    if (!profile)
        return;
    VEC_EACH(derivation, &profile->derivations->list)
        derivation->destroy(derivation->value);
    vec_release(&profile->derivations->list);
    os_monitor_destroy(profile->derivations->monitor);
    members_release(&profile->members);
    vec_release(&profile->parts);
    text_release(&profile->name);
    vec_release(&profile->given_paths);
    arena_release(&profile->arena);
    free(profile);
}

const struct profile_part *profile_parts(const struct profile *profile, size_t *count_out)
{
    *count_out = profile->parts.count;
    return profile->parts.items;
}

const struct profile_part *profile_part_of(const struct profile *profile, enum table table,
                                           uint32_t id)
{
    size_t low = 0, high = profile->parts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (profile->parts.items[middle].id_bases[table] < id)
            low = middle;
        else
            high = middle;
    }
    return &profile->parts.items[low];
}

bool profile_find_copy(const struct profile *profile, const struct profile_part **original_out,
                       const struct profile_part **copy_out)
{
    CLEANUP(overlaps_release) struct overlaps overlaps = {0};
    const struct profile_part *parts = profile->parts.items;
    for (size_t i = 0; i < profile->parts.count; i++) {
        size_t earlier = overlaps_add(&overlaps, parts[i].reader);
        if (earlier) {
            *original_out = &parts[earlier - 1];
            *copy_out = &parts[i];
            return true;
        }
    }
    return false;
}

const char *const *profile_problems(const struct profile *profile, size_t *count_out)
{
    *count_out = profile->members.problems.count;
    return profile->members.problems.items;
}

const char *profile_name(const struct profile *profile)
{
    return text_string(&profile->name);
}

const char *const *profile_given_paths(const struct profile *profile, size_t *count_out)
{
    *count_out = profile->given_paths.count;
    return profile->given_paths.items;
}

uint64_t profile_statistic(const struct profile *profile, enum statistic statistic)
{
    uint64_t sum = 0;
    VEC_EACH(part, &profile->parts)
        sum += store_reader_statistic(part->reader, statistic);
    return sum;
}

__attribute__((noinline)) static const void *join_late(struct derivations *shared, enum table table)
{
    os_monitor_lock(shared->monitor);
    if (!shared->late_rows[table])
        shared->late_rows[table] = join_table((struct profile *)shared->origin, table);
    os_monitor_unlock(shared->monitor);
    return shared->late_rows[table];
}

const void *profile_rows(const struct profile *profile, enum table table)
{
    if (profile->rows[table])
        return profile->rows[table];
    const void *rows = profile->derivations->late_rows[table];
    return rows ? rows : join_late(profile->derivations, table);
}

const void *profile_derived(const struct profile *profile,
                            void *(*make)(const struct profile *profile), void (*destroy)(void *))
{
    struct derivations *shared = profile->derivations;
    os_monitor_lock(shared->monitor);
    size_t at = 0;
    while (at < shared->list.count && shared->list.items[at].make != make)
        at++;
    if (at == shared->list.count) {
        VEC_PUSH(&shared->list, (struct derivation){make, .destroy = destroy});
        os_monitor_unlock(shared->monitor);
        void *made = make(shared->origin);
        os_monitor_lock(shared->monitor);
        shared->list.items[at].value = made;
        os_monitor_wake_all(shared->monitor);
    }
    while (!shared->list.items[at].value)
        os_monitor_wait(shared->monitor);
    const void *value = shared->list.items[at].value;
    os_monitor_unlock(shared->monitor);
    return value;
}

uint32_t profile_count(const struct profile *profile, enum table table)
{
    return profile->counts[table];
}

const struct profile *profile_with_rows(const struct profile *profile,
                                        const void *const rows[TABLE_COUNT], struct arena *arena)
{
    struct profile *changed = arena_copy(arena, profile, sizeof *profile);
    changed->as_recorded = profile_as_recorded(profile);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        changed->rows[table] = rows[table] ? rows[table] : profile->rows[table];
    return changed;
}

void *profile_copy_rows(const struct profile *profile, enum table table, struct arena *arena)
{
    size_t row_count = (size_t)profile_count(profile, table) + 1;
    return arena_copy(arena, profile_rows(profile, table),
                      row_count * schema_tables[table].row_bytes);
}

const struct profile *profile_as_recorded(const struct profile *profile)
{
    return profile->as_recorded ? profile->as_recorded : profile;
}

const struct profile *profile_with_deadline(const struct profile *profile, uint64_t deadline_ns,
                                            struct arena *arena)
{
    struct profile *limited = arena_copy(arena, profile, sizeof *profile);
    limited->deadline_ns = deadline_ns;
    return limited;
}

bool profile_is_overdue(const struct profile *profile)
{
    return profile->deadline_ns && os_clock_monotonic_ns() > profile->deadline_ns;
}

static bool is_in_range(const struct profile_scan *scan, const struct store_block *block)
{
    return profile_part_time(scan->part, block->last_ns) >= scan->from_ns &&
           profile_part_time(scan->part, block->first_ns) < scan->to_ns;
}

/* `next` may be NULL. */
static bool scan_block(struct profile_scan *scan, const struct store_block *block,
                       const struct store_block *next)
{
    scan->block = block;
    if (!is_in_range(scan, block) || profile_is_overdue(scan->profile))
        return false;
    CLEANUP(error_cleanup)
    struct error *damage =
        read_ahead_read(&scan->blocks, scan->part->reader, block,
                        next && is_in_range(scan, next) ? next : NULL, scan->columns, &scan->rows);
    if (damage) {
        scan->damaged_row_count += block->row_count;
        if (!scan->first_damage)
            scan->first_damage = error_wrap(TAKE(damage), "%s", scan->part->path);
        return false;
    }
    scan->row_count = block->row_count;
    /* The rows are in this scan's own scratch, so they may be changed. */
    schema_shift_ids(scan->table, scan->columns, scan->part->id_bases, (void *)scan->rows,
                     scan->row_count);
    return true;
}

bool profile_scan_next(struct profile_scan *scan)
{
    for (; scan->part_index < scan->profile->parts.count; scan->part_index++) {
        scan->part = &scan->profile->parts.items[scan->part_index];
        size_t count = 0;
        const struct store_block *blocks =
            store_reader_blocks(scan->part->reader, scan->table, &count);
        while (scan->block_index < count) {
            long_work_tell("reading", schema_tables[scan->table].name,
                           scan->part_index * count + scan->block_index,
                           scan->profile->parts.count * count);
            const struct store_block *block = &blocks[scan->block_index++];
            if (scan_block(scan, block, scan->block_index < count ? block + 1 : NULL))
                return true;
        }
        scan->block_index = 0;
    }
    return false;
}

bool profile_scan_peek(struct profile_scan *scan, size_t number)
{
    VEC_EACH(part, &scan->profile->parts) {
        size_t count = 0;
        const struct store_block *blocks = store_reader_blocks(part->reader, scan->table, &count);
        if (number < count) {
            scan->part = part;
            scan->block = &blocks[number];
            return is_in_range(scan, scan->block) && !profile_is_overdue(scan->profile);
        }
        number -= count;
    }
    return false;
}

bool profile_scan_block(struct profile_scan *scan, size_t number)
{
    return profile_scan_peek(scan, number) && scan_block(scan, scan->block, NULL);
}

bool profile_scan_is_inside(const struct profile_scan *scan)
{
    return profile_part_time(scan->part, scan->block->first_ns) >= scan->from_ns &&
           profile_part_time(scan->part, scan->block->last_ns) < scan->to_ns;
}

size_t profile_block_count(const struct profile *profile, enum table table)
{
    size_t sum = 0;
    VEC_EACH(part, &profile->parts) {
        size_t count = 0;
        store_reader_blocks(part->reader, table, &count);
        sum += count;
    }
    return sum;
}

void profile_scan_release(struct profile_scan *scan)
{
    error_destroy(scan->first_damage);
    read_ahead_release(&scan->blocks);
}
