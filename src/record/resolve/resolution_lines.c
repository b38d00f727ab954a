/* resolution_lines.c: turns the debug info's answers for one module into rows. */
#include <string.h>

#include "base/cursor.h"
#include "base/key_sort.h"
#include "base/memory.h"
#include "record/resolve/resolution_state.h"

enum {
    /* Inflating the debug file of a system library takes longer than a short recording does, so
     * `record` does it only for a library with this much of the self time. */
    WORTHWHILE_PERCENT = 2,
    WORTHWHILE_SAMPLE_COUNT = 5,
};

/* Each map leads from the address of one of the debug info's answers to the id of its row. */
struct transcript {
    struct resolution *resolution;
    struct module_symbols *module;
    struct symbol_rows *rows;
    struct arena arena;
    struct id_map files, inlined_functions, host_functions, calls;
};

static uint32_t file_id(struct transcript *transcript, const struct debug_source *source)
{
    uint32_t id = source ? id_map_get(&transcript->files, (uintptr_t)source) : 0;
    if (id || !source)
        return id;
    id = symbol_rows_file(transcript->rows, source->path);
    id_map_put(&transcript->files, (uintptr_t)source, id);
    if (source->checksum.size_bytes) {
        VEC_EXTEND(&transcript->resolution->checksums, id + 1ULL);
        transcript->resolution->checksums.items[id] = source->checksum;
    }
    return id;
}

static struct function_name stated_name(struct transcript *transcript,
                                        const struct debug_function *function)
{
    if (function->parameters)
        return (struct function_name){function->name, function->parameters, "", false};
    /* A name without scopes may be a symbol, with aliases. Fortran's is one only for a region that
     * the compiler outlined. */
    const char *name = function->name;
    bool is_symbol =
        name && (function->build.is_fortran ? strchr(name, '.') != NULL : !strpbrk(name, ":< "));
    if (name && !is_symbol)
        return (struct function_name){name, "", "", false};
    return function_symbols_name(transcript->module->functions, name ? name : function->symbol);
}

/* Of folded functions, the one whose lines the code has takes the lead. */
static struct function_name lead_folded(struct transcript *transcript, struct function_name folded,
                                        struct function_name leader)
{
    const char *all = arena_printf(&transcript->arena, "\n%s\n", folded.aliases);
    const char *line = arena_printf(&transcript->arena, "\n%s\n", leader.name);
    const char *found = strstr(all, line);
    if (!found)
        return folded;
    const char *rest = found + strlen(line) - 1;
    leader.aliases = arena_printf(&transcript->arena, "%s%.*s%.*s", folded.name, (int)(found - all),
                                  all, (int)strlen(rest) - 1, rest);
    leader.is_folded = true;
    return leader;
}

/* The symbol of its code names a function best, and the same whether it was inlined or not. Only
 * Fortran's symbols are not the names in the source. */
static struct function_name best_name(struct transcript *transcript,
                                      const struct debug_function *function,
                                      const struct named_code *code, bool is_inlined)
{
    if (!function->name && !function->symbol)
        return code->function;
    if (!code || function->build.is_fortran || (is_inlined && code->function.is_folded))
        return stated_name(transcript, function);
    if (code->function.is_folded)
        return lead_folded(transcript, code->function, stated_name(transcript, function));
    return code->function;
}

static uint32_t add_function(struct transcript *transcript, const struct debug_function *function,
                             const struct named_code *code, bool is_inlined)
{
    static const uint32_t compiler_flags[] = {[DEBUG_COMPILER_GCC] = FUNCTION_BY_GCC,
                                              [DEBUG_COMPILER_CLANG] = FUNCTION_BY_CLANG,
                                              [DEBUG_COMPILER_RUSTC] = FUNCTION_BY_RUSTC,
                                              [DEBUG_COMPILER_MSVC] = FUNCTION_BY_MSVC};
    struct function_name name = best_name(transcript, function, code, is_inlined);
    struct function_row row = module_symbols_function(
        transcript->module, &name, code ? code->entry_vaddr : function->code_vaddr);
    row.file = file_id(transcript, function->source);
    row.line = function->line;
    row.flags |= compiler_flags[function->build.compiler] |
                 (function->build.is_unoptimised ? FUNCTION_UNOPTIMISED : 0) |
                 (function->build.omits_inlines ? FUNCTION_OMITS_INLINES : 0);
    return symbol_rows_function(transcript->rows, &row);
}

static uint32_t function_id(struct transcript *transcript, const struct debug_frame *frame,
                            uint64_t vaddr)
{
    const struct debug_function *function = frame->function;
    struct id_map *ids =
        frame->caller ? &transcript->inlined_functions : &transcript->host_functions;
    uint32_t id = id_map_get(ids, (uintptr_t)function);
    if (id)
        return id;
    uint64_t code_vaddr = function && frame->caller ? function->code_vaddr : vaddr;
    const struct named_code *code = module_symbols_code_at(transcript->module, code_vaddr).named;
    if (!function || !(code || function->name || function->symbol)) {
        uint32_t location = module_symbols_location(transcript->module, vaddr, transcript->rows);
        return transcript->rows->locations.items[location].function;
    }
    id = add_function(transcript, function, code, frame->caller);
    id_map_put(ids, (uintptr_t)function, id);
    return id;
}

