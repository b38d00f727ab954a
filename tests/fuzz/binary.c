#include "binary.h"

#include <elf.h>

#include "object/pe.h"
#include "object/pe_symbols.h"
#include "unwind/frame_pointer_32.h"
#include "unwind/known_code.h"
#include "unwind/unwind_table.h"

enum {
    STACK_VADDR = 0x7000,
    STACK_WORD_COUNT = 64
};

struct object_file *binary_open(struct bytes input)
{
    struct object_file *object = NULL;
    fuzz_accepts(object_file_open(fuzz_file(input), &object));
    return object;
}

void binary_choose_places(const struct object_file *object, struct code_places *out)
{
    uint64_t start = UINT64_MAX, end = 0;
    size_t count = 0;
    const struct object_section *sections = object_file_sections(object, &count);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].flags & SHF_EXECINSTR) {
            start = MIN(start, sections[i].vaddr);
            end = MAX(end, sections[i].vaddr + sections[i].size_bytes);
        }
    }
    if (start >= end) {
        start = object_file_entry_vaddr(object);
        end = start + COUNT_OF(out->queries);
    }
    uint64_t step = (end - start) / COUNT_OF(out->queries) + 1;
    out->count = start < end ? (end - start) / step : 0;
    for (size_t i = 0; i < out->count; i++)
        out->queries[i] = (struct debug_query){.vaddr = start + i * step};
}

void binary_read_answers(const struct code_places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        for (const struct debug_frame *at = &places->queries[i].frame; at; at = at->caller) {
            fuzz_read_string(at->source ? at->source->path : NULL);
            if (!at->function)
                continue;
            fuzz_read_string(at->function->symbol);
            fuzz_read_string(at->function->name);
            fuzz_read_string(at->function->parameters);
        }
    }
}

void binary_read_name(const struct named_code *code)
{
    if (code) {
        fuzz_read_string(code->function.name);
        fuzz_read_string(code->function.parameters);
        fuzz_read_string(code->function.aliases);
    }
}

static void read_sections(const struct object_file *object, struct variable_table *variables)
{
    size_t count = 0;
    const struct object_section *sections = object_file_sections(object, &count);
    for (size_t i = 0; i < count; i++) {
        CLEANUP(text_release) struct text storage = {0};
        struct bytes contents = {0};
        fuzz_accepts(object_file_section_contents(object, &sections[i], &storage, &contents));
        fuzz_read_bytes(contents);
        const struct variable *variable = variable_table_at(variables, sections[i].vaddr);
        fuzz_read_string(variable ? variable->name : NULL);
    }
}

static void follow_links(const struct object_file *object)
{
    const struct debug_search search = {0};
    struct binary_identity identity = {"input", object_file_build_id(object), .pdb_path = ""};
    struct object_file *found[3] = {0};
    fuzz_accepts(debug_search_debug_file(&search, &identity, object, &found[0]));
    fuzz_accepts(debug_search_shared_file(&search, object, &found[1]));
    fuzz_accepts(debug_search_embedded_symbols(object, &found[2]));
    for (size_t i = 0; i < COUNT_OF(found); i++)
        object_file_close(found[i]);
}

static void name_functions(const struct object_file *object)
{
    struct symbol_table table = {0};
    fuzz_accepts(symbol_table_add_section(&table, object, ".symtab"));
    fuzz_accepts(symbol_table_add_section(&table, object, ".dynsym"));
    struct function_symbols *functions = function_symbols_create(&table, object, NULL);
    struct code_places places;
    binary_choose_places(object, &places);
    for (size_t i = 0; i < places.count; i++) {
        const struct named_code *code = function_symbols_at(functions, places.queries[i].vaddr);
        binary_read_name(code);
        if (code)
            binary_read_name(function_symbols_cold_part(functions, code));
    }
    fuzz_read_string(function_symbols_name(functions, "main").name);
    function_symbols_destroy(functions);
}

void binary_run_symbols(struct bytes input)
{
    CLEANUP(object_file_cleanup) struct object_file *object = binary_open(input);
    if (!object)
        return;
    fuzz_accepts(object_file_check_whole(object));
    fuzz_read_bytes(object_file_build_id(object));
    uint64_t vaddr = 0;
    if (object_file_mapping_vaddr(object, 0, input.size_bytes, &vaddr))
        fuzz_read_bytes(object_file_bytes_at(object, vaddr));
    if (object_file_pe(object)) {
        fuzz_read_string(object_file_pe(object)->pdb_path);
        pe_symbols_find_export(object, "start");
    }
    CLEANUP(variable_table_release) struct variable_table variables = {0};
    variable_table_add(&variables, object);
    read_sections(object, &variables);
    follow_links(object);
    name_functions(object);
}

static void step(const struct object_file *object, uint64_t vaddr, struct unwind_rule rule)
{
    uint64_t words[STACK_WORD_COUNT];
    for (size_t i = 0; i < STACK_WORD_COUNT; i++)
        words[i] = STACK_VADDR + sizeof words / 2;
    struct unwind_memory stack = {STACK_VADDR, {(const uint8_t *)words, sizeof words}};
    struct unwind_registers registers = {0};
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        registers.values[i] = i == REGISTER_RSP ? STACK_VADDR : STACK_VADDR + 8 * i;
    if (rule.kind == RULE_SIMPLE || rule.kind == RULE_GENERAL)
        unwind_step(&rule, &stack, &registers);
    else
        frame_pointer_32_step(object_file_bytes_at(object, vaddr), &stack, &registers);
}

void binary_run_unwinding(struct bytes input)
{
    CLEANUP(object_file_cleanup) struct object_file *object = binary_open(input);
    if (!object)
        return;
    CLEANUP(unwind_table_cleanup) struct unwind_table *table = unwind_table_create(object);
    struct code_places places;
    binary_choose_places(object, &places);
    for (size_t i = 0; i < places.count; i++) {
        uint64_t vaddr = places.queries[i].vaddr, start_vaddr = 0, end_vaddr = 0;
        unwind_table_range(table, vaddr, &start_vaddr, &end_vaddr);
        step(object, vaddr, unwind_table_rule(table, vaddr, i % 3 == 0));
        known_code_follows_call(object, vaddr, &start_vaddr);
        known_code_follows_system_call(object, vaddr);
    }
}
