/* resolve_file.h: resolves a result file again, with the binaries and sources that are here now. */
#pragma once

#include "record/resolve/resolver.h"
#include "store/writer.h"

/* Adds what is new in one step, or else leaves the file as it was. `wants_sources` overrides a
 * recording's --no-sources. */
struct error *resolve_file(const char *path, const struct resolver_options *options,
                           bool wants_sources, bool *changed_out);

/* The second pass for a result that `writer` is still writing at `path`. */
struct error *resolve_file_in_writing(const char *path, struct resolver *resolver,
                                      uint64_t limit_bytes, struct store_writer *writer);
/* Then adds its sums and its index. Destroy the resolver first, to make room. */
struct error *resolve_file_finish(const char *path, const struct resolver_options *options,
                                  struct store_writer *writer);
