#include "query/doubts.h"

#include <inttypes.h>

#include "base/memory.h"
#include "query/selection.h"

enum {
    LISTED_MODULE_LIMIT = 3
};

struct module_count {
    const char *name;
    uint64_t count;
};

static int compare_counts(const void *left, const void *right)
{
    const struct module_count *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->name, b->name);
}

struct stack_break {
    uint32_t stack; /* That of the outermost real frame, or of the root if there is none. */
    bool is_cut;
};

static bool is_broken_root(uint32_t kind)
{
    return kind == ADDRESS_BROKEN_STACK || kind == ADDRESS_CUT_STACK;
}

/* One for each stack, zeroed unless it hangs under a broken root. The caller frees it. */
static struct stack_break *find_breaks(const struct profile *profile)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    const struct address_row *addresses = profile_rows(profile, TABLE_ADDRESSES);
    size_t count = profile_count(profile, TABLE_STACKS);
    struct stack_break *breaks = memory_alloc(count + 1, sizeof *breaks);
    for (uint32_t id = 1; id <= count; id++) {
        uint32_t parent = stacks[id].parent;
        if (parent) {
            breaks[id] = breaks[parent];
            if (breaks[id].stack && !stacks[parent].parent)
                breaks[id].stack = id;
            continue;
        }
        uint32_t kind = addresses[stacks[id].address].kind;
        if (is_broken_root(kind))
            breaks[id] = (struct stack_break){id, kind == ADDRESS_CUT_STACK};
    }
    return breaks;
}

static void count_broken(const struct selection *selection, struct arena *arena,
                         struct doubts *doubts)
{
    const struct profile *profile = profile_as_recorded(selection->profile);
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    const struct module_row *rows = profile_rows(profile, TABLE_MODULES);
    CLEANUP(memory_cleanup) struct stack_break *breaks = find_breaks(profile);
    CLEANUP(interner_release) struct interner names = {0};
    CLEANUP(vec_release) VEC(struct module_count) modules = {0};
    VEC_EACH(bundle, &selection->bundles) {
        struct stack_break at = breaks[bundle->stack];
        if (!at.stack || !bundle->sample_count)
            continue;
        struct site site = {.address = stacks[at.stack].address};
        struct frame frame = frame_at(profile, site, true);
        const char *name = frame.module ? frame_module_name(profile, &frame) : "unknown code";
        uint32_t id = interner_add_string(&names, name);
        VEC_EXTEND(&modules, id);
        modules.items[id - 1].name = name;
        modules.items[id - 1].count += bundle->sample_count;
        doubts->broken_count += bundle->sample_count;
        doubts->narrow_count += rows[frame.module].flags & MODULE_32_BIT ? bundle->sample_count : 0;
        doubts->cut_count += at.is_cut ? bundle->sample_count : 0;
    }
    VEC_SORT(&modules, compare_counts);
    CLEANUP(text_release) struct text list = {0};
    for (size_t i = 0; i < MIN(modules.count, LISTED_MODULE_LIMIT); i++)
        text_printf(&list, "%s%s (%" PRIu64 ")", i ? ", " : "", modules.items[i].name,
                    modules.items[i].count);
    if (modules.count > LISTED_MODULE_LIMIT)
        text_printf(&list, " and %zu more", modules.count - LISTED_MODULE_LIMIT);
    doubts->broken_modules = arena_copy_string(arena, text_string(&list));
}

void doubts_assess(const struct selection *selection, struct arena *arena, struct doubts *out)
{
    const struct address_row *addresses = profile_rows(selection->profile, TABLE_ADDRESSES);
    const struct address_sum *by_address = selection->by_address;
    bool has_broken_root = false;
    for (size_t id = 0; id <= profile_count(selection->profile, TABLE_ADDRESSES); id++) {
        uint32_t kind = addresses[id].kind;
        out->kernel_ns += kind == ADDRESS_KERNEL_TIME ? by_address[id].time_ns : 0;
        out->unsampled_ns += kind == ADDRESS_UNSAMPLED ? by_address[id].time_ns : 0;
        out->hidden_ns += kind == ADDRESS_SYSTEM_CODE ? by_address[id].time_ns : 0;
        has_broken_root |= is_broken_root(kind);
    }
    out->broken_modules = "";
    if (has_broken_root)
        count_broken(selection, arena, out);
}