static uint32_t location_id(struct transcript *transcript, const struct debug_frame *frame,
                            uint64_t vaddr)
{
    struct location_row location = {.line = frame->line};
    if (frame->caller) {
        location.caller = id_map_get(&transcript->calls, (uintptr_t)frame->caller);
        if (!location.caller) {
            location.caller = location_id(transcript, frame->caller, vaddr);
            id_map_put(&transcript->calls, (uintptr_t)frame->caller, location.caller);
        }
    }
    location.function = function_id(transcript, frame, vaddr);
    location.file = file_id(transcript, frame->source);
    return symbol_rows_location(transcript->rows, &location);
}

/* Whether `vaddr` is the last byte of a direct call of the rest of that function. */
static bool ends_call_of_rest(struct module_symbols *module, uint64_t vaddr, const char *name)
{
    enum {
        CALL_OPCODE = 0xe8,
        CALL_BYTES = 5
    };
    uint64_t return_vaddr = vaddr + 1;
    struct cursor in = cursor_over(object_file_bytes_at(module->object, return_vaddr - CALL_BYTES));
    if (cursor_u8(&in) != CALL_OPCODE)
        return false;
    uint64_t target_vaddr = return_vaddr + (uint64_t)(int32_t)cursor_u32(&in);
    const struct named_code *callee = module_symbols_code_at(module, target_vaddr).named;
    return callee && callee->is_split_rest && strcmp(callee->function.name, name) == 0;
}

/* Where gcc inlined only the head of a function, that calls the rest. The rest has the function's
 * name, so the head would make it seem to call itself. */
static uint32_t skip_split_head(const struct transcript *transcript, uint32_t id, uint64_t vaddr)
{
    const struct location_row *location = &transcript->rows->locations.items[id];
    const struct function_row *function = &transcript->rows->functions.items[location->function];
    bool is_head = location->caller && function->flags & FUNCTION_BY_GCC &&
                   transcript->module->object &&
                   ends_call_of_rest(transcript->module, vaddr, function->name);
    return is_head ? location->caller : id;
}

static void transcript_release(struct transcript *transcript)
{
    arena_release(&transcript->arena);
    id_map_release(&transcript->files);
    id_map_release(&transcript->inlined_functions);
    id_map_release(&transcript->host_functions);
    id_map_release(&transcript->calls);
}

static bool can_wait(const struct resolution *resolution, const struct module_pass *module,
                     const struct object_file *file)
{
    return !resolution->resolver->options.is_later && debug_search_is_system_file(file) &&
           (module->self_count < WORTHWHILE_SAMPLE_COUNT ||
            module->self_count * 100 < resolution->sample_count * WORTHWHILE_PERCENT);
}

static void sort_wanted(struct module_pass *module)
{
    VEC_EACH(address, &module->addresses)
        VEC_PUSH(&module->located, (struct located){.vaddr = address->vaddr});
    VEC_SORT_BY_KEY(&module->located);
    size_t kept_count = 0;
    VEC_EACH(wanted, &module->located) {
        if (!kept_count || module->located.items[kept_count - 1].vaddr != wanted->vaddr)
            module->located.items[kept_count++] = *wanted;
    }
    module->located.count = kept_count;
}

void resolution_locate(struct resolution *resolution, struct module_pass *module)
{
    struct module_symbols *symbols = module->symbols;
    const struct object_file *file = module_symbols_dwarf_file(symbols);
    if (file ? can_wait(resolution, module, file) : !symbols->pdb) {
        symbols->state_flags |= file ? MODULE_STATE_LINES_PUT_OFF : 0;
        module->located.count = 0;
        return;
    }
    sort_wanted(module);
    size_t count = module->located.count;
    CLEANUP(memory_cleanup) struct debug_query *queries = memory_alloc(count, sizeof *queries);
    for (size_t i = 0; i < count; i++)
        queries[i].vaddr = module->located.items[i].vaddr;
    CLEANUP(debug_info_cleanup) struct debug_info *info = NULL;
    if (file) {
        const struct object_file *found = symbols->found_object;
        info = debug_info_create(file, found ? object_file_name(found) : symbols->row.path,
                                 &resolution->resolver->options.search);
        module_symbols_add_problem(symbols, debug_info_answer(info, queries, count));
    } else {
        pdb_answer(symbols->pdb, queries, count);
    }

    CLEANUP(transcript_release)
    struct transcript transcript = {
        .resolution = resolution, .module = symbols, .rows = &resolution->resolver->rows};
    for (size_t i = 0; i < count; i++) {
        const struct debug_frame *frame = &queries[i].frame;
        if (frame->function || frame->line)
            module->located.items[i].location = skip_split_head(
                &transcript, location_id(&transcript, frame, queries[i].vaddr), queries[i].vaddr);
        symbols->state_flags |= frame->line ? MODULE_STATE_LINES : 0;
    }
}
