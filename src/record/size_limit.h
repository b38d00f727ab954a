/* size_limit.h: keeps a result within `--max-size`. A limit of 0 is none. */
#pragma once

#include "base/units.h"
#include "store/writer.h"

#define SIZE_LIMIT_LEAST_BYTES (16 * KIB)

/* How large the result may grow before it is resolved. */
uint64_t size_limit_for_events(uint64_t limit_bytes);
/* What that leaves for further commits, or 0 if it is too little to be worth one. */
uint64_t size_limit_room_bytes(uint64_t limit_bytes, const struct store_writer *writer);

/* Commits as much of the resolver's batch as fits, and a note if that is not all. */
struct error *size_limit_commit_resolved(uint64_t limit_bytes, struct store_batch *batch,
                                         struct store_writer *writer);
