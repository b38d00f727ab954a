#include "record/import/kernel_list.h"

#include "object/debug_search.h"
#include "record/import/origin.h"
#include "symbols/kernel_symbols.h"

#define RUNNING_NOTES "/sys/kernel/notes"

enum {
    NOTES_LIMIT_BYTES = 1 << 20
};

void kernel_list_release(struct kernel_list *list)
{
    symbol_table_release(&list->table);
    text_release(&list->names);
    *list = (struct kernel_list){0};
}

/* A module's file may have dashes where its name has underscores, and perf may know no file. */
static bool is_module_named(const char *path, const char *name)
{
    const char *at = text_base_name(path);
    at += *at == '[';
    for (; *name && (*at == *name || (*at == '-' && *name == '_')); name++)
        at++;
    return !*name && (*at == '.' || *at == ']');
}

/* Modules come and go, so each must have been at the same place in the recording. */
static bool was_loaded(const struct perf_facts *facts, const struct kernel_line *line)
{
    VEC_EACH(map, &facts->kernel_modules) {
        if (line->vaddr - map->start_vaddr < map->size_bytes)
            return is_module_named(map->path, line->module);
    }
    return false;
}

/* Gives NULL and the symbols that hold, or else how the list fails. Where nothing else speaks for
 * the build, the kernel must also end where it did. */
static const char *try_list(const struct perf_facts *facts, const char *path, bool checks_end,
                            struct kernel_list *out)
{
    kernel_list_release(out);
    CLEANUP(error_cleanup) struct error *failure = kernel_symbols_read_list(path, &out->names);
    if (failure)
        return "cannot be read";
    uint64_t anchor_vaddr = 0;
    bool has_end = !checks_end;
    struct kernel_line line;
    for (char *rest = out->names.data; kernel_symbols_next_line(&rest, &line);) {
        if (*line.module && !was_loaded(facts, &line))
            continue;
        if (!*line.module && strcmp(line.name, facts->anchor_name) == 0)
            anchor_vaddr = line.vaddr;
        has_end |= line.vaddr == facts->kernel_end_vaddr;
        kernel_symbols_add(&out->table, &line);
    }
    if (anchor_vaddr == facts->anchor_vaddr && has_end)
        return NULL;
    kernel_list_release(out);
    return anchor_vaddr ? "is of another boot or build" : "hides its addresses or is no such list";
}

static bool is_running_build(struct bytes build_id)
{
    CLEANUP(text_release) struct text notes = {0};
    error_destroy(os_file_read(RUNNING_NOTES, NOTES_LIMIT_BYTES, &notes));
    return bytes_equal(
        build_id, object_notes_build_id((struct bytes){(const uint8_t *)notes.data, notes.length}));
}

static struct error *no_names(const char *subject, const char *reason)
{
    return error_new(ERROR_NOT_FOUND,
                     "Kernel code gets no names, as %s %s; copy /proc/kallsyms as root from the "
                     "boot that was recorded, and give it to 'hotspur import --kallsyms'",
                     subject, reason);
}

struct error *kernel_list_find(const struct perf_facts *facts, const char *given_path,
                               struct kernel_list *out)
{
    if (!facts->anchor_vaddr)
        return error_new(
            ERROR_NOT_FOUND,
            "Kernel code gets no names, as the perf.data does not say where the kernel "
            "was; record as root, or run 'sysctl kernel.kptr_restrict=0' first");
    if (given_path) {
        const char *reason = try_list(facts, given_path, false, out);
        return reason ? no_names(given_path, reason) : NULL;
    }
    CLEANUP(arena_release) struct arena arena = {0};
    struct bytes build_id = perf_facts_build(facts, PERF_KERNEL_NAME).id;
    const char *cached = debug_search_in_perf_cache(build_id, "kallsyms", &arena);
    if (cached && !try_list(facts, cached, false, out))
        return NULL;
    if (build_id.size_bytes && !is_running_build(build_id))
        return no_names("the recorded kernel's build id", "is not that of the running one");
    if (!build_id.size_bytes && !origin_is_this_system(facts))
        return no_names("the perf.data",
                        "has no build id for it and may come from another machine");
    const char *reason = try_list(facts, KERNEL_SYMBOLS_RUNNING, !build_id.size_bytes, out);
    return reason ? no_names(KERNEL_SYMBOLS_RUNNING, reason) : NULL;
}
