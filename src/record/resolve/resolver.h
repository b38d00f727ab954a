/* resolver.h: gives a result's addresses their meaning, in two passes. Names from symbol tables are
 * cheap enough to go with every commit; inlines, lines, code and sources follow at the end.
 * It alone fills the tables from `files` on. A module that cannot be read gets a `problem` in its
 * state, and never stops the rest.
 * Threads: one at a time. */
#pragma once

#include "object/debug_search.h"
#include "store/batch.h"
#include "store/writer.h"

/* A list of strings that someone else owns. */
struct resolver_list {
    const char *const *items;
    size_t count;
};

struct resolver_options {
    bool no_sources;
    bool leaves_files; /* The first pass names only what a later `resolve` cannot. */
    /* For an import: the resolver takes these in place of the running kernel's symbols. */
    struct symbol_table *kernel_table;
    uint64_t page_limit_bytes; /* Of mapped files in memory; 0 for the usual. */
    /* Commits what queries work out from the resolved result at that path. May be NULL. */
    struct error *(*add_sums)(const char *path, struct store_writer *writer);
    /* The rest is for `resolve`. */
    bool is_later; /* The recording is over, so the modules' files are looked for. */
    struct progress_listener listener;
    bool embeds_all;                /* Code and sources of every function that has samples. */
    struct resolver_list functions; /* Code and sources of these too, by name. */
    struct debug_search search;
    struct file_index *source_files;
    struct resolver_list source_maps; /* Each OLD=NEW. */
};

struct resolver;

struct resolver *resolver_create(const struct resolver_options *options);
void resolver_destroy(struct resolver *resolver);
DEFINE_CLEANUP(resolver, resolver_destroy)

/* Call for every module, in order of id. Copies `module`. Borrows `object`, which is NULL where the
 * module has no file or it could not be read. Reads nothing until an address needs it. */
void resolver_add_module(struct resolver *resolver, const struct module_row *module,
                         const struct object_file *object);

/* Names the batch's addresses, whose ids carry on from those of the call before, and adds the
 * outcome to the batch. */
void resolver_name_addresses(struct resolver *resolver, struct store_batch *batch);

/* The second pass. `result` holds all that was committed, with this resolver's earlier rows. Adds
 * only what tells more than the result does already. */
struct error *resolver_complete(struct resolver *resolver, const struct store_reader *result,
                                struct store_batch *batch);
