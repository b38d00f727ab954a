/* batch.h: rows that wait to be committed together.
 * Threads: no locking. One thread fills a batch, and may then hand it to another. */
#pragma once

#include "base/cleanup.h"
#include "store/schema.h"

enum {
    /* Longer texts and blobs are cut to this. */
    STORE_VALUE_LIMIT_BYTES = 1 << 26
};

struct store_batch;

struct store_batch *store_batch_create(void);
void store_batch_destroy(struct store_batch *batch);
DEFINE_CLEANUP(store_batch, store_batch_destroy)

/* Copies the row, which is the table's own struct, with its texts and blobs. Whoever fills a LIST
 * table counts its ids. */
void store_batch_add(struct store_batch *batch, enum table table, const void *row);
/* Quicker, for a table without texts or blobs: gives rows that the caller must fill at once. */
void *store_batch_append(struct store_batch *batch, enum table table, size_t count);
void store_batch_set_property(struct store_batch *batch, enum property property, const char *value);
void store_batch_set_statistic(struct store_batch *batch, enum statistic statistic, uint64_t value);

/* The table's rows so far, valid until the next is added. */
const void *store_batch_rows(const struct store_batch *batch, enum table table, size_t *count_out);
/* About how much memory the rows take. */
size_t store_batch_size_bytes(const struct store_batch *batch);
void store_batch_drop(struct store_batch *batch, enum table table);
void store_batch_swap(struct store_batch *a, struct store_batch *b);
/* Drops the rows, and keeps their memory for the next ones. */
void store_batch_clear(struct store_batch *batch);
