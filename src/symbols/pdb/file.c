/* file.c: opens a PDB: its sections, its units, and which of them made each piece of the binary. */
#include <elf.h>
#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "symbols/pdb/state.h"

enum {
    INFO_NAMES_AT = 28,
    FEATURE_FAST_LINK = 0x494e494d,
    STRINGS_SIZE_AT = 8,
    STRINGS_HEADER_BYTES = 12,

    DEBUG_HEADER_BYTES = 64,
    DEBUG_PUBLICS_AT = 16,
    DEBUG_GLOBALS_AT = 20,
    DEBUG_SIZES_AT = 24,

    UNIT_STREAM_AT = 34,
    UNIT_FIXED_BYTES = 64,
    PIECE_BYTES = 28,
    PIECE_COMDAT = 0x1000,

    /* Positions in the list of further streams. */
    EXTRA_ADDRESS_MAP = 4,
    EXTRA_SECTIONS = 5,
    SECTION_BYTES = 40,
    SECTION_SIZE_AT = 8,
    SECTION_TRAITS_AT = 36,
    SECTION_EXECUTABLE = 0x20000000,
};

#define PIECES_WITH_INDEXES (0xeffe0000U + 20140516)

struct pdb_record pdb_record_at(struct pdb *pdb, const struct msf_stream *stream, uint32_t at)
{
    struct cursor head = msf_read(stream, at, sizeof(uint16_t), &pdb->arena);
    uint16_t size_bytes = cursor_u16(&head);
    struct pdb_record record = {
        .in = msf_read(stream, at + sizeof(uint16_t), size_bytes, &pdb->arena)};
    record.kind = cursor_u16(&record.in);
    if (!record.kind)
        cursor_fail(&record.in);
    record.next_at =
        pdb_is_sound(pdb, &record.in) ? at + sizeof(uint16_t) + size_bytes : UINT32_MAX;
    return record;
}

const char *pdb_read_name(struct cursor *in)
{
    const char *name = cursor_string(in);
    /* LLVM starts some symbols with 1 or 127, to keep them from being decorated. */
    name += *name == 1 || *name == 127;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at < ' ' || *at == UINT8_MAX)
            cursor_fail(in);
    }
    return in->failed ? "" : name;
}

uint64_t pdb_vaddr(const struct pdb *pdb, uint16_t section, uint32_t offset_bytes)
{
    const struct object_section *found =
        &pdb->sections.items[section < pdb->sections.count ? section : 0];
    return offset_bytes < found->size_bytes ? found->vaddr + offset_bytes : 0;
}

uint64_t pdb_read_vaddr(const struct pdb *pdb, struct cursor *in)
{
    uint32_t offset_bytes = cursor_u32(in);
    return pdb_vaddr(pdb, cursor_u16(in), offset_bytes);
}

const char *pdb_string(struct pdb *pdb, uint32_t at)
{
    if (!pdb->strings_text.data && !pdb->strings_text.failed) {
        struct cursor size =
            msf_read(&pdb->strings, STRINGS_SIZE_AT, sizeof(uint32_t), &pdb->arena);
        pdb->strings_text =
            msf_read(&pdb->strings, STRINGS_HEADER_BYTES, cursor_u32(&size), &pdb->arena);
    }
    struct cursor in = pdb->strings_text;
    cursor_seek(&in, at);
    const char *text = pdb_read_name(&in);
    pdb_is_sound(pdb, &in);
    return text;
}

const struct pdb_piece *pdb_piece_at(const struct pdb *pdb, uint64_t vaddr)
{
    size_t count = VEC_COUNT_UP_TO(&pdb->pieces, vaddr);
    const struct pdb_piece *piece = count ? &pdb->pieces.items[count - 1] : NULL;
    return piece && vaddr < piece->end_vaddr ? piece : NULL;
}

