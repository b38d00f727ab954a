#include "cli/destination.h"

void destination_release(struct destination *destination)
{
    os_output_close(destination->output);
    text_release(&destination->path);
}

static struct error *create_numbered(struct destination *out)
{
    for (unsigned number = 0;; number++) {
        text_set_length(&out->path, 0);
        text_printf(&out->path, "r%03u.hsp", number);
        CLEANUP(error_cleanup) struct error *error = os_output_create(out->path.data, &out->output);
        if (!error || error_code(error) != ERROR_EXISTS)
            return TAKE(error);
    }
}

struct error *destination_create(const struct arguments *arguments, struct destination *out)
{
    const char *path = arguments_value(arguments, "output");
    struct os_file_info existing;
    out->is_new_file = !path || !os_file_info(path, &existing);
    if (!path)
        return create_numbered(out);
    text_append_string(&out->path, path);
    if (out->is_new_file)
        return os_output_create(path, &out->output);
    if (existing.is_regular && !arguments_value(arguments, "force"))
        return error_new(ERROR_EXISTS,
                         "%s already exists; choose another name, or add --force to replace it",
                         path);
    return os_output_create_draft(path, &out->output);
}

void destination_abandon(const struct destination *destination)
{
    if (destination->is_new_file)
        os_file_remove(text_string(&destination->path));
}
