/* code.c: writes the chosen functions' bytes, the locations of their instructions, and the names of
 * what they call. */
#include "isa/no_return.h"
#include "record/embedding/embedding_state.h"
#include "store/code_index.h"

enum {
    EXIT_LIMIT_BYTES = 2048 /* Of a function that is searched for a way back. */
};

struct code_writer {
    struct resolution *resolution;
    struct code_index old;
    struct interner named, searched; /* The targets that were looked at, for each purpose. */
    uint32_t last_code;
};

static bool is_inside(const struct flow_source *code, uint64_t vaddr)
{
    for (size_t i = 0; i < code->part_count; i++)
        if (vaddr - code->parts[i].vaddr < code->parts[i].bytes.size_bytes)
            return true;
    return false;
}

static void list_last_calls(struct sampled_function *function, const struct flow_graph *graph)
{
    const struct instruction *instructions = graph->instructions.items;
    VEC_EACH(block, &graph->blocks) {
        uint32_t last = block->last;
        while (last > block->first && instructions[last].kind == INSTRUCTION_PADDING)
            last--;
        if (instructions[last].kind == INSTRUCTION_CALL && !instructions[last].is_indirect)
            VEC_PUSH(&function->last_call_vaddrs, instructions[last].target_vaddr);
    }
}

void embedding_outline_code(struct sampled_function *function, const struct flow_graph *graph)
{
    list_last_calls(function, graph);
    VEC_EACH(table, &graph->tables)
        VEC_PUSH(&function->tables, *table);
    for (size_t part = 0, i = 0; part < function->code.part_count; part++) {
        for (; i < graph->part_ends[part]; i++) {
            const struct instruction *instruction = &graph->instructions.items[i];
            uint32_t offset = (uint32_t)(instruction->vaddr - function->code.parts[part].vaddr);
            if (function->has_debug_info || offset == 0)
                VEC_PUSH(&function->line_starts[part], offset);
            uint64_t target = instruction->target_vaddr;
            if (target &&
                (instruction->kind == INSTRUCTION_CALL || !is_inside(&function->code, target)))
                VEC_PUSH(&function->target_vaddrs, target);
        }
    }
}

static void write_span(struct code_writer *writer, const struct sampled_function *function,
                       const struct flow_span *span, enum code_kind kind)
{
    struct code_row row = {function->module, function->code.parts[0].vaddr, span->vaddr, kind,
                           span->bytes};
    store_batch_add(resolution_batch(writer->resolution), TABLE_CODES, &row);
    writer->last_code++;
}

static void write_bytes(struct code_writer *writer, struct sampled_function *function)
{
    function->first_code = writer->last_code + 1;
    for (size_t i = 0; i < function->code.part_count; i++)
        write_span(writer, function, &function->code.parts[i], CODE_INSTRUCTIONS);
    VEC_EACH(table, &function->tables)
        write_span(writer, function, table, CODE_JUMP_TABLE);
}

/* A function that was embedded with fewer symbols at hand may lack its cold part. */
static bool has_all_parts(const struct code_writer *writer, const struct sampled_function *function)
{
    const struct store_reader *result = resolution_result(writer->resolution);
    const struct code_row *codes = store_reader_rows(result, TABLE_CODES);
    for (size_t i = 0; i < function->code.part_count; i++) {
        size_t id = function->first_code + i;
        const struct flow_span *part = &function->code.parts[i];
        if (!function->first_code || id > store_reader_count(result, TABLE_CODES) ||
            codes[id].start != function->code.parts[0].vaddr || codes[id].offset != part->vaddr ||
            codes[id].bytes.size_bytes != part->bytes.size_bytes)
            return false;
    }
    return true;
}

/* Adds a row wherever the rows so far would give an instruction another location. */
static void write_lines(struct code_writer *writer, const struct sampled_function *function,
                        size_t part)
{
    struct code_line_row row = {.code = function->first_code + part};
    uint32_t old = 0;
    VEC_EACH(offset, &function->line_starts[part]) {
        row.position = *offset;
        uint64_t vaddr = function->code.parts[part].vaddr + *offset;
        uint32_t stored = code_index_location(&writer->old, row.code, row.position);
        if (stored)
            old = row.location = stored;
        uint32_t found = resolution_location(writer->resolution, function->module, vaddr);
        uint32_t best = embedding_replaces(writer->resolution, found, old) ? found : old;
        if (best == row.location)
            continue;
        row.location = best;
        store_batch_add(resolution_batch(writer->resolution), TABLE_CODE_LINES, &row);
    }
}

static bool is_first_look(struct interner *seen, uint32_t module, uint64_t target)
{
    const uint64_t key[] = {module, target};
    uint32_t known_count = interner_count(seen);
    return interner_add(seen, key, sizeof key) > known_count;
}

/* A program's own die() is seldom sampled, so the result lacks its code. If its calls seemed to
 * return, they would lead into whatever follows them, and make up loops. */
static void write_dead_ends(struct code_writer *writer, const struct sampled_function *function)
{
    VEC_EACH(target_vaddr, &function->last_call_vaddrs) {
        uint64_t target = *target_vaddr;
        if (!is_first_look(&writer->searched, function->module, target) ||
            code_index_never_returns(&writer->old, function->module, target))
            continue;
        struct bytes code = resolution_code_at(writer->resolution, function->module, target);
        if (code.size_bytes && code.size_bytes <= EXIT_LIMIT_BYTES &&
            no_return_is_evident(code, target, function->code.is_32_bit))
            store_batch_add(resolution_batch(writer->resolution), TABLE_CODE_NAMES,
                            &(struct code_name_row){function->module, target, "", true});
    }
}

static void write_names(struct code_writer *writer, const struct sampled_function *function)
{
    VEC_EACH(target_vaddr, &function->target_vaddrs) {
        uint64_t target = *target_vaddr;
        if (!is_first_look(&writer->named, function->module, target) ||
            code_index_name(&writer->old, function->module, target))
            continue;
        struct code_name_row row = {
            function->module, target,
            .name = resolution_name_at(writer->resolution, function->module, target)};
        if (row.name)
            store_batch_add(resolution_batch(writer->resolution), TABLE_CODE_NAMES, &row);
    }
}

void embedding_write_code(struct embedding *embedding)
{
    const struct store_reader *result = resolution_result(embedding->resolution);
    struct code_writer writer = {.resolution = embedding->resolution,
                                 .last_code = store_reader_count(result, TABLE_CODES)};
    code_index_add_lines(&writer.old, store_reader_rows(result, TABLE_CODE_LINES),
                         store_reader_count(result, TABLE_CODE_LINES));
    code_index_add_names(&writer.old, store_reader_rows(result, TABLE_CODE_NAMES),
                         store_reader_count(result, TABLE_CODE_NAMES));
    VEC_EACH(function, &embedding->functions) {
        if (!function->is_chosen)
            continue;
        if (!has_all_parts(&writer, function))
            write_bytes(&writer, function);
        for (size_t part = 0; part < function->code.part_count; part++)
            write_lines(&writer, function, part);
        write_names(&writer, function);
        if (function->object)
            write_dead_ends(&writer, function);
    }
    code_index_release(&writer.old);
    interner_release(&writer.named);
    interner_release(&writer.searched);
}
