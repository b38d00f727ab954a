/* pdata_target.c: the unwind rules of a PE file, and the epilogues in its code. */
#include "binary.h"
#include "mutation.h"

static bool mutate(struct mutation *mutation)
{
    return mutation_overwrite_section(mutation, "pdata|xdata|rdata|text|headers");
}

const struct fuzz_target pdata_target = {"pdata", binary_run_unwinding, mutate};
