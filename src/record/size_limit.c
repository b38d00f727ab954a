#include "record/size_limit.h"

#include "record/notes.h"

#define LEAST_ROOM_BYTES (2 * KIB)

uint64_t size_limit_for_events(uint64_t limit_bytes)
{
    return limit_bytes ? limit_bytes / 5 * 4 : UINT64_MAX;
}

uint64_t size_limit_room_bytes(uint64_t limit_bytes, const struct store_writer *writer)
{
    uint64_t most_bytes = size_limit_for_events(limit_bytes);
    uint64_t room_bytes = most_bytes - MIN(most_bytes, store_writer_final_size_bytes(writer));
    return room_bytes < MAX(LEAST_ROOM_BYTES, limit_bytes / 64) ? 0 : room_bytes;
}

static void note_left_out(struct store_batch *batch, const char *what)
{
    notes_add(batch,
              "%s did not fit into --max-size as it was recorded; 'hotspur resolve' adds them",
              what);
}

struct error *size_limit_commit_resolved(uint64_t limit_bytes, struct store_batch *batch,
                                         struct store_writer *writer)
{
    bool has_fitted = false;
    TRY(store_writer_commit_within(writer, batch, limit_bytes ? limit_bytes : UINT64_MAX,
                                   &has_fitted));
    if (has_fitted)
        return NULL;

    static const enum table embedded[] = {TABLE_CODES, TABLE_CODE_LINES, TABLE_CODE_NAMES,
                                          TABLE_JIT_ADDRESSES, TABLE_SOURCES};
    for (size_t i = 0; i < COUNT_OF(embedded); i++)
        store_batch_drop(batch, embedded[i]);
    note_left_out(batch, "code and source text");
    TRY(store_writer_commit_within(writer, batch, limit_bytes, &has_fitted));
    if (has_fitted)
        return NULL;

    store_batch_clear(batch);
    note_left_out(batch, "lines, inlined functions, code and source text");
    return store_writer_commit(writer, batch);
}
