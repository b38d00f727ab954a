#include "export/output.h"

#include <errno.h>

#include "base/long_work.h"
#include "base/same_file.h"
#include "base/units.h"

/* By whatever name or link. A part's path is a file where a folder was given. */
static bool is_input(const struct os_file_info *file, const struct profile *profile)
{
    bool is_one = false;
    size_t count = 0;
    const char *const *paths = profile_given_paths(profile, &count);
    for (size_t i = 0; i < count; i++)
        is_one |= same_file_is_at(file, paths[i]);
    const struct profile_part *parts = profile_parts(profile, &count);
    for (size_t i = 0; i < count; i++)
        is_one |= same_file_is_at(file, parts[i].path);
    return is_one;
}

struct error *export_output_open(const char *path, const struct profile *profile,
                                 struct export_output *out)
{
    *out = (struct export_output){path ? path : "standard output", .stream = path ? NULL : stdout};
    if (!path)
        return NULL;
    struct os_file_info old;
    bool exists = os_file_info(path, &old);
    if (exists && is_input(&old, profile))
        return error_new(ERROR_EXISTS, "%s is the input of this export; choose another name for -o",
                         path);
    if (exists && old.is_folder)
        return error_new(ERROR_EXISTS, "%s is a folder; give -o the name of a file", path);
    if (text_ends_with(path, ".hsp"))
        return error_new(
            ERROR_USAGE,
            "%s is named as a result, and an export is none; choose another name for -o", path);
    if (!exists || old.is_regular)
        return os_output_create_draft(path, &out->draft);
    out->stream = fopen(path, "wb");
    return out->stream ? NULL : error_from_errno(errno, "cannot write %s", path);
}

void export_output_release(struct export_output *output)
{
    os_output_close(output->draft);
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    error_destroy(output->failure);
}

void export_output_write(struct export_output *output, const void *bytes, size_t size_bytes)
{
    if (output->failure)
        return;
    if (output->stream)
        long_work_yield_to(output->stream);
    if (output->draft)
        output->failure = os_output_write(output->draft, bytes, size_bytes);
    else if (fwrite(bytes, 1, size_bytes, output->stream) != size_bytes)
        output->failure = os_stream_error(output->stream, errno, output->name);
}

void export_output_drain(struct export_output *output, struct text *buffer, bool is_last)
{
    if (!is_last && buffer->length < 64 * KIB)
        return;
    export_output_write(output, text_string(buffer), buffer->length);
    text_set_length(buffer, 0);
}

struct error *export_output_finish(struct export_output *output)
{
    TRY(TAKE(output->failure));
    if (output->draft)
        return os_output_publish(output->draft);
    return fflush(output->stream) == 0 ? NULL
                                       : os_stream_error(output->stream, errno, output->name);
}
