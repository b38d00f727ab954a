#include "query/diff/renaming.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "query/diff/line_match.h"

struct renamed_file {
    const char *path;
    uint32_t from_id, to_id; /* The second is 0 if there is no counterpart. */
    bool is_compared;
    uint32_t *lines;
    size_t line_count;
};

/* A file or a module, with the functions that are in it. */
struct places {
    struct interner names;
    VEC(uint32_t) ids;         /* By name: a row that has it; for a file, one with text if any. */
    struct id_map by_function; /* From a function's name, as `functions` numbers it. */
};

static void places_release(struct places *places)
{
    interner_release(&places->names);
    vec_release(&places->ids);
    id_map_release(&places->by_function);
}

static uint32_t add_place(const struct profile *profile, bool of_files, uint32_t id,
                          struct places *places)
{
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    const struct source_row *sources = profile_rows(profile, TABLE_SOURCES);
    uint32_t place = interner_add_string(
        &places->names, of_files ? files[id].path : text_base_name(modules[id].path));
    VEC_EXTEND(&places->ids, place + 1);
    if (!places->ids.items[place] || (of_files && sources[id].text.size_bytes))
        places->ids.items[place] = id;
    return place;
}

static void find_places(const struct profile *profile, bool of_files, struct interner *functions,
                        struct places *out)
{
    VEC_PUSH(&out->ids, 0);
    for (uint32_t id = 1; id <= profile_count(profile, of_files ? TABLE_FILES : TABLE_MODULES);
         id++)
        add_place(profile, of_files, id, out);
    const struct function_row *rows = profile_rows(profile, TABLE_FUNCTIONS);
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_FUNCTIONS); id++) {
        uint32_t holder = of_files ? rows[id].file : rows[id].module;
        if (holder)
            id_map_put(&out->by_function, interner_add_string(functions, rows[id].name),
                       add_place(profile, of_files, holder, out));
    }
}

static uint32_t find_namesake(const struct places *places, const struct places *other, uint32_t id)
{
    const char *name = interner_key(&places->names, id);
    return interner_find(&other->names, name, strlen(name));
}

/* By place of `from`: the one in `to` with its name or else, among those that `from` lacks, the one
 * that most of its functions went to. The caller frees it. */
static uint32_t *pair_places(const struct places *from, const struct places *to,
                             uint32_t function_count)
{
    size_t count = interner_count(&from->names);
    uint32_t *pairs = memory_alloc(count + 1, sizeof *pairs);
    CLEANUP(memory_cleanup) uint32_t *best_votes = memory_alloc(count + 1, sizeof *best_votes);
    CLEANUP(id_map_release) struct id_map votes = {0};
    for (uint32_t function = 1; function <= function_count; function++) {
        uint32_t old = id_map_get(&from->by_function, function);
        uint32_t new = id_map_get(&to->by_function, function);
        if (!old || !new || find_namesake(to, from, new))
            continue;
        uint32_t vote_count = id_map_get(&votes, id_map_pair(old, new)) + 1;
        id_map_put(&votes, id_map_pair(old, new), vote_count);
        if (vote_count > best_votes[old]) {
            best_votes[old] = vote_count;
            pairs[old] = new;
        }
    }
    for (uint32_t old = 1; old <= count; old++)
        pairs[old] = find_namesake(from, to, old) ? find_namesake(from, to, old) : pairs[old];
    return pairs;
}

