/* pe_target.c: the headers, exports, imports and COFF symbols of a PE file. */
#include "binary.h"
#include "mutation.h"

static bool mutate(struct mutation *mutation)
{
    return mutation_overwrite_section(mutation, "headers|headers|data|text");
}

const struct fuzz_target pe_target = {"pe", binary_run_symbols, mutate};
