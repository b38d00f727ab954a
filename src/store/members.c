#include "store/members.h"

#include <stdlib.h>

#include "base/long_work.h"
#include "base/os_file.h"
#include "base/text.h"
#include "store/result_parts.h"

static bool from_pool(void *context, struct bytes *value)
{
    const struct store_reader *merged = context;
    const struct pool_row *pool = store_reader_rows(merged, TABLE_POOL);
    uint64_t id = strtoull((const char *)value->data, NULL, 10);
    if (id > store_reader_count(merged, TABLE_POOL))
        return false;
    *value = id ? pool[id].value : (struct bytes){(const uint8_t *)"", 0};
    return true;
}

static bool from_interner(void *context, struct bytes *value)
{
    value->data = interner_key(context, interner_add(context, value->data, value->size_bytes));
    return true;
}

static struct error *add_parts(struct members *members, const char *path,
                               struct store_reader *merged)
{
    const struct store_layout *layout = store_reader_layout(merged);
    const struct part_row *parts = store_reader_rows(merged, TABLE_PARTS);
    uint32_t count = store_reader_count(merged, TABLE_PARTS), id = 0;
    for (size_t first = 0, end = 1; end <= layout->blocks.count && id < count; end++) {
        if (!block_is(&layout->blocks.items[end - 1], BLOCK_COMMIT))
            continue;
        const struct part_row *part = &parts[++id];
        struct member member = {part->name,
                                arena_printf(&members->arena, "%s (%s)", path, part->name), NULL};
        TRY_CONTEXT(store_reader_open_part(merged, first, end, part->problem, &member.reader),
                    "reading %s", member.path);
        VEC_PUSH(&members->list, member);
        if (!store_reader_move_values(member.reader, from_pool, merged))
            return error_new(ERROR_CORRUPT, "%s is malformed; merge its results again",
                             member.path);
        first = end;
    }
    if (id == 0)
        return error_new(ERROR_CORRUPT,
                         "%s is cut short or damaged before its first part; copy it "
                         "again",
                         path);
    if (store_reader_incomplete_reason(merged))
        VEC_PUSH(&members->problems, arena_printf(&members->arena, "%s is incomplete: %s", path,
                                                  store_reader_incomplete_reason(merged)));
    return NULL;
}

static struct error *add_file(struct members *members, const char *path, bool is_one_of_many)
{
    struct store_reader *reader = NULL;
    CLEANUP(error_cleanup) struct error *error = store_reader_open(path, &reader);
    if (error) {
        TRY(result_parts_refuse_closed(path));
        return TAKE(error);
    }
    if (!store_reader_layout(reader)->blocks.count) {
        bool is_damaged = store_reader_layout(reader)->condition == STORE_DAMAGED;
        store_reader_close(reader);
        return error_new(ERROR_CORRUPT,
                         "%s is empty, as it %s before its first commit; copy it again, or make it "
                         "again",
                         path,
                         is_damaged ? "is damaged" : "was cut short or its writer was killed");
    }
    path = arena_copy_string(&members->arena, path);
    if (store_reader_is_merged(reader)) {
        VEC_PUSH(&members->merged_files, reader);
        return add_parts(members, path, reader);
    }
    if (is_one_of_many)
        store_reader_move_values(reader, from_interner, &members->values);
    VEC_PUSH(&members->list, (struct member){text_base_name(path), path, reader});
    return NULL;
}

/* Numbers the files in the order in which they are first met. */
static uint32_t number_of_file(struct members *members, const char *path)
{
    struct os_file_info info;
    if (!os_file_info(path, &info))
        return UINT32_MAX;
    const uint64_t key[] = {info.device, info.inode};
    return interner_add(&members->files, key, sizeof key);
}

struct error *members_add(struct members *members, const char *path)
{
    CLEANUP(result_parts_release) struct result_parts files = {0};
    CLEANUP(error_cleanup) struct error *first_error = NULL;
    TRY(result_parts_list(path, &files));
    size_t earlier_count = members->list.count;
    uint32_t earlier_file_count = interner_count(&members->files);
    VEC_EACH(file, &files.paths) {
        if (number_of_file(members, *file) <= earlier_file_count)
            continue;
        if (files.paths.count > 1)
            long_work_tell("opening", "parts", (size_t)(file - files.paths.items),
                           files.paths.count);
        struct error *error = add_file(members, *file, files.paths.count > 1 || earlier_count);
        if (error && (files.paths.count == 1 || error_code(error) == ERROR_VERSION))
            return error;
        if (error)
            VEC_PUSH(&members->problems,
                     arena_printf(&members->arena, "A part is left out: %s", error_message(error)));
        error_keep_first(&first_error, error);
    }
    return members->list.count == earlier_count ? TAKE(first_error) : NULL;
}

void members_release(struct members *members)
{
    VEC_EACH(member, &members->list)
        store_reader_close(member->reader);
    VEC_EACH(merged, &members->merged_files)
        store_reader_close(*merged);
    vec_release(&members->list);
    vec_release(&members->problems);
    vec_release(&members->merged_files);
    interner_release(&members->values);
    interner_release(&members->files);
    arena_release(&members->arena);
}

/* No two recordings start on one host in the same nanosecond. */
