/* destination.h: where a new result goes, by --output and --force. A file that is there already is
 * not touched until the output is published, unless it is a part of an earlier job. */
#pragma once

#include "base/os_file.h"
#include "cli/command.h"
#include "record/job_rank.h"

struct destination {
    struct text result; /* As the user names it. */
    struct text path;   /* The same, or this rank's part in it. */
    struct os_output *output;
    bool is_new_file;
};

/* `out` is zeroed; release it also after a failure. */
struct error *destination_create(const struct arguments *arguments, struct job_rank *rank,
                                 struct destination *out);
/* Removes the file, if it was made for this result. */
void destination_abandon(const struct destination *destination);
void destination_release(struct destination *destination);
