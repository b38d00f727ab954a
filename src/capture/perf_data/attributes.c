#include "capture/perf_data/attributes.h"

#include <inttypes.h>

#include "base/units.h"

enum {
    EVENT_LIMIT = 1 << 14,
    ID_LIMIT = 1 << 22,
    NAME_LIMIT_BYTES = 1024,
    OLDEST_ATTRIBUTE_BYTES = 64,
    USUAL_CHAIN_LIMIT = 127,
};

enum {
    TYPE_HARDWARE = 0,
    TYPE_SOFTWARE = 1,
    TYPE_RAW = 4,
    SOFTWARE_TASK_CLOCK = 1,
    SOFTWARE_FAULTS = 2,
    SOFTWARE_MINOR_FAULTS = 5,
    SOFTWARE_MAJOR_FAULTS = 6,
    SOFTWARE_DUMMY = 9,
};

enum flag {
    FLAG_INHERIT = 1,
    FLAG_EXCLUDE_KERNEL = 5,
    FLAG_FREQUENCY = 10,
    FLAG_PRECISE_LOW = 15,
    FLAG_PRECISE_HIGH = 16,
    FLAG_SAMPLE_ID_ALL = 18,
    FLAG_EXCLUDE_USER_CHAIN = 22,
};

void perf_attributes_release(struct perf_attributes *attributes)
{
    vec_release(&attributes->all);
    id_map_release(&attributes->positions_by_id);
    arena_release(&attributes->arena);
}

