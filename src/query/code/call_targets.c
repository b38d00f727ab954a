/* call_targets.c: see call_targets.h. */
#include "query/code/call_targets.h"

#include <inttypes.h>

#include "base/hash.h"

/* What an address of a stack is as a callee, and as a caller. Each is 0 for nothing. */
struct roles {
    bool is_known;
    uint32_t name, site;
};

struct finder {
    struct code_times *times;
    struct call_targets *targets;
    struct roles *roles; /* By address. */
    struct id_map calls; /* Numbers the pairs of a site and a name. */
    VEC(uint64_t) calls_ns;
    struct arena arena;
};

static void finder_release(struct finder *finder)
{
    id_map_release(&finder->calls);
    vec_release(&finder->calls_ns);
    arena_release(&finder->arena);
}

static size_t length_without_stub(const char *name)
{
    static const char *const suffixes[] = {"@plt", "@got", "@thunk", "@iat"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (text_ends_with(name, suffixes[i]))
            return strlen(name) - strlen(suffixes[i]);
    }
    return strlen(name);
}

/* Calls to one address are one site, so what a sample shows of one holds for the others. */
static uint64_t site_key(const struct listing *listing, uint32_t instruction)
{
    uint64_t target_vaddr = listing->graph.instructions.items[instruction].target_vaddr;
    return target_vaddr ? hash_u64(hash_u64(listing->module) + target_vaddr)
                        : id_map_pair(listing->first_code, instruction);
}

static struct roles roles_of(struct finder *finder, uint32_t address)
{
    struct roles *roles = &finder->roles[address];
    if (roles->is_known)
        return *roles;
    roles->is_known = true;
    const struct profile *profile = finder->times->listings.profile;
    struct frame frame = frame_at(profile, (struct site){.address = address}, true);
    struct code_place place = frame.kind == ADDRESS_RETURN ? code_times_place(finder->times, &frame)
                                                           : (struct code_place){0};
    if (place.listing)
        roles->site =
            id_map_intern(&finder->targets->sites, site_key(place.listing, place.instruction));
    while (frame_step_out(profile, &frame))
        continue;
    const char *name = frame_function_name(profile, &frame, &finder->arena);
    if (frame.module && !name[length_without_stub(name)])
        roles->name = interner_add_string(&finder->targets->names, name);
    return *roles;
}

static void add_call(struct finder *finder, uint32_t site, uint32_t name, uint64_t time_ns)
{
    size_t call = id_map_intern(&finder->calls, id_map_pair(site, name));
    VEC_EXTEND(&finder->calls_ns, call + 1);
    VEC_EXTEND(&finder->targets->dearest, (size_t)site + 1);
    uint64_t total_ns = finder->calls_ns.items[call] += time_ns;
    if (total_ns > finder->targets->dearest.items[site].time_ns)
        finder->targets->dearest.items[site] = (struct call_target){name, total_ns};
}

void call_targets_find(struct code_times *times, struct call_targets *out)
{
    const struct profile *profile = times->listings.profile;
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    size_t stack_count = profile_count(profile, TABLE_STACKS);
    size_t address_count = profile_count(profile, TABLE_ADDRESSES);
    CLEANUP(finder_release) struct finder finder = {.times = times, .targets = out};
    finder.roles = ARENA_ARRAY(&finder.arena, struct roles, address_count + 1);
    uint64_t *totals_ns = ARENA_ARRAY(&finder.arena, uint64_t, stack_count + 1);
    VEC_EACH(bundle, &times->subject->selection.bundles)
        totals_ns[bundle->stack] += bundle->time_ns;
    for (size_t id = stack_count; id > 0; id--) {
        if (!totals_ns[id])
            continue;
        uint32_t parent = stacks[id].parent;
        totals_ns[parent] += totals_ns[id];
        uint32_t name = roles_of(&finder, stacks[id].address).name;
        uint32_t site = roles_of(&finder, stacks[parent].address).site;
        if (site && name)
            add_call(&finder, site, name, totals_ns[id]);
    }
}

void call_targets_release(struct call_targets *targets)
{
    interner_release(&targets->names);
    id_map_release(&targets->sites);
    vec_release(&targets->dearest);
}

/* As views name the function that starts there. */
static const char *name_at(const struct listing *listing, uint64_t vaddr, struct arena *arena)
{
    const char *name = code_index_name(&listing->owner->index, listing->module, vaddr);
    if (name)
        return arena_copy(arena, name, length_without_stub(name));
    const struct frame frame = {.module = listing->module};
    return arena_printf(arena, "%s+0x%" PRIx64, frame_module_name(listing->owner->profile, &frame),
                        vaddr);
}

const char *call_targets_name(const struct call_targets *targets, const struct listing *listing,
                              uint32_t instruction, struct arena *arena)
{
    const struct instruction *call = &listing->graph.instructions.items[instruction];
    bool is_local_jump =
        call->kind != INSTRUCTION_CALL &&
        flow_graph_instruction_at(&listing->graph, call->target_vaddr) != FLOW_NONE;
    if (call->target_vaddr && !is_local_jump) {
        const char *name = name_at(listing, call->target_vaddr, arena);
        if (interner_find(&targets->names, name, strlen(name)))
            return name;
    }
    uint32_t site = id_map_get(&targets->sites, site_key(listing, instruction));
    uint32_t caught = site < targets->dearest.count ? targets->dearest.items[site].name : 0;
    return caught ? arena_copy_string(arena, interner_key(&targets->names, caught)) : NULL;
}
