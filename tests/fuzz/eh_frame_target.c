/* eh_frame_target.c: the unwind rules of an ELF file, and their expressions. */
#include "binary.h"
#include "mutation.h"

static bool mutate(struct mutation *mutation)
{
    return mutation_overwrite_section(mutation, "_frame|_frame|_frame|_hdr|text|headers");
}

const struct fuzz_target eh_frame_target = {"eh_frame", binary_run_unwinding, mutate};
