/* result_folder.h: VTune's way to name results. A result directory is a folder with our result in
 * it. Under a launcher there is one for each host, NAME.HOST, with that host's ranks. */
#pragma once

#include "cli/vtune/request.h"

struct new_folder {
    const char *path;   /* Absolute. */
    const char *output; /* For --output. */
    bool is_shared;     /* With other ranks. */
    bool speaks;        /* For the whole job. */
    bool was_made;
};

/* Makes the one that -result-dir names. A run of @ stands for the next number, and {at} for
 * `abbreviation`. Fails if it holds a result. */
struct error *result_folder_make(const struct vtune_request *request, const char *abbreviation,
                                 struct new_folder *out);
/* After a failure: removes it, if it was made for this and is still empty. */
void result_folder_abandon(const struct new_folder *folder);

/* The results that the request names, or else the one with the highest number. At least one. */
struct error *result_folder_names(const struct vtune_request *request, struct vtune_words *out);
/* Adds the path itself, or if there is none, each host's folder of that name. */
void result_folder_expand(const char *name, struct arena *arena, struct vtune_words *out);

const char *result_folder_absolute(const char *path, struct arena *arena);
