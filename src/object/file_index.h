/* file_index.h: the files under some folders, by name and by build id. The folders are read when
 * the first question is asked.
 * Threads: no locking. After its first answer by name, any number may ask by name. */
#pragma once

#include "base/bytes.h"
#include "base/text.h"

struct file_index;

/* Borrows `folders`. */
struct file_index *file_index_create(const char *const *folders, size_t folder_count);
void file_index_destroy(struct file_index *index);
DEFINE_CLEANUP(file_index, file_index_destroy)

/* Each gives the next path that fits, or NULL. `*position` starts at 0. A NULL index is empty. */
const char *file_index_next_named(struct file_index *index, const char *base_name,
                                  size_t *position);
/* As Windows compares names. */
const char *file_index_next_any_case(struct file_index *index, const char *base_name,
                                     size_t *position);
/* PDBs have the build id of their binary, and only this finds them by it. */
const char *file_index_next_pdb(struct file_index *index, struct bytes build_id, size_t *position);
const char *file_index_next_built(struct file_index *index, struct bytes build_id,
                                  size_t *position);