/* The info has a hash table of the streams that go by name, and then a list of features. */
static bool read_info(struct pdb *pdb)
{
    struct msf_stream stream = msf_stream(pdb->file, MSF_INFO);
    struct cursor in = msf_read(&stream, 0, stream.size_bytes, &pdb->arena);
    cursor_seek(&in, INFO_NAMES_AT);
    struct bytes names = cursor_bytes(&in, cursor_u32(&in));
    uint32_t count = cursor_u32(&in);
    cursor_u32(&in);
    for (int i = 0; i < 2; i++) /* The buckets that are in use, and those that were. */
        cursor_bytes(&in, cursor_u32(&in) * sizeof(uint32_t));
    while (count-- && !in.failed) {
        struct cursor name = cursor_over(names);
        cursor_seek(&name, cursor_u32(&in));
        uint32_t number = cursor_u32(&in);
        if (strcmp(cursor_string(&name), "/names") == 0)
            pdb->strings = msf_stream(pdb->file, number);
    }
    while (cursor_left(&in) >= sizeof(uint32_t))
        pdb->is_partial |= cursor_u32(&in) == FEATURE_FAST_LINK;
    return !in.failed;
}

static bool read_units(struct pdb *pdb, struct cursor in)
{
    while (cursor_left(&in)) {
        struct cursor fixed = cursor_over(cursor_bytes(&in, UNIT_FIXED_BYTES));
        cursor_seek(&fixed, UNIT_STREAM_AT);
        struct pdb_unit unit = {.stream = msf_stream(pdb->file, cursor_u16(&fixed))};
        unit.symbols_bytes = cursor_u32(&fixed);
        unit.old_lines_bytes = cursor_u32(&fixed);
        unit.lines_bytes = cursor_u32(&fixed);
        unit.name = cursor_string(&in);
        cursor_string(&in); /* Its library. */
        cursor_bytes(&in, MIN(-in.pos_bytes & 3, cursor_left(&in)));
        VEC_PUSH(&pdb->units, unit);
    }
    return !in.failed;
}

static bool read_pieces(struct pdb *pdb, struct cursor in)
{
    bool has_indexes = cursor_left(&in) && cursor_u32(&in) == PIECES_WITH_INDEXES;
    while (cursor_left(&in)) {
        struct cursor entry =
            cursor_over(cursor_bytes(&in, PIECE_BYTES + has_indexes * sizeof(uint32_t)));
        uint16_t section = (uint16_t)cursor_u32(&entry);
        struct pdb_piece piece = {.start_vaddr = pdb_vaddr(pdb, section, cursor_u32(&entry))};
        piece.end_vaddr = piece.start_vaddr + cursor_u32(&entry);
        piece.is_single = cursor_u32(&entry) & PIECE_COMDAT;
        piece.unit = cursor_u16(&entry);
        if (piece.unit >= pdb->units.count)
            cursor_fail(&in);
        else if (piece.start_vaddr && piece.end_vaddr > piece.start_vaddr)
            VEC_PUSH(&pdb->pieces, piece);
    }
    VEC_SORT_BY_KEY(&pdb->pieces);
    return !in.failed;
}

static struct msf_stream extra_stream(const struct pdb *pdb, struct cursor list, size_t position)
{
    cursor_seek(&list, position * sizeof(uint16_t));
    uint16_t number = cursor_u16(&list);
    return msf_stream(pdb->file, list.failed ? UINT32_MAX : number);
}

static bool read_sections(struct pdb *pdb, struct msf_stream stream, uint64_t base_vaddr)
{
    struct cursor in = msf_read(&stream, 0, stream.size_bytes, &pdb->arena);
    VEC_PUSH(&pdb->sections, (struct object_section){0});
    while (cursor_left(&in)) {
        struct cursor entry = cursor_over(cursor_bytes(&in, SECTION_BYTES));
        cursor_seek(&entry, SECTION_SIZE_AT);
        struct object_section section = {.size_bytes = cursor_u32(&entry)};
        section.vaddr = base_vaddr + cursor_u32(&entry);
        cursor_seek(&entry, SECTION_TRAITS_AT);
        section.flags = cursor_u32(&entry) & SECTION_EXECUTABLE ? SHF_EXECINSTR : 0;
        VEC_PUSH(&pdb->sections, section);
    }
    return !in.failed && pdb->sections.count > 1;
}

/* Tools that sign a binary or add resources move its other sections, but never its code. */
static bool has_same_code(const struct pdb *pdb)
{
    size_t count = 0;
    const struct object_section *actual = object_file_sections(pdb->object, &count);
    for (size_t i = 0; i < pdb->sections.count; i++) {
        const struct object_section *stated = &pdb->sections.items[i];
        if (stated->flags && (i >= count || actual[i].vaddr != stated->vaddr))
            return false;
    }
    return true;
}

