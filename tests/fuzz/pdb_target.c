/* pdb_target.c: the container, symbols, types, lines and inline sites of a PDB. */
#include "binary.h"
#include "mutation.h"
#include "symbols/pdb/pdb.h"

static void ask(struct pdb *pdb, const struct object_file *binary)
{
    struct code_places places;
    binary_choose_places(binary, &places);
    for (size_t i = 0; i < places.count; i += 4) {
        const struct named_code *code = pdb_procedure_at(pdb, places.queries[i].vaddr);
        binary_read_name(code);
        binary_read_name(code ? pdb_cold_part(pdb, code) : NULL);
        binary_read_name(pdb_public_at(pdb, places.queries[i].vaddr));
    }
    size_t count = 0;
    const struct object_section *sections = object_file_sections(binary, &count);
    uint64_t start_vaddr = 0;
    for (size_t i = 0; i < count; i++)
        fuzz_read_string(pdb_variable_at(pdb, sections[i].vaddr, &start_vaddr));
    pdb_answer(pdb, places.queries, places.count);
    binary_read_answers(&places);
    fuzz_accepts(pdb_check(pdb));
}

/* With its binary, and as if that were gone. */
static void run(struct bytes input)
{
    static struct object_file *binary;
    if (!binary)
        fuzz_require(object_file_open("pe/0", &binary));
    const char *path = fuzz_file(input);
    for (int has_binary = 0; has_binary <= 1; has_binary++) {
        struct msf *file = NULL;
        CLEANUP(pdb_cleanup) struct pdb *pdb = NULL;
        if (fuzz_accepts(msf_open(path, &file)) &&
            fuzz_accepts(pdb_open(file, has_binary ? binary : NULL,
                                  object_file_pe(binary)->base_vaddr, !has_binary, &pdb)))
            ask(pdb, binary);
    }
}

/* Nine tenths of a small PDB are padding, so one change would seldom meet anything. */
static bool mutate(struct mutation *mutation)
{
    size_t start = 0, size_bytes = MIN(mutation->size_bytes, (size_t)32);
    for (int i = 0; i < 200 && size_bytes; i++) {
        start = random_below(&mutation->random, mutation->size_bytes - size_bytes) / 8 * 8;
        if (mutation->data[start] != 0 && mutation->data[start] != UINT8_MAX)
            break;
    }
    return mutation_overwrite(mutation, start, size_bytes);
}

const struct fuzz_target pdb_target = {"pdb", run, mutate};
