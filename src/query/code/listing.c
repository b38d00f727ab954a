/* listing.c: see listing.h. */
#include "query/code/listing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/bisect.h"
#include "isa/no_return.h"

struct listing_part {
    uint32_t build;
    uint64_t offset;
    uint32_t listing;
};

static int compare_parts(const void *left, const void *right)
{
    const struct listing_part *a = left, *b = right;
    if (a->build != b->build)
        return COMPARE(a->build, b->build);
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->listing, b->listing);
}

static void number_builds(struct listings *listings)
{
    const struct module_row *modules = profile_rows(listings->profile, TABLE_MODULES);
    size_t count = profile_count(listings->profile, TABLE_MODULES);
    listings->builds = ARENA_ARRAY(&listings->arena, uint32_t, count + 1);
    CLEANUP(interner_release) struct interner ids = {0};
    for (size_t id = 1; id <= count; id++) {
        struct bytes build_id = modules[id].build_id;
        listings->builds[id] = build_id.size_bytes
                                   ? count + interner_add(&ids, build_id.data, build_id.size_bytes)
                                   : id;
    }
}

void listings_open(const struct profile *profile, struct listings *out)
{
    out->profile = profile;
    embedded_code_index(profile, &out->index);
    number_builds(out);
    const struct code_row *codes = profile_rows(profile, TABLE_CODES);
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_CODES); id++) {
        const struct code_row *code = &codes[id];
        if (code_row_is_entry(code))
            VEC_PUSH(&out->all,
                     (struct listing){.owner = out, .first_code = id, .module = code->module});
        if (code->kind == CODE_INSTRUCTIONS && out->all.count > 0)
            VEC_PUSH(&out->parts, (struct listing_part){out->builds[code->module], code->offset,
                                                        out->all.count - 1});
    }
    VEC_SORT(&out->parts, compare_parts);
}

void listings_release(struct listings *listings)
{
    VEC_EACH(listing, &listings->all)
        flow_graph_release(&listing->graph);
    vec_release(&listings->all);
    vec_release(&listings->parts);
    code_index_release(&listings->index);
    arena_release(&listings->arena);
}

/* The function whose code starts nearest before the offset, or NULL. */
static struct listing *nearest(struct listings *listings, uint32_t module, uint64_t offset)
{
    const struct listing_part wanted = {listings->builds[module], offset, UINT32_MAX};
    size_t before_count =
        BISECT(i, listings->parts.count, compare_parts(&listings->parts.items[i], &wanted) <= 0);
    if (before_count == 0 || listings->parts.items[before_count - 1].build != wanted.build)
        return NULL;
    return &listings->all.items[listings->parts.items[before_count - 1].listing];
}

/* NULL past the function's last row. */
static const struct code_row *nth_row(const struct listing *listing, size_t nth)
{
    const struct code_row *codes = profile_rows(listing->owner->profile, TABLE_CODES);
    size_t id = listing->first_code + nth;
    bool is_own = id <= profile_count(listing->owner->profile, TABLE_CODES) &&
                  (nth == 0 || !code_row_is_entry(&codes[id]));
    return is_own ? &codes[id] : NULL;
}

static struct bytes data_at(const void *listing, uint64_t vaddr)
{
    struct bytes longest = {0};
    const struct code_row *row = NULL;
    for (size_t nth = 0; (row = nth_row(listing, nth)); nth++)
        if (row->kind == CODE_JUMP_TABLE && row->offset == vaddr &&
            row->bytes.size_bytes > longest.size_bytes)
            longest = row->bytes;
    return longest;
}

static const char *name_at(const struct listing *listing, uint64_t vaddr)
{
    return code_index_name(&listing->owner->index, listing->module, vaddr);
}

static bool is_32_bit(const struct listing *listing)
{
    const struct module_row *modules = profile_rows(listing->owner->profile, TABLE_MODULES);
    return modules[listing->module].flags & MODULE_32_BIT;
}

