/* space.h: the code outside any file, of every process, and the sites that stacks have in it.
 *
 * An address is reused, so a site stands for an address and for the code that was known to be there
 * at its samples' time. Announcements can be seconds late. A site therefore remembers when it was
 * seen, and is named anew when more is known. If it turns out to have spanned the code of two
 * announcements it is mixed, and restack.h sorts its samples out at the end.
 * Threads: one. */
#pragma once

#include "base/roster.h"
#include "record/jit/frames.h"
#include "record/jit/listings.h"
#include "record/jit/sources.h"
#include "record/modules.h"
#include "symbols/jit_methods.h"

struct jit_site {
    struct site site; /* First, so that every site of an anonymous module leads here. */
    struct jit_space *space;
    const struct jit_code *code; /* What was known to be there when it was made, or NULL. */
    uint64_t first_ns, last_ns;
    struct jit_match named_as;
    uint32_t embedded_code;
    bool is_named, is_mixed;
};

/* One program in one process. */
struct jit_space {
    struct jit *jit;
    struct jit_space *parent; /* That it was forked from. */
    struct jit_index index;
    struct jit_sources sources;
    struct jit_methods methods;
    struct roster modules; /* By the id of their name. */
    struct interner module_names;
    VEC(struct jit_site *) sites;
    struct id_map positions_by_key;
    unsigned user_count; /* Its process, its children, and its mixed sites. */
    size_t position;     /* In jit->spaces. */
};

/* Set `modules` and `reading.batch`, and leave the rest zeroed. */
struct jit {
    struct modules *modules;
    struct jit_reading reading;
    struct jit_totals totals;
    VEC(struct jit_space *) spaces;
    VEC(struct jit_site *) mixed_sites;
    struct jit_names names; /* To go with the next commit. */
    struct jit_listings listings;
    struct jit_frames frames;
    bool has_noted_limit;
};

void jit_release(struct jit *jit);
/* Call before each commit: brings `names` up to date. */
void jit_review(struct jit *jit);

/* `parent` is NULL unless the process starts as a copy of another. */
struct jit_space *jit_space_start(struct jit *jit, const struct process_row *process,
                                  struct jit_space *parent);
/* Reads the last announcements, and names the sites for good. Accepts NULL. */
void jit_space_end(struct jit_space *space);

/* Reads the files, unless that was done after `time_ns`. */
void jit_space_catch_up(struct jit_space *space, uint64_t time_ns);
/* Makes the site if it is new, and notes that it was seen at that time. */
struct jit_site *jit_space_site(struct jit_space *space, uint64_t vaddr, bool is_return,
                                uint64_t time_ns);
struct jit_match jit_site_match(const struct jit_site *site, uint64_t time_ns);