static struct error *read_debug_stream(struct pdb *pdb, uint64_t base_vaddr)
{
    struct msf_stream stream = msf_stream(pdb->file, MSF_DEBUG);
    struct cursor header = msf_read(&stream, 0, DEBUG_HEADER_BYTES, &pdb->arena);
    cursor_seek(&header, DEBUG_PUBLICS_AT);
    pdb->publics = msf_stream(pdb->file, cursor_u16(&header));
    cursor_seek(&header, DEBUG_GLOBALS_AT);
    pdb->globals = msf_stream(pdb->file, cursor_u16(&header));

    /* The sizes of its parts. The one of the extras is listed before one that precedes it. */
    enum {
        UNITS,
        PIECES,
        SECTION_MAP,
        FILES,
        SERVERS,
        NO_SIZE,
        EXTRAS,
        EDITS,
        SIZE_COUNT
    };
    uint64_t sizes[SIZE_COUNT], extras_at = DEBUG_HEADER_BYTES;
    cursor_seek(&header, DEBUG_SIZES_AT);
    for (int i = 0; i < SIZE_COUNT; i++) {
        sizes[i] = cursor_u32(&header);
        extras_at += i == NO_SIZE || i == EXTRAS ? 0 : sizes[i];
    }
    struct cursor extras = msf_read(&stream, extras_at, sizes[EXTRAS], &pdb->arena);
    if (extra_stream(pdb, extras, EXTRA_ADDRESS_MAP).size_bytes)
        return error_new(ERROR_UNSUPPORTED,
                         "%s is for a binary whose code was rearranged after linking (OMAP), which "
                         "hotspur cannot follow, so only exported functions are named",
                         msf_path(pdb->file));
    bool is_sound =
        read_sections(pdb, extra_stream(pdb, extras, EXTRA_SECTIONS), base_vaddr) &&
        read_units(pdb, msf_read(&stream, DEBUG_HEADER_BYTES, sizes[UNITS], &pdb->arena)) &&
        read_pieces(
            pdb, msf_read(&stream, DEBUG_HEADER_BYTES + sizes[UNITS], sizes[PIECES], &pdb->arena));
    return is_sound ? NULL : msf_damaged(pdb->file);
}

struct error *pdb_open(struct msf *file, const struct object_file *object, uint64_t base_vaddr,
                       bool is_32_bit, struct pdb **out)
{
    CLEANUP(pdb_cleanup) struct pdb *pdb = MEMORY_NEW(struct pdb);
    *pdb = (struct pdb){.file = file, .object = object, .is_32_bit = is_32_bit};
    if (!read_info(pdb))
        return msf_damaged(file);
    TRY(read_debug_stream(pdb, base_vaddr));
    if (object && !has_same_code(pdb))
        return error_new(ERROR_CORRUPT,
                         "%s was refused, as its sections do not match those of %s; build or copy "
                         "both again",
                         msf_path(file), object_file_name(object));
    pdb->types.stream = msf_stream(file, MSF_TYPES);
    pdb->ids.stream = msf_stream(file, MSF_IDS);
    *out = TAKE(pdb);
    return NULL;
}

void pdb_close(struct pdb *pdb)
{
    if (!pdb)
        return;
    VEC_EACH(unit, &pdb->units)
        vec_release(&unit->procedures);
    vec_release(&pdb->units);
    vec_release(&pdb->sections);
    vec_release(&pdb->pieces);
    free(pdb->types.positions);
    free(pdb->ids.positions);
    id_map_release(&pdb->positions_by_public);
    id_map_release(&pdb->positions_by_inlinee);
    id_map_release(&pdb->positions_by_source);
    vec_release(&pdb->named_publics);
    vec_release(&pdb->inlinees);
    vec_release(&pdb->sources);
    vec_release(&pdb->variables.list);
    arena_release(&pdb->arena);
    msf_close(pdb->file);
    free(pdb);
}

const struct msf *pdb_file(const struct pdb *pdb)
{
    return pdb->file;
}

struct error *pdb_check(const struct pdb *pdb)
{
    if (pdb->is_partial)
        return error_new(
            ERROR_UNSUPPORTED,
            "%s was linked with /DEBUG:FASTLINK, which leaves debug info in the object "
            "files, so names and lines may be missing; link with /DEBUG:FULL",
            msf_path(pdb->file));
    return pdb->is_damaged ? msf_damaged(pdb->file) : NULL;
}
