/* procedures.c: the functions of a unit, and the code that was separated from them. */
#include "base/key_sort.h"
#include "symbols/pdb/types.h"

enum {
    LANGUAGE_CPP = 1,
    COMPILER_VERSIONS_BYTES = 21, /* With its flags and machine. */
    PROCEDURE_DESCRIBES_OPTIMISATION = 0x80,
    BUILD_PATHS_BYTES = 18, /* A count, and the ids of four paths. */
};

struct function_name pdb_function_name(struct pdb *pdb, const char *name, uint32_t type)
{
    if (name[0] == '?' || strchr(name, '@')) /* Assemblers, and clang for its own functions. */
        return demangle(name, &pdb->arena);
    CLEANUP(speller_release) struct speller speller = {0};
    name = speller_name(&speller, name);
    const char *parameters = pdb_parameters(pdb, &speller, type);
    return (struct function_name){demangle_copy_plain(name, strlen(name), &pdb->arena),
                                  demangle_copy_plain(parameters, strlen(parameters), &pdb->arena),
                                  "", false};
}

static void read_compiler(struct pdb_unit *unit, struct cursor *in)
{
    unit->is_cpp = cursor_u8(in) == LANGUAGE_CPP;
    cursor_bytes(in, COMPILER_VERSIONS_BYTES);
    const char *name = cursor_string(in);
    unit->compiler = strstr(name, "rustc")                 ? DEBUG_COMPILER_RUSTC
                     : strstr(name, "clang")               ? DEBUG_COMPILER_CLANG
                     : strstr(name, "Optimizing Compiler") ? DEBUG_COMPILER_MSVC
                                                           : DEBUG_COMPILER_OTHER;
}

static void read_function(const struct pdb *pdb, struct pdb_unit *unit, struct cursor *in,
                          struct pdb_procedure *out)
{
    cursor_u32(in); /* The next one. */
    uint32_t size_bytes = cursor_u32(in);
    cursor_u64(in); /* Where its prologue ends and its epilogue starts. */
    out->type = cursor_u32(in);
    out->start_vaddr = pdb_read_vaddr(pdb, in);
    out->end_vaddr = out->start_vaddr + size_bytes;
    unit->describes_optimisation |= cursor_u8(in) & PROCEDURE_DESCRIBES_OPTIMISATION;
    out->name = pdb_read_name(in);
}

static void read_separated(const struct pdb *pdb, struct cursor *in, struct pdb_procedure *out)
{
    uint32_t size_bytes = cursor_u32(in);
    cursor_u32(in); /* Flags. */
    uint32_t offset_bytes = cursor_u32(in), parent_offset_bytes = cursor_u32(in);
    out->start_vaddr = pdb_vaddr(pdb, cursor_u16(in), offset_bytes);
    out->end_vaddr = out->start_vaddr + size_bytes;
    out->parent_vaddr = pdb_vaddr(pdb, cursor_u16(in), parent_offset_bytes);
}

/* Gives where the next symbol is that is not nested in this one. */
static uint32_t add_procedure(struct pdb *pdb, struct pdb_unit *unit, struct pdb_record record)
{
    cursor_u32(&record.in); /* The scope around it. */
    struct pdb_procedure procedure = {
        .name = "", .body_at = record.next_at, .end_at = cursor_u32(&record.in)};
    if (record.kind == S_SEPCODE)
        read_separated(pdb, &record.in, &procedure);
    else
        read_function(pdb, unit, &record.in, &procedure);
    if (procedure.end_at < procedure.body_at || procedure.end_at >= unit->symbols_bytes)
        cursor_fail(&record.in);
    if (!pdb_is_sound(pdb, &record.in))
        return UINT32_MAX;
    if (procedure.start_vaddr && procedure.end_vaddr > procedure.start_vaddr &&
        (*procedure.name || procedure.parent_vaddr))
        VEC_PUSH(&unit->procedures, procedure);
    return procedure.end_at;
}

/* Of several at one address, which the linker folded, the first. */
static struct pdb_procedure *find_in_unit(const struct pdb_unit *unit, uint64_t vaddr)
{
    size_t count = VEC_COUNT_UP_TO(&unit->procedures, vaddr);
    if (!count)
        return NULL;
    uint64_t start_vaddr = unit->procedures.items[count - 1].start_vaddr;
    struct pdb_procedure *found =
        &unit->procedures.items[VEC_COUNT_BELOW(&unit->procedures, start_vaddr)];
    return vaddr < found->end_vaddr ? found : NULL;
}

