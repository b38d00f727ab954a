/* verify_command.c: `hotspur verify`. */
#include <inttypes.h>

#include "base/long_work.h"
#include "base/os_file.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "query/job/job_facts.h"
#include "store/members.h"
#include "store/result_parts.h"
#include "store/verification.h"

static struct error *verify_file(const char *path)
{
    CLEANUP(members_release) struct members members = {0};
    TRY(members_add(&members, path));
    VEC_EACH(member, &members.list)
        TRY_CONTEXT(store_reader_verify(member->reader), "%s", member->path);
    if (members.problems.count)
        return error_new(ERROR_CORRUPT, "%s", members.problems.items[0]);
    const struct store_layout *layout = store_reader_layout(
        members.merged_files.count ? *members.merged_files.items : members.list.items->reader);
    long_work_yield_to(stdout);
    printf("%s: ok, complete (%zu blocks, %zu bytes)\n", path, layout->blocks.count,
           layout->file.size_bytes);
    return NULL;
}

/* Only a folder claims to be a whole job: a file may be one part, or a few that were merged. */
static struct error *verify_ranks(const char *path)
{
    struct os_file_info info;
    if (!os_file_info(path, &info) || !info.is_folder)
        return NULL;
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    TRY(profile_open(&path, 1, &profile));
    const struct job_facts *facts = job_facts_of(profile);
    if (!facts->lacks_ranks)
        return NULL;
    CLEANUP(text_release) struct text faults = {0};
    VEC_EACH(warning, &facts->warnings)
        text_printf(&faults, " %s", *warning);
    return error_new(ERROR_FAILED, "%s is incomplete:%s", path, text_string(&faults));
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    if (arguments->words.count == 0)
        return error_new(ERROR_USAGE, "name the result to check: hotspur verify r000.hsp");
    TRY(open_results_refuse_perf_data(arguments, "verify"));
    CLEANUP(result_parts_release) struct result_parts files = {0};
    VEC_EACH(word, &arguments->words)
        TRY(result_parts_list(*word, &files));
    struct error *first_error = NULL;
    VEC_EACH(path, &files.paths) {
        struct error *error = verify_file(*path);
        long_work_yield_to(stdout);
        if (error && first_error) /* The first is printed last. */
            printf("%s: not ok\n", *path);
        long_work_resume();
        error_keep_first(&first_error, error);
    }
    VEC_EACH(word, &arguments->words)
        first_error = first_error ? first_error : verify_ranks(*word);
    return first_error;
}

const struct command verify_command = {
    .name = "verify",
    .summary = "Check that a result is whole and undamaged",
    .usage = "RESULT...",
    .description = "Reads every block of a result and checks its checksums and references.\n"
                   "Exits with 1 if the result is damaged or incomplete; 'hotspur report' still\n"
                   "shows all that is sound in it.\n",
    .examples = "  hotspur verify r000.hsp\n",
    .can_take_long = true,
    .run = run,
};