static void rename_places(struct renaming *renaming, bool of_files)
{
    CLEANUP(interner_release) struct interner functions = {0};
    CLEANUP(places_release) struct places from = {0}, to = {0};
    find_places(renaming->from, of_files, &functions, &from);
    find_places(renaming->to, of_files, &functions, &to);
    CLEANUP(memory_cleanup) uint32_t *pairs = pair_places(&from, &to, interner_count(&functions));
    for (uint32_t old = 1; old <= interner_count(&from.names); old++) {
        const char *name = interner_key(&from.names, old);
        interner_add_string(of_files ? &renaming->files : &renaming->modules, name);
        name = arena_copy_string(&renaming->arena,
                                 pairs[old] ? interner_key(&to.names, pairs[old]) : name);
        if (of_files)
            VEC_PUSH(&renaming->renamed_files,
                     (struct renamed_file){name, from.ids.items[old],
                                           .to_id = to.ids.items[pairs[old]]});
        else
            VEC_PUSH(&renaming->renamed_modules, name);
    }
}

static struct source_text text_of(const struct profile *profile, uint32_t file, struct arena *arena)
{
    const struct source_row *sources = profile_rows(profile, TABLE_SOURCES);
    return sources[file].text.size_bytes ? source_text_split(sources[file].text, arena)
                                         : (struct source_text){0};
}

static int64_t rename_line(struct renaming *renaming, struct renamed_file *file, int64_t line)
{
    if (!file->is_compared && file->to_id) {
        CLEANUP(arena_release) struct arena scratch = {0};
        struct source_text from = text_of(renaming->from, file->from_id, &scratch);
        struct source_text to = text_of(renaming->to, file->to_id, &scratch);
        file->line_count = to.line_count ? from.line_count : 0;
        file->lines = line_match_find(&from, &to);
        renaming->lacks_sources |= !file->line_count;
    }
    file->is_compared = true;
    if ((uint64_t)line > file->line_count)
        return line;
    return file->lines[line] ? file->lines[line] : -line;
}

/* "NAME (ID)" loses its id, and keeps any rank. The first thread is called after its program. */
static const char *rename_thread(struct renaming *renaming, const char *shown)
{
    const char *open = strrchr(shown, '('), *close = open ? strchr(open, ')') : NULL;
    if (!close || open == shown)
        return shown;
    const char *name = arena_copy(&renaming->arena, shown, (size_t)(open - shown) - 1);
    uint32_t module = interner_find(&renaming->modules, name, strlen(name));
    return arena_printf(&renaming->arena, "%s%s",
                        module ? renaming->renamed_modules.items[module - 1] : name, close + 1);
}

static struct cell *cell_named(const struct column *columns, struct cell *cells, size_t count,
                               const char *id)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(columns[i].id, id) == 0 && cells[i].type != CELL_EMPTY)
            return &cells[i];
    }
    return NULL;
}

void renaming_apply(struct renaming *renaming, const struct column *columns, struct cell *cells,
                    size_t count)
{
    if (!renaming->has_places) {
        rename_places(renaming, true);
        rename_places(renaming, false);
        renaming->has_places = true;
    }
    struct cell *file = cell_named(columns, cells, count, "file");
    struct cell *line = cell_named(columns, cells, count, "line");
    struct cell *module = cell_named(columns, cells, count, "module");
    uint32_t id = file ? interner_find(&renaming->files, file->text, strlen(file->text)) : 0;
    if (id) {
        struct renamed_file *renamed = &renaming->renamed_files.items[id - 1];
        file->text = renamed->path;
        if (line && renaming->from != renaming->to)
            line->integer = rename_line(renaming, renamed, line->integer);
    }
    id = module ? interner_find(&renaming->modules, module->text, strlen(module->text)) : 0;
    if (id)
        module->text = renaming->renamed_modules.items[id - 1];
    for (const char *const *key = (const char *const[]){"thread", "process", NULL}; *key; key++) {
        struct cell *cell = cell_named(columns, cells, count, *key);
        if (cell)
            cell->text = rename_thread(renaming, cell->text);
    }
}

void renaming_release(struct renaming *renaming)
{
    VEC_EACH(file, &renaming->renamed_files)
        free(file->lines);
    vec_release(&renaming->renamed_files);
    vec_release(&renaming->renamed_modules);
    interner_release(&renaming->files);
    interner_release(&renaming->modules);
    arena_release(&renaming->arena);
}