static void read_procedures(struct pdb *pdb, struct pdb_unit *unit)
{
    unit->has_procedures = true;
    for (uint32_t at = PDB_FIRST_SYMBOL_AT; at < unit->symbols_bytes;) {
        struct pdb_record record = pdb_record_at(pdb, &unit->stream, at);
        at = record.next_at;
        if (record.kind == S_GPROC32 || record.kind == S_LPROC32 || record.kind == S_SEPCODE)
            at = add_procedure(pdb, unit, record);
        else if (record.kind == S_COMPILE3)
            read_compiler(unit, &record.in);
        else if (record.kind == S_BUILDINFO)
            unit->build_info = cursor_u32(&record.in);
    }
    VEC_SORT_BY_KEY(&unit->procedures);
    VEC_EACH(part, &unit->procedures) {
        struct pdb_procedure *parent = find_in_unit(unit, part->parent_vaddr);
        if (parent && !parent->cold_vaddr)
            parent->cold_vaddr = part->start_vaddr;
    }
}

struct pdb_procedure *pdb_find_procedure(struct pdb *pdb, uint64_t vaddr,
                                         struct pdb_unit **unit_out)
{
    const struct pdb_piece *piece = pdb_piece_at(pdb, vaddr);
    if (!piece)
        return NULL;
    struct pdb_unit *unit = *unit_out = &pdb->units.items[piece->unit];
    if (!unit->has_procedures)
        read_procedures(pdb, unit);
    return find_in_unit(unit, vaddr);
}

/* A stripped PDB has the parts of a function that it knows only as a public. */
static const struct named_code *parent_of(struct pdb *pdb, const struct pdb_procedure *part)
{
    const int nesting_limit = 8;
    for (int i = 0; i < nesting_limit; i++) {
        struct pdb_unit *unit = NULL;
        uint64_t vaddr = part->parent_vaddr;
        if (!(part = pdb_find_procedure(pdb, vaddr, &unit)))
            return pdb_public_at(pdb, vaddr);
        if (!part->parent_vaddr)
            return pdb_procedure_at(pdb, vaddr);
    }
    return NULL;
}

const struct named_code *pdb_procedure_at(struct pdb *pdb, uint64_t vaddr)
{
    struct pdb_unit *unit = NULL;
    struct pdb_procedure *procedure = pdb_find_procedure(pdb, vaddr, &unit);
    if (!procedure || procedure->named)
        return procedure ? procedure->named : NULL;
    struct named_code code = {.start_vaddr = procedure->start_vaddr,
                              .end_vaddr = procedure->end_vaddr,
                              .entry_vaddr = procedure->start_vaddr};
    if (procedure->parent_vaddr) {
        const struct named_code *parent = parent_of(pdb, procedure);
        if (!parent)
            return NULL;
        code.function = parent->function;
        code.entry_vaddr = parent->entry_vaddr;
    } else {
        code.function = pdb_function_name(pdb, procedure->name, unit->is_cpp ? procedure->type : 0);
        pdb_add_folded(pdb, &code);
    }
    return procedure->named = arena_copy(&pdb->arena, &code, sizeof code);
}

const struct named_code *pdb_cold_part(struct pdb *pdb, const struct named_code *code)
{
    struct pdb_unit *unit = NULL;
    const struct pdb_procedure *procedure = pdb_find_procedure(pdb, code->start_vaddr, &unit);
    const struct named_code *part = procedure ? pdb_procedure_at(pdb, procedure->cold_vaddr) : NULL;
    return part && part->entry_vaddr == code->start_vaddr ? part : NULL;
}

/* The last of -O0 and -Od, or of the flags that turn the optimiser on, decides. */
static bool is_unoptimised(const char *command, enum debug_compiler compiler)
{
    /* To Microsoft's compiler, -Os only says what the optimiser should favour. */
    const char *levels = compiler == DEBUG_COMPILER_MSVC ? "12xg" : "1234szgf";
    bool is_optimised = false;
    for (const char *at = command; (at = strstr(at, "-O")) && at[2]; at++) {
        if (at == command || at[-1] == ' ' || at[-1] == '"')
            is_optimised = !strchr("0d", at[2]) && (is_optimised || strchr(levels, at[2]));
    }
    return *command && !is_optimised;
}

struct debug_build pdb_unit_build(struct pdb *pdb, const struct pdb_unit *unit)
{
    struct debug_build build = {.compiler = unit->compiler};
    struct pdb_record record = pdb_table_get(pdb, &pdb->ids, unit->build_info);
    if (record.kind != LF_BUILDINFO ||
        (unit->compiler != DEBUG_COMPILER_MSVC && unit->compiler != DEBUG_COMPILER_CLANG))
        return build;
    CLEANUP(speller_release) struct speller speller = {0};
    cursor_bytes(&record.in, BUILD_PATHS_BYTES);
    build.is_unoptimised =
        is_unoptimised(pdb_id_text(pdb, &speller, cursor_u32(&record.in)), unit->compiler);
    build.omits_inlines = unit->compiler == DEBUG_COMPILER_MSVC && !build.is_unoptimised &&
                          !unit->describes_optimisation;
    return build;
}
