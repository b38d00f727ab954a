/* tables.c: finds a type or an id by its index. The records differ in size, and lie in order. */
#include "base/memory.h"
#include "symbols/pdb/types.h"

enum {
    HEADER_BYTES = 56,
    HEADER_SIZE_AT = 4,
    HASH_STREAM_AT = 20,
    SIGNPOSTS_AT = 40,
    SMALLEST_RECORD_BYTES = 4,
};

/* Another stream has the position of about one record in every 8 KiB. */
static void read_signposts(struct pdb *pdb, struct pdb_table *table, struct cursor header)
{
    cursor_seek(&header, HASH_STREAM_AT);
    struct msf_stream stream = msf_stream(pdb->file, cursor_u16(&header));
    cursor_seek(&header, SIGNPOSTS_AT);
    uint32_t at = cursor_u32(&header);
    for (struct cursor in = msf_read(&stream, at, cursor_u32(&header), &pdb->arena);
         cursor_left(&in);) {
        uint32_t number = cursor_u32(&in) - table->first_index, offset_bytes = cursor_u32(&in);
        if (number && number < table->count)
            table->positions[number] = table->positions[0] + offset_bytes;
    }
}

static void open_table(struct pdb *pdb, struct pdb_table *table)
{
    struct cursor header = msf_read(&table->stream, 0, HEADER_BYTES, &pdb->arena);
    cursor_seek(&header, HEADER_SIZE_AT);
    uint32_t first_at = cursor_u32(&header);
    table->first_index = cursor_u32(&header);
    table->count = cursor_u32(&header) - table->first_index;
    if (first_at != HEADER_BYTES || table->count > table->stream.size_bytes / SMALLEST_RECORD_BYTES)
        table->count = 0;
    /* A stripped PDB has empty tables, and its symbols may still refer to them. */
    table->is_stripped = !table->count && table->stream.size_bytes <= HEADER_BYTES;
    table->positions = memory_alloc(table->count + 1ULL, sizeof *table->positions);
    table->positions[0] = first_at;
    read_signposts(pdb, table, header);
}

struct pdb_record pdb_table_get(struct pdb *pdb, struct pdb_table *table, uint32_t index)
{
    if (!table->positions)
        open_table(pdb, table);
    uint32_t number = index - table->first_index, known = number;
    if (index < PDB_FIRST_INDEX || number >= table->count) {
        pdb->is_damaged |= index >= PDB_FIRST_INDEX && !table->is_stripped;
        return (struct pdb_record){.in.failed = true};
    }
    while (!table->positions[known])
        known--;
    for (; known < number; known++)
        table->positions[known + 1] =
            pdb_record_at(pdb, &table->stream, table->positions[known]).next_at;
    return pdb_record_at(pdb, &table->stream, table->positions[number]);
}

static const char *own_text(struct pdb *pdb, uint32_t id, uint32_t *list_out)
{
    struct pdb_record record = pdb_table_get(pdb, &pdb->ids, id);
    if (record.kind != LF_STRING_ID)
        return "";
    *list_out = cursor_u32(&record.in);
    return cursor_string(&record.in);
}

/* A long text starts with a list of others. */
const char *pdb_id_text(struct pdb *pdb, struct speller *speller, uint32_t id)
{
    uint32_t list_id = 0, unused = 0;
    const char *last = own_text(pdb, id, &list_id);
    struct pdb_record list = pdb_table_get(pdb, &pdb->ids, list_id);
    if (list.kind != LF_SUBSTR_LIST)
        return last;
    const char *text = "";
    for (uint32_t count = cursor_u32(&list.in); count && !list.in.failed; count--)
        text = SPELL(speller, text, own_text(pdb, cursor_u32(&list.in), &unused));
    return SPELL(speller, text, last);
}
