/* path.h: joins, tidies and lists paths. Results travel, so on any system it also takes those of
 * Windows. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

bool path_is_absolute(const char *path);
/* Whether it names a server, as in \\server\share. */
bool path_is_remote(const char *path);
/* For a path of Windows, also a relative one: backslashes between folders become slashes. */
void path_use_slashes(struct text *path);
/* Goes from the folder in `path` on to `next`, which replaces it if it is absolute. */
void path_append(struct text *path, const char *next);
/* Drops ".", doubled slashes, and each ".." with the folder before it. In an absolute path of
 * Windows, backslashes between folders become slashes. */
void path_normalise(struct text *path);
/* `name` as seen from the folder that holds `file`. */
const char *path_beside(const char *file, const char *name, struct arena *arena);
/* What follows `folder` in `path`, or NULL if it does not lie there. "" holds every relative path.
 */
const char *path_below(const char *folder, const char *path);
/* The same for normalised paths of Windows, where case does not count. */
const char *path_below_any_case(const char *folder, const char *path);
/* The file or folder that Windows would open by this path, with either slash and in any case; or
 * NULL. Wine's drive Z: stands for the root. */
const char *path_find_any_case(const char *path, struct arena *arena);

struct path_list {
    VEC(const char *) paths;
};

/* Fills `out` with the paths of what the folder holds, in order of name. They are in `arena`. */
struct error *path_list_folder(const char *folder, struct arena *arena, struct path_list *out);
