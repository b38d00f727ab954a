#include "symbols/pdb/lines.h"

#include "base/key_sort.h"
#include "base/path.h"

enum table_kind {
    TABLE_OF_LINES = 0xf2,
    TABLE_OF_FILES = 0xf4,
    TABLE_OF_DEFINITIONS = 0xf6,
    TABLE_OF_IMPORTS = 0xf7,
    TABLE_OF_EXPORTS = 0xf8,
};

enum {
    BLOCK_HAS_COLUMNS = 1,
    DEFINITIONS_HAVE_MORE_FILES = 1,
    LINE_BYTES = 8,
    COLUMNS_BYTES = 4,
    LINE_MASK = 0xffffff,
    /* These tell a debugger how to step, and are no lines. */
    LINE_STEP_INTO = 0xfeefee,
    LINE_STEP_OVER = 0xf00f00,

    /* An imported id has its top bit set, then the number of a unit in the imports, then an index.
     */
    IMPORT_INDEX_BITS = 20,
    IMPORT_UNIT_MASK = 0x7ff,
};

static void add_block(struct pdb_lines *lines, struct cursor *in)
{
    struct pdb_line_block block = {.start_vaddr = pdb_read_vaddr(lines->pdb, in)};
    block.has_columns = cursor_u16(in) & BLOCK_HAS_COLUMNS;
    block.end_vaddr = block.start_vaddr + cursor_u32(in);
    block.in = *in;
    if (block.start_vaddr && !in->failed)
        VEC_PUSH(&lines->blocks, block);
}

static void add_definitions(struct pdb_lines *lines, struct cursor *in)
{
    bool have_more_files = cursor_u32(in) == DEFINITIONS_HAVE_MORE_FILES;
    while (cursor_left(in)) {
        struct pdb_definition definition = {.inlinee = cursor_u32(in)};
        definition.file = cursor_u32(in);
        definition.line = cursor_u32(in);
        if (have_more_files)
            cursor_bytes(in, cursor_u32(in) * sizeof(uint32_t));
        if (!in->failed)
            VEC_PUSH(&lines->definitions, definition);
    }
}

static void add_table(struct pdb_lines *lines, uint32_t kind, struct bytes table)
{
    struct cursor in = cursor_over(table);
    if (kind == TABLE_OF_LINES)
        add_block(lines, &in);
    else if (kind == TABLE_OF_DEFINITIONS)
        add_definitions(lines, &in);
    else if (kind == TABLE_OF_FILES)
        lines->files = table;
    else if (kind == TABLE_OF_IMPORTS)
        lines->imports = table;
    else if (kind == TABLE_OF_EXPORTS)
        lines->exports = table;
    else if (!kind)
        cursor_fail(&in);
    pdb_is_sound(lines->pdb, &in);
}

struct pdb_lines pdb_lines_open(struct pdb *pdb, const struct pdb_unit *unit)
{
    struct pdb_lines lines = {.pdb = pdb, .unit = unit};
    struct cursor in =
        msf_read(&unit->stream, (uint64_t)unit->symbols_bytes + unit->old_lines_bytes,
                 unit->lines_bytes, &lines.arena);
    while (cursor_left(&in)) {
        uint32_t kind = cursor_u32(&in);
        add_table(&lines, kind, cursor_bytes(&in, cursor_u32(&in)));
        cursor_bytes(&in, MIN(-in.pos_bytes & 3, cursor_left(&in)));
    }
    pdb_is_sound(pdb, &in);
    VEC_SORT_BY_KEY(&lines.blocks);
    VEC_SORT_BY_KEY(&lines.definitions);
    return lines;
}

void pdb_lines_release(struct pdb_lines *lines)
{
    vec_release(&lines->blocks);
    vec_release(&lines->definitions);
    arena_release(&lines->arena);
}

/* A block has a run of lines for each file. */
static void read_block(struct pdb *pdb, struct pdb_line_block block,
                       const struct pdb_procedure *procedure, struct pdb_line_list *out)
{
    while (cursor_left(&block.in)) {
        uint32_t file = cursor_u32(&block.in);
        uint64_t count = cursor_u32(&block.in);
        cursor_u32(&block.in); /* The size of the run. */
        struct cursor run = cursor_over(cursor_bytes(&block.in, count * LINE_BYTES));
        cursor_bytes(&block.in, block.has_columns ? count * COLUMNS_BYTES : 0);
        while (cursor_left(&run)) {
            uint64_t vaddr = block.start_vaddr + cursor_u32(&run);
            uint32_t line = cursor_u32(&run) & LINE_MASK;
            if (line && line != LINE_STEP_INTO && line != LINE_STEP_OVER &&
                vaddr >= procedure->start_vaddr && vaddr < procedure->end_vaddr)
                VEC_PUSH(&out->rows, (struct pdb_line){vaddr, block.end_vaddr, file, line});
        }
    }
    pdb_is_sound(pdb, &block.in);
}

