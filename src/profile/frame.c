#include "profile/frame.h"

#include <inttypes.h>

#include "store/sample_rules.h"

static void place(const struct profile *profile, uint32_t location, struct frame *frame)
{
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    frame->function = locations[location].function;
    frame->file = locations[location].file;
    frame->line = locations[location].line;
    frame->host = locations[location].caller;
}

struct frame frame_at(const struct profile *profile, struct site site, bool inlines)
{
    const struct address_row *addresses = profile_rows(profile, TABLE_ADDRESSES);
    const struct symbol_row *symbols = profile_rows(profile, TABLE_SYMBOLS);
    const struct skid_row *skids = profile_rows(profile, TABLE_SKIDS);
    const struct address_row *address = &addresses[site.address];
    struct frame frame = {
        .address = site.address,
        .module = address->module,
        .kind = address->kind,
        .offset = site.skid ? skids[site.skid].offset : address->offset,
    };
    uint32_t moved_location = skids[site.skid].location;
    place(profile, moved_location ? moved_location : symbols[site.address].location, &frame);
    while (!inlines && frame.host)
        place(profile, frame.host, &frame);
    return frame;
}

bool frame_step_out(const struct profile *profile, struct frame *frame)
{
    if (!frame->host)
        return false;
    place(profile, frame->host, frame);
    return true;
}

bool frame_skid_is_drawn(const struct profile *profile, uint32_t address)
{
    const struct symbol_row *symbols = profile_rows(profile, TABLE_SYMBOLS);
    const struct skid_row *skids = profile_rows(profile, TABLE_SKIDS);
    return skids[symbols[address].skid].next != 0;
}

uint32_t frame_choose_skid(const struct profile *profile, const struct sample_row *sample)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    const struct symbol_row *symbols = profile_rows(profile, TABLE_SYMBOLS);
    const struct event_row *events = profile_rows(profile, TABLE_EVENTS);
    uint32_t skid = symbols[stacks[sample->stack].address].skid;
    if (!skid || !sample_may_skid(events, sample))
        return 0;

    /* A stack mode can uncover the instruction that faulted into the kernel, which is exact. */
    const struct stack_row *recorded = profile_rows(profile_as_recorded(profile), TABLE_STACKS);
    if (recorded[sample->stack].address != stacks[sample->stack].address)
        return 0;

    const struct skid_row *skids = profile_rows(profile, TABLE_SKIDS);
    if (!skids[skid].next)
        return skid;
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    return sample_draw_skid(skids, skid, sample->time_ns, threads[sample->thread].tid);
}

const char *frame_module_name(const struct profile *profile, const struct frame *frame)
{
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    if (frame->module)
        return text_base_name(modules[frame->module].path);
    switch (frame->kind) {
    case ADDRESS_BROKEN_STACK:
    case ADDRESS_CUT_STACK:
        return "[broken stack]";
    case ADDRESS_KERNEL_TIME:
        return "[kernel]";
    case ADDRESS_SYSTEM_CODE:
        return "[system]";
    case ADDRESS_UNSAMPLED:
        return "[unsampled]";
    case ADDRESS_UNSEEN_WAIT:
        return "[unseen wait]";
    default:
        return "[unknown]";
    }
}

const char *frame_function_name(const struct profile *profile, const struct frame *frame,
                                struct arena *arena)
{
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    if (frame->function)
        return functions[frame->function].name;
    if (!frame->module)
        return frame_module_name(profile, frame);
    const struct address_row *addresses = profile_rows(profile, TABLE_ADDRESSES);
    return arena_printf(arena, "%s+0x%" PRIx64, frame_module_name(profile, frame),
                        addresses[frame->address].offset);
}
