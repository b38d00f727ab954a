/* elf_target.c: the headers, symbols, stubs, notes and compressed sections of an ELF file. */
#include "binary.h"
#include "mutation.h"

static bool mutate(struct mutation *mutation)
{
    return mutation_overwrite_section(mutation,
                                      "headers|headers|sym|str|rel|plt|note|gnu_debug|debug_");
}

const struct fuzz_target elf_target = {"elf", binary_run_symbols, mutate};
