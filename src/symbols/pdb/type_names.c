/* type_names.c: spells the types of a function's parameters. */
#include "symbols/pdb/types.h"

enum {
    DEPTH_LIMIT = 32,
    BUILT_IN_KIND_MASK = 0xff, /* The bits above say what kind of pointer to it this is. */
    FIRST_WIDE_NUMBER = 0x8000,

    POINTER_MODE_SHIFT = 5,
    POINTER_MODE_MASK = 7,
    POINTER_TO_LVALUE = 1,
    POINTER_TO_FIELD = 2,
    POINTER_TO_METHOD = 3,
    POINTER_TO_RVALUE = 4,
    POINTER_VOLATILE = 1 << 9,
    POINTER_CONST = 1 << 10,
    POINTER_THIS_LVALUE = 1 << 20,
    POINTER_THIS_RVALUE = 1 << 21,
    NULL_POINTER_TYPE = 0x103,
};

static const char *const built_ins[] = {
    [0x00] = "...",
    [0x03] = "void",
    [0x08] = "HRESULT",
    [0x10] = "signed char",
    [0x11] = "short",
    [0x12] = "long",
    [0x13] = "long long",
    [0x14] = "__int128",
    [0x20] = "unsigned char",
    [0x21] = "unsigned short",
    [0x22] = "unsigned long",
    [0x23] = "unsigned long long",
    [0x24] = "unsigned __int128",
    [0x30] = "bool",
    [0x40] = "float",
    [0x41] = "double",
    [0x42] = "long double",
    [0x68] = "signed char",
    [0x69] = "unsigned char",
    [0x70] = "char",
    [0x71] = "wchar_t",
    [0x72] = "short",
    [0x73] = "unsigned short",
    [0x74] = "int",
    [0x75] = "unsigned int",
    [0x76] = "long long",
    [0x77] = "unsigned long long",
    [0x78] = "__int128",
    [0x79] = "unsigned __int128",
    [0x7a] = "char16_t",
    [0x7b] = "char32_t",
    [0x7c] = "char8_t",
};

struct type_reader {
    struct pdb *pdb;
    struct speller *speller;
    unsigned depth;
};

static struct spelt_type spell_type(struct type_reader reader, uint32_t index);

/* A large number is a code for its width, and then the number. */
static void skip_number(struct cursor *in)
{
    static const uint8_t widths[] = {1, 2, 2, 4, 4, 4, 8, 10, 16, 8, 8};
    uint16_t code = cursor_u16(in);
    if (code >= FIRST_WIDE_NUMBER + COUNT_OF(widths))
        cursor_fail(in);
    else if (code >= FIRST_WIDE_NUMBER)
        cursor_bytes(in, widths[code - FIRST_WIDE_NUMBER]);
}

const char *pdb_class_name(struct pdb *pdb, uint32_t type)
{
    static const struct {
        uint16_t kind;
        uint8_t fixed_bytes, number_count;
    } layouts[] = {{LF_CLASS, 16, 1},     {LF_STRUCTURE, 16, 1}, {LF_INTERFACE, 16, 1},
                   {LF_UNION, 8, 1},      {LF_ENUM, 12, 0},      {LF_CLASS2, 16, 2},
                   {LF_STRUCTURE2, 16, 2}};
    struct pdb_record record = pdb_table_get(pdb, &pdb->types, type);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i].kind != record.kind)
            continue;
        cursor_bytes(&record.in, layouts[i].fixed_bytes);
        for (int number = 0; number < layouts[i].number_count; number++)
            skip_number(&record.in);
        const char *name = pdb_read_name(&record.in);
        pdb_is_sound(pdb, &record.in);
        return name;
    }
    return "";
}

/* What the pointer `this` says about a method, as in " const &". */
static const char *method_qualifiers(struct type_reader reader, uint32_t this_type)
{
    struct pdb *pdb = reader.pdb;
    struct pdb_record pointer = pdb_table_get(pdb, &pdb->types, this_type);
    if (pointer.kind != LF_POINTER)
        return "";
    struct pdb_record class = pdb_table_get(pdb, &pdb->types, cursor_u32(&pointer.in));
    uint32_t traits = cursor_u32(&pointer.in);
    cursor_u32(&class.in);
    return SPELL(
        reader.speller, speller_qualifiers(class.kind == LF_MODIFIER ? cursor_u16(&class.in) : 0),
        traits & POINTER_THIS_LVALUE ? " &" : "", traits & POINTER_THIS_RVALUE ? " &&" : "");
}

