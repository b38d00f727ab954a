/* writer.h: appends batches to a result file. Threads: one at a time. */
#pragma once

#include "base/os_file.h"
#include "store/batch.h"
#include "store/reader.h"

struct store_writer;

/* Starts a new result. Borrows `output`, which must outlive the writer. */
struct error *store_writer_create(struct os_output *output, struct store_writer **out);
struct error *store_writer_create_merged(struct os_output *output, struct store_writer **out);
/* Starts with a copy of all that `result` has committed, so that later ids carry on from its own.
 * With a draft as `output`, a result grows in one step or not at all. */
struct error *store_writer_extend(struct os_output *output, const struct store_reader *result,
                                  struct store_writer **out);
void store_writer_destroy(struct store_writer *writer);
DEFINE_CLEANUP(store_writer, store_writer_destroy)

/* Writes the rows and a commit. After a failure, the file holds the earlier commits and the writer
 * can only be destroyed. */
struct error *store_writer_commit(struct store_writer *writer, const struct store_batch *batch);
/* Writes nothing if the finished file would pass the limit. The batch must have no tasks. */
struct error *store_writer_commit_within(struct store_writer *writer,
                                         const struct store_batch *batch, uint64_t limit_bytes,
                                         bool *has_fitted_out);
/* Adds a block of another file to the next commit. */
struct error *store_writer_copy(struct store_writer *writer, struct bytes file,
                                const struct store_block *block);
/* Writes the index, which must be the last block. */
struct error *store_writer_finish(struct store_writer *writer);
uint64_t store_writer_row_count(const struct store_writer *writer, enum table table);
/* How large the file would be at most, if it were finished now. */
uint64_t store_writer_final_size_bytes(const struct store_writer *writer);
