#include "record/jit/space.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "record/notes.h"

#define DEFAULT_MODULE_NAME "[jit]"

struct jit_space *jit_space_start(struct jit *jit, const struct process_row *process,
                                  struct jit_space *parent)
{
    struct jit_space *space = MEMORY_NEW(struct jit_space);
    *space = (struct jit_space){
        .jit = jit,
        .parent = parent,
        .index = {.totals = &jit->totals,
                  .parent = parent ? &parent->index : NULL,
                  .fork_ns = process->start_ns,
                  .has_inlined_code = parent && parent->index.has_inlined_code},
        .sources = {.reading = &jit->reading,
                    .index = &space->index,
                    .pid = process->pid,
                    .start_ns = process->start_ns},
        .user_count = 1,
        .position = jit->spaces.count,
    };
    if (parent)
        parent->user_count++;
    VEC_PUSH(&jit->spaces, space);
    return space;
}

static void destroy(struct jit_space *space)
{
    __auto_type spaces = &space->jit->spaces;
    struct jit_space *last = spaces->items[--spaces->count];
    last->position = space->position;
    spaces->items[last->position] = last;

    jit_sources_release(&space->sources);
    jit_methods_release(&space->methods);
    jit_index_release(&space->index);
    roster_release(&space->modules);
    interner_release(&space->module_names);
    vec_release(&space->sites);
    id_map_release(&space->positions_by_key);
    free(space);
}

void jit_release(struct jit *jit)
{
    for (size_t i = jit->spaces.count; i-- > 0;)
        destroy(jit->spaces.items[i]);
    vec_release(&jit->spaces);
    vec_release(&jit->mixed_sites);
    jit_names_release(&jit->names);
    jit_listings_release(&jit->listings);
    jit_frames_release(&jit->frames);
}

void jit_space_catch_up(struct jit_space *space, uint64_t time_ns)
{
    for (; space; space = space->parent) {
        if (space->sources.read_ns <= time_ns)
            jit_sources_read(&space->sources);
    }
}

static struct module *module_for(struct jit_space *space, const struct jit_code *code)
{
    const char *name = code && code->module && *code->module ? code->module : DEFAULT_MODULE_NAME;
    uint32_t id = interner_add_string(&space->module_names, name);
    if (!roster_find(&space->modules, id))
        roster_add(&space->modules, id, modules_new_anonymous(space->jit->modules, name));
    return roster_find(&space->modules, id);
}

struct jit_site *jit_space_site(struct jit_space *space, uint64_t vaddr, bool is_return,
                                uint64_t time_ns)
{
    const struct jit_code *code = jit_index_find(&space->index, vaddr - is_return, time_ns).code;
    uint64_t key = hash_u64(code ? code->serial : 0) + (vaddr << 1 | is_return);
    uint32_t position = id_map_get(&space->positions_by_key, key);
    struct jit_site *site = position ? space->sites.items[position - 1] : NULL;
    if (!site) {
        site = ARENA_ARRAY(&space->jit->modules->arena, struct jit_site, 1);
        site->site = (struct site){.module = module_for(space, code),
                                   .offset = vaddr,
                                   .is_return = is_return,
                                   .is_plausible = true};
        site->space = space;
        site->code = code;
        site->first_ns = time_ns;
        VEC_PUSH(&space->sites, site);
        id_map_put(&space->positions_by_key, key, (uint32_t)space->sites.count);
    }
    site->first_ns = MIN(site->first_ns, time_ns);
    site->last_ns = MAX(site->last_ns, time_ns);
    return site;
}

static uint64_t instruction_vaddr(const struct jit_site *site)
{
    return site->site.offset - site->site.is_return;
}

struct jit_match jit_site_match(const struct jit_site *site, uint64_t time_ns)
{
    return jit_index_find(&site->space->index, instruction_vaddr(site), time_ns);
}

static void mark_mixed(struct jit_site *site)
{
    if (site->is_mixed)
        return;
    site->is_mixed = true;
    site->space->user_count++;
    VEC_PUSH(&site->space->jit->mixed_sites, site);
}

static void record_name(struct jit_site *site)
{
    struct jit *jit = site->space->jit;
    struct store_batch *batch = jit->reading.batch;
    struct jit_subject subject = {&site->site, site->named_as, &site->space->index, site->last_ns};
    jit_names_add(&jit->names, &subject);
    uint32_t code = jit_listings_embed(&jit->listings, &subject, batch, &jit->names);
    if (code != site->embedded_code)
        store_batch_add(batch, TABLE_JIT_ADDRESSES,
                        &(struct jit_address_row){site->site.address_id, code});
    site->embedded_code = code;
}

static void name_site(struct jit_site *site)
{
    struct jit_match match = jit_site_match(site, site->first_ns);
    const struct jit_code *last = jit_site_match(site, site->last_ns).code;
    if (last != match.code) {
        mark_mixed(site);
        match.rival = last;
        match.is_tie = true;
    }
    const struct jit_match *known = &site->named_as;
    if (site->is_named && known->code == match.code && known->rival == match.rival &&
        known->is_tie == match.is_tie)
        return;
    site->named_as = match;
    site->is_named = true;
    record_name(site);
}

static bool lacks_name(const struct jit_site *site)
{
    return !site->named_as.code || !site->named_as.code->name;
}

/* Looks again at the sites that announcements from `news_ns` on can have changed. */
static void review(struct jit_space *space, uint64_t news_ns)
{
    VEC_EACH(entry, &space->sites) {
        struct jit_site *site = *entry;
        if (site->site.address_id && (!site->is_named || site->last_ns >= news_ns ||
                                      (news_ns != UINT64_MAX && lacks_name(site))))
            name_site(site);
    }
}

void jit_review(struct jit *jit)
{
    VEC_EACH(space, &jit->spaces) {
        if ((*space)->sites.count)
            jit_space_catch_up(*space, UINT64_MAX);
    }
    VEC_EACH(space, &jit->spaces)
        review(*space, jit->totals.oldest_news_ns);
    jit->totals.oldest_news_ns = UINT64_MAX;

    if (jit->totals.refused_count && !jit->has_noted_limit) {
        jit->has_noted_limit = true;
        notes_add(jit->reading.batch,
                  "JIT compilers announced more code than fits in the limit of %" PRIu64 " MiB, so "
                  "later code has no name, or that of the code before it; record a shorter run",
                  JIT_MEMORY_LIMIT_BYTES / MIB);
    }
}

static bool has_unnamed_code(const struct jit_space *space)
{
    VEC_EACH(site, &space->sites) {
        if ((*site)->is_named && lacks_name(*site))
            return true;
    }
    return false;
}

void jit_space_end(struct jit_space *space)
{
    if (!space)
        return;
    if (space->sites.count || space->user_count > 1) {
        jit_space_catch_up(space->parent, UINT64_MAX);
        jit_sources_finish(&space->sources);
        review(space, 0);
        if (has_unnamed_code(space))
            jit_sources_note_ignored(&space->sources);
    }
    /* A parent may not have written out what it compiled before the fork yet. */
    if (space->parent && space->sites.count)
        return;
    while (space && --space->user_count == 0) {
        struct jit_space *parent = space->parent;
        destroy(space);
        space = parent;
    }
}
