/* members.h: the recordings that a RESULT holds: itself, the files of a folder, or the parts of a
 * merged file. A zeroed set is empty. */
#pragma once

#include "base/interner.h"
#include "store/reader.h"

struct member {
    const char *name; /* Its file's own name, also after a merge. */
    const char *path; /* Where it is now, for messages. */
    struct store_reader *reader;
};

struct members {
    VEC(struct member) list;
    VEC(const char *) problems; /* A sentence for each file of a folder that could not be read. */
    VEC(struct store_reader *) merged_files;
    struct interner values; /* The texts and blobs of files that came from a folder. */
    struct interner files;  /* By device and inode. */
    struct arena arena;
};

/* Skips the files that an earlier path has led to. Fails if nothing else at it can be read. */
struct error *members_add(struct members *members, const char *path);
void members_release(struct members *members);
