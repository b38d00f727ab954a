#include "cli/destination.h"

#include "record/job_folder.h"

static struct error *create_named(bool replaces, struct job_rank *rank, struct destination *out)
{
    text_set_length(&out->path, 0);
    text_append_string(&out->path, text_string(&out->result));
    if (job_rank_has_peers(rank))
        TRY(job_folder_join(text_string(&out->result), rank, replaces, &out->path));

    const char *path = text_string(&out->path);
    struct os_file_info existing;
    out->is_new_file = !os_file_info(path, &existing);
    if (out->is_new_file)
        return os_output_create(path, &out->output);
    if (existing.is_folder)
        return error_new(ERROR_EXISTS, "%s is a folder, not a regular file; choose another path",
                         path);
    if (existing.is_regular && !replaces)
        return error_new(ERROR_EXISTS,
                         "%s already exists; choose another name, or add --force to replace it",
                         path);
    return os_output_create_draft(path, &out->output);
}

struct error *destination_create(const struct arguments *arguments, struct job_rank *rank,
                                 struct destination *out)
{
    const char *name = arguments_value(arguments, "output");
    if (name) {
        text_append_string(&out->result, name);
        return create_named(arguments_value(arguments, "force"), rank, out);
    }
    for (unsigned number = 0;; number++) {
        text_set_length(&out->result, 0);
        text_printf(&out->result, "r%03u.hsp", number);
        CLEANUP(error_cleanup) struct error *error = create_named(false, rank, out);
        if (!error || error_code(error) != ERROR_EXISTS)
            return TAKE(error);
    }
}

void destination_abandon(const struct destination *destination)
{
    if (destination->is_new_file)
        os_file_remove(text_string(&destination->path));
}

void destination_release(struct destination *destination)
{
    os_output_close(destination->output);
    text_release(&destination->result);
    text_release(&destination->path);
}