static const char *spell_parameters(struct type_reader reader, struct pdb_record function)
{
    if (function.kind != LF_PROCEDURE && function.kind != LF_MFUNCTION)
        return "";
    const char *qualifiers = "", *list = "";
    cursor_u32(&function.in); /* The result. */
    if (function.kind == LF_MFUNCTION) {
        cursor_u32(&function.in); /* The class. */
        qualifiers = method_qualifiers(reader, cursor_u32(&function.in));
    }
    cursor_u32(&function.in); /* The convention, and a count. */
    struct pdb_record types =
        pdb_table_get(reader.pdb, &reader.pdb->types, cursor_u32(&function.in));
    uint32_t count = types.kind == LF_ARGLIST ? cursor_u32(&types.in) : 0;
    for (; count && !types.in.failed && !reader.speller->is_exhausted; count--) {
        struct spelt_type type = spell_type(reader, cursor_u32(&types.in));
        list = speller_list(reader.speller, list, speller_whole(reader.speller, type));
    }
    return SPELL(reader.speller, "(", list, ")", qualifiers);
}

static struct spelt_type spell_pointer(struct type_reader reader, struct cursor *in)
{
    struct spelt_type target = spell_type(reader, cursor_u32(in));
    uint32_t traits = cursor_u32(in), mode = traits >> POINTER_MODE_SHIFT & POINTER_MODE_MASK;
    const char *class = mode == POINTER_TO_FIELD || mode == POINTER_TO_METHOD
                            ? spell_type(reader, cursor_u32(in)).left
                            : NULL;
    const char *mark = mode == POINTER_TO_LVALUE ? "&" : mode == POINTER_TO_RVALUE ? "&&" : "*";
    return speller_qualified(reader.speller, speller_pointer(reader.speller, target, class, mark),
                             (traits & POINTER_CONST ? SPELLER_CONST : 0) |
                                 (traits & POINTER_VOLATILE ? SPELLER_VOLATILE : 0));
}

static struct spelt_type spell_built_in(struct speller *speller, uint32_t index)
{
    if (index == NULL_POINTER_TYPE)
        return speller_plain("decltype(nullptr)");
    uint32_t kind = index & BUILT_IN_KIND_MASK;
    const char *name = kind < COUNT_OF(built_ins) ? built_ins[kind] : NULL;
    return speller_plain(SPELL(speller, name ? name : "?", kind == index ? "" : "*"));
}

static struct spelt_type spell_type(struct type_reader reader, uint32_t index)
{
    struct speller *speller = reader.speller;
    if (index < PDB_FIRST_INDEX)
        return spell_built_in(speller, index);
    if (++reader.depth > DEPTH_LIMIT || speller->is_exhausted)
        return speller_plain("?");
    struct pdb_record record = pdb_table_get(reader.pdb, &reader.pdb->types, index);
    switch (record.kind) {
    case LF_MODIFIER: {
        struct spelt_type type = spell_type(reader, cursor_u32(&record.in));
        return speller_qualified(speller, type, cursor_u16(&record.in));
    }
    case LF_POINTER:
        return spell_pointer(reader, &record.in);
    case LF_PROCEDURE:
    case LF_MFUNCTION: {
        const char *parameters = spell_parameters(reader, record);
        return speller_suffixed(speller, spell_type(reader, cursor_u32(&record.in)), parameters);
    }
    case LF_ARRAY: /* It has its size in bytes, and no bound. */
        return speller_suffixed(speller, spell_type(reader, cursor_u32(&record.in)), "[]");
    default:
        return speller_plain(speller_name(speller, pdb_class_name(reader.pdb, index)));
    }
}

const char *pdb_parameters(struct pdb *pdb, struct speller *speller, uint32_t type)
{
    return spell_parameters((struct type_reader){pdb, speller, 0},
                            pdb_table_get(pdb, &pdb->types, type));
}
