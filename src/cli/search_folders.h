/* search_folders.h: options that can be repeated, and that name folders to search. */
#pragma once

#include "cli/command.h"
#include "record/resolve/resolver.h"

/* Every value that was given for the option. The list is in `arena`. */
struct resolver_list search_folders_values(const struct arguments *arguments, const char *option,
                                           struct arena *arena);
/* Fails if one does not exist. The index borrows from `arena`. */
struct error *search_folders_index(const struct arguments *arguments, const char *option,
                                   struct arena *arena, struct file_index **out);