void pdb_lines_of(const struct pdb_lines *lines, const struct pdb_procedure *procedure,
                  struct pdb_line_list *out)
{
    const struct pdb_line_block *blocks = lines->blocks.items;
    size_t first = VEC_COUNT_BELOW(&lines->blocks, procedure->start_vaddr);
    /* An assembler writes one block for all its functions, and clang one for a function with its
     * exception handlers. */
    first -= first && blocks[first - 1].end_vaddr > procedure->start_vaddr;
    for (size_t i = first; i < lines->blocks.count && blocks[i].start_vaddr < procedure->end_vaddr;
         i++) {
        bool is_of_folded = i > first && blocks[i].start_vaddr == blocks[i - 1].start_vaddr;
        if (!is_of_folded)
            read_block(lines->pdb, blocks[i], procedure, out);
    }
    VEC_SORT_BY_KEY(&out->rows);
}

const struct debug_source *pdb_lines_source(const struct pdb_lines *lines, uint32_t file)
{
    struct pdb *pdb = lines->pdb;
    struct cursor in = cursor_over(lines->files);
    cursor_seek(&in, file);
    uint32_t name_at = cursor_u32(&in);
    uint8_t checksum_bytes = cursor_u8(&in);
    cursor_u8(&in); /* Its kind, which its size tells too. */
    struct bytes checksum = cursor_bytes(&in, checksum_bytes);
    if (!pdb_is_sound(pdb, &in))
        return NULL;
    uint32_t position = id_map_intern(&pdb->positions_by_source, name_at);
    if (position <= pdb->sources.count)
        return pdb->sources.items[position - 1];
    CLEANUP(text_release) struct text path = {0};
    text_append_string(&path, pdb_string(pdb, name_at));
    path_use_slashes(&path);
    return *VEC_PUSH(&pdb->sources,
                     path.length ? debug_source_create(&path, checksum, &pdb->arena) : NULL);
}

const struct pdb_definition *pdb_lines_definition(const struct pdb_lines *lines, uint32_t inlinee)
{
    size_t index = VEC_COUNT_BELOW(&lines->definitions, inlinee);
    bool is_there =
        index < lines->definitions.count && lines->definitions.items[index].inlinee == inlinee;
    return is_there ? &lines->definitions.items[index] : NULL;
}

static uint32_t exported_id(struct pdb *pdb, const struct pdb_unit *unit, uint32_t own_id)
{
    CLEANUP(pdb_lines_release) struct pdb_lines lines = pdb_lines_open(pdb, unit);
    for (struct cursor in = cursor_over(lines.exports); cursor_left(&in);) {
        uint32_t local = cursor_u32(&in), global = cursor_u32(&in);
        if (local == own_id)
            return global;
    }
    return 0;
}

uint32_t pdb_lines_global_id(const struct pdb_lines *lines, uint32_t inlinee)
{
    if (inlinee <= INT32_MAX)
        return inlinee;
    struct cursor in = cursor_over(lines->imports), ids = {0};
    uint32_t name_at = 0;
    for (uint32_t i = 0; i <= (inlinee >> IMPORT_INDEX_BITS & IMPORT_UNIT_MASK); i++) {
        name_at = cursor_u32(&in);
        ids = cursor_over(cursor_bytes(&in, cursor_u32(&in) * sizeof(uint32_t)));
    }
    cursor_seek(&ids, inlinee % (1U << IMPORT_INDEX_BITS) * sizeof(uint32_t));
    uint32_t own_id = cursor_u32(&ids);
    if (!pdb_is_sound(lines->pdb, &ids))
        return 0;
    const char *name = pdb_string(lines->pdb, name_at);
    VEC_EACH(unit, &lines->pdb->units) {
        if (text_equal_ignoring_case(unit->name, name))
            return exported_id(lines->pdb, unit, own_id);
    }
    return 0;
}
