#include "record/job_folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_thread.h"
#include "base/path.h"
#include "base/units.h"
#include "store/result_parts.h"

/* Between another rank's making the mark and filling it, also across a network. */
#define MARK_PATIENCE_NS (30 * NS_PER_S)
#define WAIT_STEP_NS (5 * NS_PER_MS)

struct folder {
    const char *path, *mark_path, *tag;
    struct text mark;
    struct path_list children;
    struct arena arena;
};

static void folder_release(struct folder *folder)
{
    text_release(&folder->mark);
    vec_release(&folder->children.paths);
    arena_release(&folder->arena);
}

static struct error *write_mark(const struct folder *folder, bool replaces)
{
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    TRY((replaces ? os_output_create_draft : os_output_create)(folder->mark_path, &output));
    TRY(os_output_write(output, folder->tag, strlen(folder->tag)));
    return os_output_publish(output);
}

static struct error *read_mark(struct folder *folder)
{
    uint64_t deadline_ns = os_clock_monotonic_ns() + MARK_PATIENCE_NS;
    for (;; os_thread_sleep(WAIT_STEP_NS)) {
        text_set_length(&folder->mark, 0);
        TRY(os_file_read(folder->mark_path, KIB, &folder->mark));
        if (folder->mark.length || os_clock_monotonic_ns() > deadline_ns)
            return NULL;
    }
}

static bool has_mark(const struct folder *folder)
{
    return os_file_info(folder->mark_path, &(struct os_file_info){0});
}

/* This job's parts come only after its mark, so results that were there without one are others'. */
static struct error *mark_if_free(struct folder *folder)
{
    TRY(path_list_folder(folder->path, &folder->arena, &folder->children));
    VEC_EACH(child, &folder->children.paths) {
        if (text_ends_with(*child, ".hsp") && !has_mark(folder))
            return error_new(ERROR_EXISTS,
                             "the folder %s holds results that are no job's; choose another name",
                             folder->path);
    }
    CLEANUP(error_cleanup) struct error *error = write_mark(folder, false);
    return error && error_code(error) != ERROR_EXISTS ? TAKE(error) : NULL;
}

static struct error *refuse(const char *path)
{
    return error_new(ERROR_EXISTS,
                     "%s already holds an earlier run; choose another name, or add --force to "
                     "replace it",
                     path);
}

static void name_part(const struct folder *folder, const struct job_rank *rank, struct text *out)
{
    text_set_length(out, 0);
    text_printf(out, "%s/rank-%05" PRIu32 "-%s.hsp", folder->path, rank->launch.rank, rank->tag);
}

/* Not every launcher tells two runs apart. A rank that finds its own part knows that it is in a
 * rerun, and counts that in the tag. Ranks that race to do so agree. */
static struct error *choose_tag(struct folder *folder, struct job_rank *rank, struct text *part_out)
{
    for (const char *seen = NULL; !seen || strcmp(seen, text_string(&folder->mark)) != 0;) {
        seen = arena_copy_string(&folder->arena, text_string(&folder->mark));
        bool is_ours = strncmp(seen, rank->tag, JOB_HASH_LENGTH) == 0;
        unsigned run = is_ours && seen[JOB_HASH_LENGTH]
                           ? (unsigned)strtoul(seen + JOB_HASH_LENGTH + 1, NULL, 10)
                           : 0;
        job_rank_number_run(rank, run);
        name_part(folder, rank, part_out);
        if (is_ours && os_file_info(text_string(part_out), &(struct os_file_info){0}))
            job_rank_number_run(rank, run + 1);
        TRY(read_mark(folder));
    }
    name_part(folder, rank, part_out);
    return NULL;
}

static struct error *take_over(struct folder *folder)
{
    const char *ending = arena_printf(&folder->arena, "-%s.hsp", text_string(&folder->mark));
    TRY(write_mark(folder, true));
    folder->children.paths.count = 0;
    TRY(path_list_folder(folder->path, &folder->arena, &folder->children));
    VEC_EACH(child, &folder->children.paths) {
        if (text_starts_with(text_base_name(*child), "rank-") && text_ends_with(*child, ending))
            os_file_remove(*child);
    }
    return NULL;
}

struct error *job_folder_join(const char *path, struct job_rank *rank, bool replaces,
                              struct text *part_path_out)
{
    CLEANUP(folder_release) struct folder folder = {.path = path, .tag = rank->tag};
    folder.mark_path = arena_printf(&folder.arena, "%s/" RESULT_JOB_FILE, path);
    struct os_file_info info;
    if (os_file_info(path, &info) && !info.is_folder)
        return error_new(
            ERROR_EXISTS,
            "%s is a file, and a job needs a folder; remove it, or choose another name", path);
    TRY(os_file_make_folder(path));
    job_rank_number_run(rank, 0);
    if (!has_mark(&folder))
        TRY(mark_if_free(&folder));
    TRY(read_mark(&folder));
    TRY(choose_tag(&folder, rank, part_path_out));
    if (strcmp(text_string(&folder.mark), rank->tag) == 0)
        return NULL;
    return replaces ? take_over(&folder) : refuse(path);
}
