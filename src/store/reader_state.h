/* reader_state.h: what reader.c and table_loading.c share. */
#pragma once

#include <stdatomic.h>

#include "base/id_map.h"
#include "base/os_file.h"
#include "base/os_thread.h"
#include "store/reader.h"

struct store_reader {
    struct os_mapping *mapping;
    struct page_trail trail;
    struct store_layout layout;
    uint32_t version;
    struct {
        VEC(struct store_block) blocks;
        uint32_t written_count;
        char *_Atomic rows;
    } tables[TABLE_COUNT];
    uint32_t highest_ids[TABLE_COUNT];
    struct os_monitor *late_loading;
    struct arena values;
    struct id_map replacement_stacks; /* By restack_key(). */
    const char *_Atomic incomplete_reason;
    _Atomic bool has_met_damage;
};

/* So that no query can overlook it, whichever of its parts met the block. */
static inline void reader_note_damage(const struct store_reader *reader)
{
    struct store_reader *noted = (struct store_reader *)reader;
    noted->has_met_damage = true;
    atomic_compare_exchange_strong(&noted->incomplete_reason, &(const char *){NULL},
                                   "a block is damaged, and its rows cannot be read; 'hotspur "
                                   "verify' tells where it is");
}

static inline struct column_request reader_request_for(const struct store_reader *reader,
                                                       enum table table,
                                                       const struct store_block *block,
                                                       column_set columns)
{
    return (struct column_request){table, columns, block->row_count, reader->highest_ids,
                                   block->first_id};
}

/* Sorts the layout's blocks by table, finds every table's ids, and loads those that are small. */
struct error *reader_load_tables(struct store_reader *reader);
/* Loads one of the others, on any thread. */
void reader_load_late(struct store_reader *reader, enum table table);
