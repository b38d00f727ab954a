/* destination.h: where a new result goes, by --output and --force. A file that is there already is
 * not touched until the output is published. */
#pragma once

#include "base/os_file.h"
#include "cli/command.h"

/* A zeroed one is empty. */
struct destination {
    struct text path;
    struct os_output *output;
    bool is_new_file;
};

struct error *destination_create(const struct arguments *arguments, struct destination *out);
/* Removes the file, if it was made for this result. */
void destination_abandon(const struct destination *destination);
void destination_release(struct destination *destination);
