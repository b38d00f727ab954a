/* dwarf_target.c: the lines and inline chains in a file's DWARF. */
#include "binary.h"
#include "mutation.h"

static void answer(const struct object_file *object, const char *path)
{
    struct code_places places;
    binary_choose_places(object, &places);
    const struct debug_search search = {0};
    CLEANUP(debug_info_cleanup) struct debug_info *info = debug_info_create(object, path, &search);
    fuzz_accepts(debug_info_answer(info, places.queries, places.count));
    binary_read_answers(&places);
}

/* Split units are looked for beside the path, where the seeds have them. */
static void run(struct bytes input)
{
    CLEANUP(object_file_cleanup) struct object_file *object = binary_open(input);
    if (object)
        answer(object, "work/packed");
}

static bool mutate(struct mutation *mutation)
{
    return mutation_overwrite_section(mutation, "_info|_info|_abbrev|_line|debug_|debug_");
}

const struct fuzz_target dwarf_target = {"dwarf", run, mutate};
