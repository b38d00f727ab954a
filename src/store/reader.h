/* reader.h: reads what a result file has committed. The file is untrusted: every id in a row that
 * this gives out is 0 or names a row that exists, and chains within a table end. Other numbers,
 * such as kinds, flags and times, may hold anything.
 * Threads: any number may share a reader. */
#pragma once

#include "store/column_reader.h"
#include "store/layout.h"

struct store_reader;

/* A cut or damaged file opens, up to its last sound commit. */
struct error *store_reader_open(const char *path, struct store_reader **out);
void store_reader_close(struct store_reader *reader);
DEFINE_CLEANUP(store_reader, store_reader_close)

/* A merged file has only TABLE_PARTS and TABLE_POOL itself. members.h opens its parts. */
bool store_reader_is_merged(const struct store_reader *reader);
/* The part in those blocks of a merged file, which it borrows. `problem` may be empty. */
struct error *store_reader_open_part(const struct store_reader *merged, size_t first_block,
                                     size_t end_block, const char *problem,
                                     struct store_reader **out);
/* Has `move` replace each text and blob by one that outlives the reader, and frees its own. False,
 * and the reader can only be closed, if `move` is. */
bool store_reader_move_values(struct store_reader *reader,
                              bool (*move)(void *context, struct bytes *value), void *context);

/* A LIST or KEYED table's rows, indexed by id. Row 0, and a KEYED row that was never written, hold
 * zeros and empty texts. Task stacks, and stacks if there are many, are loaded at the first call.
 * What cannot be read then is zero, and the result counts as incomplete. */
const void *store_reader_rows(const struct store_reader *reader, enum table table);
/* The highest id. */
uint32_t store_reader_count(const struct store_reader *reader, enum table table);

/* "" and 0 where absent. */
const char *store_reader_property(const struct store_reader *reader, enum property property);
uint64_t store_reader_statistic(const struct store_reader *reader, enum statistic statistic);

/* A table's blocks, in the order written. */
const struct store_block *store_reader_blocks(const struct store_reader *reader, enum table table,
                                              size_t *count_out);

/* What one thread needs to read event blocks. A zeroed one is ready. */
struct store_scratch {
    column_set columns; /* Those to read. The others may be left zero. */
    struct column_reader reader;
    struct arena values;
    struct text rows;
};

void store_scratch_release(struct store_scratch *scratch);

/* Gives block->row_count rows, valid until the scratch is used again. Fails with ERROR_CORRUPT if
 * this block is damaged; the others can still be read. */
struct error *store_reader_read_block(const struct store_reader *reader,
                                      const struct store_block *block,
                                      struct store_scratch *scratch, const void **rows_out);

/* Tests the checksum of every block, so that the next two know of all damage. */
void store_reader_look_for_damage(const struct store_reader *reader);
/* Whether any rows that were asked for could not be read. */
bool store_reader_has_met_damage(const struct store_reader *reader);
/* Why the result may lack data, as a sentence with a remedy, or NULL if it is complete.
 * Damage among events shows here once their block has been read. */
const char *store_reader_incomplete_reason(const struct store_reader *reader);
const struct store_layout *store_reader_layout(const struct store_reader *reader);
