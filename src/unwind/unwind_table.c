#include "unwind/unwind_table.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/bisect.h"
#include "base/memory.h"
#include "base/vec.h"
#include "base/x86.h"
#include "unwind/cfi_program.h"
#include "unwind/known_code.h"
#include "unwind/pdata.h"

struct listed_entry {
    uint64_t start_vaddr, offset;
    const struct cfi_section *section;
};

struct unwind_table {
    const struct object_file *object;
    struct cfi_section eh_frame, debug_frame;
    /* The linker's sorted table: pairs of a code address and an entry's, from `index_vaddr`. */
    struct bytes index;
    uint64_t index_vaddr;
    /* The code address of each run of pairs. Most of a search then stays in the cache. */
    VEC(uint64_t) run_vaddrs;
    /* What that table lacks, listed when a search first fails. */
    VEC(struct listed_entry) listed;
    bool is_listed;
    struct text debug_frame_storage;
    struct arena rows;
    struct pdata pdata; /* For a PE file. */
};

enum {
    INDEX_PAIR_BYTES = 8,
    RUN_PAIR_COUNT = 64,
};

static void read_index(struct unwind_table *table)
{
    struct cfi_section header = table->eh_frame;
    header.vaddr = object_file_unwind_index_vaddr(table->object);
    if (!header.vaddr)
        return;
    struct cursor in = cursor_over(object_file_bytes_at(table->object, header.vaddr));
    cursor_u8(&in); /* The version. */
    uint8_t frame_encoding = cursor_u8(&in);
    uint8_t count_encoding = cursor_u8(&in);
    uint8_t pair_encoding = cursor_u8(&in);
    uint64_t frame_vaddr = cfi_read_pointer(&header, &in, frame_encoding);
    uint32_t count = (uint32_t)cfi_read_pointer(&header, &in, count_encoding);
    struct bytes pairs = cursor_bytes(&in, (uint64_t)count * INDEX_PAIR_BYTES);
    if (in.failed || pair_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return;
    table->index = pairs;
    table->index_vaddr = header.vaddr;
    table->eh_frame.vaddr = frame_vaddr;
    table->eh_frame.bytes = object_file_bytes_at(table->object, frame_vaddr);
}

struct unwind_table *unwind_table_create(const struct object_file *object)
{
    struct unwind_table *table = MEMORY_NEW(struct unwind_table);
    table->object = object;
    table->eh_frame.pointer_bytes = object_file_is_32_bit(object) ? 4 : 8;
    table->debug_frame = table->eh_frame;
    table->debug_frame.is_debug_frame = true;
    read_index(table);
    if (object_file_pe(object))
        table->pdata = pdata_open(object);
    return table;
}

void unwind_table_destroy(struct unwind_table *table)
{
    if (!table)
        return;
    vec_release(&table->run_vaddrs);
    vec_release(&table->listed);
    text_release(&table->debug_frame_storage);
    arena_release(&table->rows);
    free(table);
}

static void list_section(struct unwind_table *table, const struct cfi_section *section)
{
    uint64_t offset = 0, next_offset = 0;
    do {
        struct cfi_entry entry;
        if (cfi_entry_parse(section, offset, &entry, &next_offset))
            VEC_PUSH(&table->listed, (struct listed_entry){entry.start_vaddr, offset, section});
        offset = next_offset;
    } while (offset);
}

static int by_start(const void *a, const void *b)
{
    const struct listed_entry *left = a, *right = b;
    return COMPARE(left->start_vaddr, right->start_vaddr);
}

static void list_entries(struct unwind_table *table)
{
    table->is_listed = true;
    const struct object_section *section = object_file_section(table->object, ".eh_frame");
    if (section && !table->index.data) {
        table->eh_frame.vaddr = section->vaddr;
        table->eh_frame.bytes = section->stored;
        list_section(table, &table->eh_frame);
    }
    section = object_file_section(table->object, ".debug_frame");
    if (section) {
        /* Damage leaves the section empty; the stacks that needed it are then marked broken. */
        error_destroy(object_file_section_contents(
            table->object, section, &table->debug_frame_storage, &table->debug_frame.bytes));
        list_section(table, &table->debug_frame);
    }
    VEC_SORT(&table->listed, by_start);
}

static uint64_t index_address(const struct unwind_table *table, size_t pair, size_t half)
{
    int32_t distance = 0;
    memcpy(&distance, table->index.data + pair * INDEX_PAIR_BYTES + half * sizeof distance,
           sizeof distance);
    return table->index_vaddr + (uint64_t)distance;
}

static bool entry_covers(const struct cfi_section *section, uint64_t offset, uint64_t vaddr,
                         struct cfi_entry *out)
{
    uint64_t unused = 0;
    return cfi_entry_parse(section, offset, out, &unused) && vaddr >= out->start_vaddr &&
           vaddr < out->end_vaddr;
}

static bool find_indexed(struct unwind_table *table, uint64_t vaddr, struct cfi_entry *out)
{
    size_t pair_count = table->index.size_bytes / INDEX_PAIR_BYTES;
    for (size_t i = table->run_vaddrs.count * RUN_PAIR_COUNT; i < pair_count; i += RUN_PAIR_COUNT)
        VEC_PUSH(&table->run_vaddrs, index_address(table, i, 0));
    size_t run_count = BISECT(i, table->run_vaddrs.count, table->run_vaddrs.items[i] <= vaddr);
    if (run_count == 0)
        return false;
    size_t first = (run_count - 1) * RUN_PAIR_COUNT;
    size_t count = MIN(pair_count - first, (size_t)RUN_PAIR_COUNT);
    x86_prefetch(table->index.data + first * INDEX_PAIR_BYTES, count * INDEX_PAIR_BYTES);
    size_t pair = first + BISECT(i, count - 1, index_address(table, first + i + 1, 0) <= vaddr);
    return entry_covers(&table->eh_frame, index_address(table, pair, 1) - table->eh_frame.vaddr,
                        vaddr, out);
}

static bool find_listed(struct unwind_table *table, uint64_t vaddr, struct cfi_entry *out)
{
    if (!table->is_listed)
        list_entries(table);
    const struct listed_entry *entries = table->listed.items;
    size_t before_count = BISECT(i, table->listed.count, entries[i].start_vaddr <= vaddr);
    return before_count > 0 && entry_covers(entries[before_count - 1].section,
                                            entries[before_count - 1].offset, vaddr, out);
}

static bool find_entry(struct unwind_table *table, uint64_t vaddr, struct cfi_entry *out)
{
    return find_indexed(table, vaddr, out) || find_listed(table, vaddr, out);
}

bool unwind_table_range(struct unwind_table *table, uint64_t vaddr, uint64_t *start_vaddr_out,
                        uint64_t *end_vaddr_out)
{
    if (table->pdata.object)
        return pdata_range(&table->pdata, vaddr, start_vaddr_out, end_vaddr_out);
    struct cfi_entry entry;
    if (!find_entry(table, vaddr, &entry))
        return false;
    *start_vaddr_out = entry.start_vaddr;
    *end_vaddr_out = entry.end_vaddr;
    return true;
}

/* By its entry, glibc's switch has no frame, or one that is found through rdx. */
static bool may_switch_fibers(const struct unwind_row *row)
{
    return row->cfa.offset == UNWIND_WORD_BYTES || row->cfa.register_number == REGISTER_RDX;
}

struct unwind_rule unwind_table_rule(struct unwind_table *table, uint64_t vaddr, bool is_return)
{
    if (table->pdata.object)
        return pdata_rule(&table->pdata, vaddr, is_return, &table->rows);
    /* A call that never returns may be its function's last instruction. */
    uint64_t inside_vaddr = vaddr - is_return;
    if (is_return)
        __builtin_prefetch(object_file_bytes_at(table->object, inside_vaddr).data);
    struct cfi_entry entry;
    struct unwind_row row;
    bool has_row =
        find_entry(table, inside_vaddr, &entry) && cfi_program_run(&entry, inside_vaddr, &row);

    /* A trampoline is not after a call, so the entry before it may be some other function's. */
    struct unwind_rule rule = {0};
    if (is_return || !has_row || may_switch_fibers(&row))
        rule = known_code_trampoline(table->object, vaddr, is_return);
    if (rule.kind != RULE_MISSING)
        return rule;
    if (!has_row)
        return known_code_without_entry(table->object, inside_vaddr);
    return unwind_rule_keeping_row(&row, entry.is_signal_frame, &table->rows);
}
