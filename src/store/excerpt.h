/* excerpt.h: makes a result out of the end of another, as if the recording had begun there. */
#pragma once

#include "store/writer.h"

/* Commits all of `source` from `from_ns` on to a new writer. Tasks, frames and waits that began
 * earlier start there. Modules and their symbols keep their ids, as row_picker.h says. */
struct error *store_excerpt(const struct store_reader *source, uint64_t from_ns,
                            struct store_writer *writer);
