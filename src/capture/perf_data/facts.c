#include "capture/perf_data/facts.h"

#include "base/shell_word.h"

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_CPU_COUNTS = 7,
    FEATURE_CPU_MODEL = 8,
    FEATURE_COMMAND = 11,
    FEATURE_EVENT_NAMES = 12,
};

enum {
    BUILD_ID_ROOM_BYTES = 24,
    KERNEL_MODULE_LIMIT = 1 << 14
};

void perf_facts_init(struct perf_facts *facts)
{
    *facts = (struct perf_facts){.written_ns = UINT64_MAX, .anchor_name = ""};
    facts->host = facts->release = facts->architecture = facts->cpu_model = facts->command = "";
}

void perf_facts_release(struct perf_facts *facts)
{
    vec_release(&facts->kernel_modules);
    interner_release(&facts->built_paths);
    vec_release(&facts->builds);
    arena_release(&facts->arena);
}

static const char *read_string(struct perf_cursor *in)
{
    struct cursor padded = perf_items(in, perf_u32(in), 1).bytes;
    return cursor_string(&padded);
}

static void keep_first(struct perf_facts *facts, const char **fact, const char *text)
{
    if (!**fact && *text)
        *fact = arena_copy_string(&facts->arena, text);
}

static void read_command(struct perf_facts *facts, struct perf_cursor *in)
{
    CLEANUP(text_release) struct text command = {0};
    for (uint32_t left = perf_u32(in); left > 0 && cursor_left(&in->bytes); left--) {
        text_append_string(&command, command.length ? " " : "");
        shell_word_append(&command, read_string(in));
    }
    keep_first(facts, &facts->command, text_string(&command));
}

static void read_event_names(struct perf_attributes *attributes, struct perf_cursor *in)
{
    uint32_t count = perf_u32(in), attribute_bytes = perf_u32(in);
    for (size_t i = 0; i < MIN(count, attributes->all.count); i++) {
        cursor_bytes(&in->bytes, attribute_bytes);
        uint32_t id_count = perf_u32(in);
        const char *name = read_string(in);
        struct perf_cursor ids = perf_items(in, id_count, PERF_WORD_BYTES);
        struct perf_attribute *named = perf_attributes_by_id(attributes, perf_u64(&ids));
        perf_attributes_rename(attributes, named ? named : &attributes->all.items[i], name);
    }
}

static bool is_x86(const char *architecture)
{
    return text_starts_with(architecture, "x86") || text_ends_with(architecture, "86");
}

void perf_facts_read_feature(struct perf_facts *facts, struct perf_attributes *attributes,
                             uint64_t feature, struct perf_cursor in)
{
    switch (feature) {
    case FEATURE_BUILD_IDS:
        perf_facts_read_builds(facts, in);
        break;
    case FEATURE_HOST:
        keep_first(facts, &facts->host, read_string(&in));
        break;
    case FEATURE_RELEASE:
        keep_first(facts, &facts->release, read_string(&in));
        break;
    case FEATURE_ARCHITECTURE:
        keep_first(facts, &facts->architecture, read_string(&in));
        if (*facts->architecture && !is_x86(facts->architecture))
            perf_attributes_set_foreign(attributes);
        break;
    case FEATURE_CPU_COUNTS:
        perf_u32(&in); /* With those that were offline. */
        facts->cpu_count = perf_u32(&in);
        break;
    case FEATURE_CPU_MODEL:
        keep_first(facts, &facts->cpu_model, read_string(&in));
        break;
    case FEATURE_COMMAND:
        read_command(facts, &in);
        break;
    case FEATURE_EVENT_NAMES:
        read_event_names(attributes, &in);
        break;
    default:
        break;
    }
}

/* Before perf 5.10 a shorter id was padded with zeros, and its size was not kept. */
static struct bytes trim_build_id(struct bytes room, uint16_t misc)
{
    static const uint8_t zeros[4] = {0};
    if (misc & PERF_MISC_HAS_BUILD_ID_SIZE)
        return (struct bytes){room.data, MIN(room.data[PERF_BUILD_ID_BYTES], PERF_BUILD_ID_BYTES)};
    size_t size_bytes = PERF_BUILD_ID_BYTES;
    while (size_bytes && memcmp(room.data + size_bytes - sizeof zeros, zeros, sizeof zeros) == 0)
        size_bytes -= sizeof zeros;
    return (struct bytes){room.data, size_bytes};
}

static void add_build(struct perf_facts *facts, const char *path, struct bytes id)
{
    if (!id.size_bytes)
        return;
    uint32_t position = interner_add_string(&facts->built_paths, path);
    VEC_EXTEND(&facts->builds, position);
    struct perf_build *build = &facts->builds.items[position - 1];
    if (!build->id.data)
        build->id =
            (struct bytes){arena_copy(&facts->arena, id.data, id.size_bytes), id.size_bytes};
    else if (!bytes_equal(build->id, id))
        build->is_one_of_several = true;
}

void perf_facts_read_builds(struct perf_facts *facts, struct perf_cursor in)
{
    while (cursor_left(&in.bytes)) {
        perf_u32(&in);
        uint16_t misc = perf_u16(&in), mode = misc & PERF_MISC_MODE_MASK;
        struct cursor body = perf_items(&in, perf_u16(&in) - (uint64_t)PERF_HEADER_BYTES, 1).bytes;
        cursor_u32(&body); /* Which guest, if any. */
        struct bytes room = cursor_bytes(&body, BUILD_ID_ROOM_BYTES);
        const char *path = cursor_string(&body);
        if (body.failed || mode >= PERF_MISC_GUEST_KERNEL)
            continue;
        /* Where perf found the kernel's image, it lists that by its path. */
        bool is_image =
            mode == PERF_MISC_KERNEL && text_starts_with(text_base_name(path), "vmlinu");
        add_build(facts, is_image ? PERF_KERNEL_NAME : path, trim_build_id(room, misc));
    }
}

void perf_facts_add_kernel_map(struct perf_facts *facts, const struct capture_map *map)
{
    if (text_starts_with(map->path, PERF_KERNEL_NAME)) {
        if (*facts->anchor_name)
            return;
        keep_first(facts, &facts->anchor_name, map->path + strlen(PERF_KERNEL_NAME));
        facts->anchor_vaddr = map->file_offset;
        facts->kernel_end_vaddr = map->start_vaddr + map->size_bytes;
        add_build(facts, PERF_KERNEL_NAME, map->build_id);
    } else if (facts->kernel_modules.count < KERNEL_MODULE_LIMIT) {
        VEC_PUSH(&facts->kernel_modules,
                 (struct perf_kernel_map){map->start_vaddr, map->size_bytes,
                                          arena_copy_string(&facts->arena, map->path)});
    }
}

struct perf_build perf_facts_build(const struct perf_facts *facts, const char *path)
{
    uint32_t position = interner_find(&facts->built_paths, path, strlen(path));
    return position ? facts->builds.items[position - 1] : (struct perf_build){0};
}