/* For files that lack perf's own names: old pipes, and cut files. */
static const char *name_by_numbers(uint32_t type, uint64_t config, struct arena *arena)
{
    static const char *const generic[][10] = {
        [TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches",
                           "branch-misses", "bus-cycles", "stalled-cycles-frontend",
                           "stalled-cycles-backend", "ref-cycles"},
        [TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                           "cpu-migrations", "minor-faults", "major-faults", "alignment-faults",
                           "emulation-faults", "dummy"},
    };
    /* On a hybrid CPU the upper half names the kind of core. */
    uint32_t kind = (uint32_t)config, pmu = (uint32_t)(config >> 32);
    if (type < COUNT_OF(generic) && kind < COUNT_OF(generic[0]))
        return pmu ? arena_printf(arena, "pmu%" PRIu32 "/%s/", pmu, generic[type][kind])
                   : generic[type][kind];
    if (type == TYPE_RAW)
        return arena_printf(arena, "r%" PRIx64, config);
    return arena_printf(arena, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", type, config);
}

/* They are C bit fields, which a big-endian compiler lays out from the other end. */
static bool has_flag(const struct perf_layout *layout, uint64_t flags, enum flag flag)
{
    return flags >> (layout->is_big_endian ? 63 - flag : flag) & 1;
}

static void set_rate(struct perf_attribute *attribute, uint64_t rate, bool is_frequency)
{
    uint64_t inverse = attribute->counts_ns && rate ? NS_PER_S / rate : 0;
    attribute->period = is_frequency ? inverse : rate;
    attribute->frequency_hz = is_frequency ? rate : inverse;
}

/* An older version ends sooner, and the cursor then gives zeros. */
static struct perf_attribute read_attribute(struct perf_cursor *in, struct arena *arena)
{
    struct perf_attribute out = {.layout.is_big_endian = in->is_big_endian};
    struct perf_layout *layout = &out.layout;
    uint32_t type = perf_u32(in);
    perf_u32(in); /* Its size. */
    uint64_t config = perf_u64(in), rate = perf_u64(in);
    layout->fields = perf_u64(in);
    layout->read_options = perf_u64(in);
    uint64_t flags = perf_u64(in);
    perf_items(in, 3, PERF_WORD_BYTES); /* The wake-up, and further configuration. */
    layout->branch_options = perf_u64(in);
    layout->register_mask = perf_u64(in);
    perf_items(in, 5, sizeof(uint32_t)); /* From the stack's size to the AUX watermark. */
    uint16_t chain_limit = perf_u16(in);

    layout->has_identity = has_flag(layout, flags, FLAG_SAMPLE_ID_ALL);
    out.name = name_by_numbers(type, config, arena);
    out.counts_ns = type == TYPE_SOFTWARE && config <= SOFTWARE_TASK_CLOCK;
    out.only_tracks = type == TYPE_SOFTWARE && config == SOFTWARE_DUMMY;
    bool is_fault = config == SOFTWARE_FAULTS || config == SOFTWARE_MINOR_FAULTS ||
                    config == SOFTWARE_MAJOR_FAULTS;
    bool asks_precision =
        has_flag(layout, flags, FLAG_PRECISE_LOW) || has_flag(layout, flags, FLAG_PRECISE_HIGH);
    out.is_precise = type == TYPE_SOFTWARE ? is_fault : asks_precision;
    out.is_inherited = has_flag(layout, flags, FLAG_INHERIT);
    out.samples_kernel = !has_flag(layout, flags, FLAG_EXCLUDE_KERNEL);
    out.has_user_chains =
        layout->fields & PERF_FIELD_CHAIN && !has_flag(layout, flags, FLAG_EXCLUDE_USER_CHAIN);
    out.chain_limit = chain_limit ? chain_limit : USUAL_CHAIN_LIMIT;
    set_rate(&out, rate, has_flag(layout, flags, FLAG_FREQUENCY));
    return out;
}

struct error *perf_attributes_add(struct perf_attributes *attributes, struct perf_cursor stored,
                                  struct perf_cursor ids)
{
    if (cursor_left(&stored.bytes) < OLDEST_ATTRIBUTE_BYTES)
        return error_new(ERROR_CORRUPT, "the description of an event is cut short or damaged; "
                                        "copy the file again, or record again");
    size_t id_count = cursor_left(&ids.bytes) / PERF_WORD_BYTES;
    if (attributes->all.count == EVENT_LIMIT ||
        attributes->positions_by_id.count + id_count > ID_LIMIT)
        return error_new(ERROR_UNSUPPORTED,
                         "it passes the limit of %d events or of %d counters; record fewer at once",
                         EVENT_LIMIT, ID_LIMIT);
    VEC_PUSH(&attributes->all, read_attribute(&stored, &attributes->arena))->layout.is_foreign =
        attributes->is_foreign;
    while (id_count-- > 0)
        id_map_put(&attributes->positions_by_id, perf_u64(&ids), (uint32_t)attributes->all.count);
    return NULL;
}

void perf_attributes_rename(struct perf_attributes *attributes, struct perf_attribute *attribute,
                            const char *name)
{
    if (attribute && *name && strcmp(name, attribute->name) != 0)
        attribute->name = arena_printf(&attributes->arena, "%.*s", NAME_LIMIT_BYTES, name);
}

void perf_attributes_set_foreign(struct perf_attributes *attributes)
{
    attributes->is_foreign = true;
    VEC_EACH(attribute, &attributes->all)
        attribute->layout.is_foreign = true;
}

struct perf_attribute *perf_attributes_by_id(const struct perf_attributes *attributes, uint64_t id)
{
    uint32_t position = id_map_get(&attributes->positions_by_id, id);
    return position ? &attributes->all.items[position - 1] : NULL;
}

struct perf_attribute *perf_attributes_of_record(const struct perf_attributes *attributes,
                                                 struct bytes record)
{
    if (attributes->all.count < 2)
        return attributes->all.items;
    /* perf sees to it that all events have their id in the same place. */
    struct perf_layout common = attributes->all.items->layout;
    if (common.fields & PERF_FIELD_IDENTIFIER)
        common.fields = PERF_FIELD_IDENTIFIER;
    struct perf_record opened;
    perf_record_open(&common, record, &opened);
    struct perf_attribute *attribute = perf_attributes_by_id(attributes, opened.id);
    /* The records that perf makes up for what was there before have the shape of the first. */
    bool may_be_first = opened.id == 0 || opened.kind != PERF_KIND_SAMPLE;
    return !attribute && may_be_first ? attributes->all.items : attribute;
}
