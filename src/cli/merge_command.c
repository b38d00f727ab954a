/* merge_command.c: `hotspur merge`. */
#include "base/long_work.h"
#include "base/same_file.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "store/merger.h"
#include "store/overlaps.h"
#include "store/result_parts.h"

static const struct option_spec options[] = {
    {"output", 'o', "RESULT", "The file to write"},
    {"force", 0, NULL, "Replace RESULT if it exists"},
    {"quiet", 'q', NULL, "Say nothing unless there is a problem"},
    {0},
};

struct merge {
    struct merger *merger;
    struct overlaps overlaps;
    VEC(const char *) paths; /* By identity. */
    struct arena arena;
};

static void merge_release(struct merge *merge)
{
    merger_destroy(merge->merger);
    overlaps_release(&merge->overlaps);
    vec_release(&merge->paths);
    arena_release(&merge->arena);
}

static struct error *check_is_new(struct merge *merge, const struct member *member)
{
    size_t earlier = overlaps_add(&merge->overlaps, member->reader);
    if (earlier)
        return error_new(
            ERROR_FAILED,
            "%s and %s hold the same time of one run, which would count twice; leave one out",
            merge->paths.items[earlier - 1], member->path);
    VEC_PUSH(&merge->paths, arena_copy_string(&merge->arena, member->path));
    return NULL;
}

static struct error *add_file(struct merge *merge, const char *path)
{
    if (os_output_is_open(path))
        return error_new(ERROR_FAILED, "%s is still being recorded; merge it when that has ended",
                         path);
    CLEANUP(members_release) struct members members = {0};
    TRY_CONTEXT(members_add(&members, path), "nothing is merged");
    if (members.problems.count)
        return error_new(ERROR_CORRUPT, "%s", members.problems.items[0]);
    VEC_EACH(member, &members.list) {
        TRY(check_is_new(merge, member));
        TRY(merger_add(merge->merger, member, NULL));
    }
    return NULL;
}

static struct error *check_output(const char *output, const struct result_parts *inputs,
                                  bool forces)
{
    if (text_ends_with(output, ".hsp") && result_parts_is_in_job(output))
        return error_new(ERROR_USAGE,
                         "%s would count as one more part of the job in its folder; give -o a "
                         "path outside that folder",
                         output);
    struct os_file_info existing;
    if (!os_file_info(output, &existing))
        return NULL;
    VEC_EACH(path, &inputs->paths) {
        if (same_file_is_at(&existing, *path))
            return error_new(ERROR_USAGE, "%s is one of the results to merge; choose another name",
                             output);
    }
    if (existing.is_regular && !forces)
        return error_new(ERROR_EXISTS,
                         "%s already exists; choose another name, or add --force to replace it",
                         output);
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    const char *path = arguments_value(arguments, "output");
    if (!path || arguments->words.count == 0)
        return error_new(ERROR_USAGE, "name the results and the file to write: hotspur merge "
                                      "job.hsp -o merged.hsp");
    TRY(open_results_refuse_perf_data(arguments, "merge"));
    CLEANUP(result_parts_release) struct result_parts inputs = {0};
    VEC_EACH(word, &arguments->words)
        TRY(result_parts_list(*word, &inputs));
    TRY(check_output(path, &inputs, arguments_value(arguments, "force")));

    CLEANUP(os_output_cleanup) struct os_output *draft = NULL;
    CLEANUP(merge_release) struct merge merge = {0};
    TRY(os_output_create_draft(path, &draft));
    TRY(merger_create(draft, &merge.merger));
    for (size_t i = 0; i < inputs.paths.count; i++) {
        long_work_tell("merging", "results", i, inputs.paths.count);
        TRY(add_file(&merge, inputs.paths.items[i]));
    }
    TRY(merger_finish(merge.merger));
    TRY(os_output_publish(draft));
    long_work_yield_to(stderr);
    if (!arguments_value(arguments, "quiet"))
        fprintf(stderr, "hotspur: merged %zu recording%s\n", merge.paths.count,
                merge.paths.count == 1 ? "" : "s");
    return NULL;
}

const struct command merge_command = {
    .name = "merge",
    .summary = "Make one file of a job's parts, or of any results",
    .usage = "RESULT... -o RESULT",
    .description =
        "Writes one file that reports as the results do together, and stores each name,\n"
        "piece of code and source once. Merged files merge again, so a large job can be\n"
        "reduced in parallel. The results themselves are left as they are.\n",
    .options = {options},
    .examples = "  hotspur merge job.hsp -o merged.hsp\n"
                "  hotspur merge job.hsp/rank-001*.hsp -o hundreds.hsp\n",
    .can_take_long = true,
    .run = run,
};