static bool never_returns(const void *context, uint64_t vaddr)
{
    const struct listing *caller = context;
    if (code_index_never_returns(&caller->owner->index, caller->module, vaddr))
        return true;
    const char *name = name_at(caller, vaddr);
    struct listing *callee = nearest(caller->owner, caller->module, vaddr);
    const struct code_row *code = callee ? nth_row(callee, 0) : NULL;
    if (!code || code->start != vaddr || code->bytes.size_bytes > FLOW_CODE_LIMIT_BYTES)
        return name && no_return_is_known(name);
    if (!callee->is_exit_known)
        callee->never_returns = (name && no_return_is_known(name)) ||
                                no_return_is_evident(code->bytes, vaddr, is_32_bit(callee));
    callee->is_exit_known = true;
    return callee->never_returns;
}

static void locate_instructions(struct listing *listing, const struct flow_source *source)
{
    const struct flow_graph *graph = &listing->graph;
    for (size_t part = 0, i = 0; part < source->part_count; part++) {
        for (uint32_t location = 0; i < graph->part_ends[part]; i++) {
            uint64_t position = graph->instructions.items[i].vaddr - source->parts[part].vaddr;
            uint32_t next =
                code_index_location(&listing->owner->index, listing->first_code + part, position);
            listing->locations[i] = location = next ? next : location;
        }
    }
}

static void decode(struct listing *listing)
{
    if (listing->is_decoded)
        return;
    listing->is_decoded = true;
    struct flow_source source = {.is_32_bit = is_32_bit(listing),
                                 .data_at = data_at,
                                 .never_returns = never_returns,
                                 .context = listing};
    while (source.part_count < FLOW_PART_LIMIT) {
        const struct code_row *row = nth_row(listing, source.part_count);
        if (!row || row->kind != CODE_INSTRUCTIONS || row->bytes.size_bytes > FLOW_CODE_LIMIT_BYTES)
            break;
        source.parts[source.part_count++] = (struct flow_span){row->offset, row->bytes};
    }
    flow_graph_build(&source, &listing->graph);
    struct arena *arena = &listing->owner->arena;
    size_t count = listing->graph.instructions.count;
    listing->forest = loops_find(&listing->graph, arena);
    listing->locations = ARENA_ARRAY(arena, uint32_t, count);
    listing->times = ARENA_ARRAY(arena, struct instruction_time, count);
    locate_instructions(listing, &source);
}

static int compare_first_code(const void *code, const void *listing)
{
    return COMPARE(*(const uint32_t *)code, ((const struct listing *)listing)->first_code);
}

static struct listing *announced(struct listings *listings, uint32_t address)
{
    const struct jit_address_row *rows = profile_rows(listings->profile, TABLE_JIT_ADDRESSES);
    return listings->all.count
               ? bsearch(&rows[address].code, listings->all.items, listings->all.count,
                         sizeof *listings->all.items, compare_first_code)
               : NULL;
}

struct code_place listings_at(struct listings *listings, const struct frame *frame, uint64_t offset)
{
    const struct module_row *modules = profile_rows(listings->profile, TABLE_MODULES);
    struct listing *listing = modules[frame->module].kind == MODULE_ANONYMOUS
                                  ? announced(listings, frame->address)
                                  : nearest(listings, frame->module, offset);
    if (!listing)
        return (struct code_place){0};
    decode(listing);
    uint32_t instruction = flow_graph_instruction_around(&listing->graph, offset);
    return instruction == FLOW_NONE ? (struct code_place){0}
                                    : (struct code_place){listing, instruction};
}

const char *listing_instruction_text(const struct listing *listing, uint32_t instruction,
                                     enum instruction_syntax syntax, struct arena *arena)
{
    const struct flow_graph *graph = &listing->graph;
    const struct instruction *shown = &graph->instructions.items[instruction];
    CLEANUP(text_release) struct text text = {0};
    instruction_append_text(shown, syntax, &text);
    const char *name = shown->target_vaddr ? name_at(listing, shown->target_vaddr) : NULL;
    uint32_t target = shown->target_vaddr && shown->kind != INSTRUCTION_CALL
                          ? flow_graph_instruction_at(graph, shown->target_vaddr)
                          : FLOW_NONE;
    if (target != FLOW_NONE)
        text_printf(&text, " <block %" PRIu32 ">", graph->block_of[target] + 1);
    else if (name)
        text_printf(&text, " <%s>", name);
    return arena_copy_string(arena, text_string(&text));
}
