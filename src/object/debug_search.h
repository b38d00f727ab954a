/* debug_search.h: finds the files of one build: the binary itself and its separate debug info.
 * A file from another build is never given out.
 * Threads: no locking. */
#pragma once

#include "base/arena.h"
#include "object/debuginfod.h"
#include "object/file_index.h"
#include "object/object_file.h"

/* Where to look, besides the usual places. Either may be NULL. */
struct debug_search {
    struct file_index *files;
    struct debuginfod *remote;
};

/* What is known of a binary. Without a build id, its size and time identify it. */
struct binary_identity {
    const char *path;
    struct bytes build_id;
    uint64_t size_bytes, modified_ns;
    bool distrusts_path; /* Nothing identifies it, so only the user's folders are searched. */
    bool is_pe;
    const char *pdb_path; /* As in a PE file, or empty. */
};

/* The caller owns `*out`, which is NULL if nothing was found. These fail only then, and only to say
 * why a file that should have been the one was refused. */
struct error *debug_search_binary(const struct debug_search *search,
                                  const struct binary_identity *binary, struct object_file **out);
/* `object` is the binary, or NULL if that is gone. */
struct error *debug_search_debug_file(const struct debug_search *search,
                                      const struct binary_identity *binary,
                                      const struct object_file *object, struct object_file **out);
/* The file into which dwz moved what `debug_file` shares with others. Fails if one is needed and
 * not found. */
struct error *debug_search_shared_file(const struct debug_search *search,
                                       const struct object_file *debug_file,
                                       struct object_file **out);
/* The symbols that a stripped binary may carry in .gnu_debugdata. */
struct error *debug_search_embedded_symbols(const struct object_file *object,
                                            struct object_file **out);

/* The root folder of the process that loaded the binary, while that lives; "" if it is ours. */
const char *debug_search_root(const struct object_file *object, struct arena *arena);

bool debug_search_has_dwarf(const struct object_file *object);
/* Whether it is one of the debug files that the system's packages install. */
bool debug_search_is_system_file(const struct object_file *object);
/* Where perf keeps its copy of a build, whose `part` is "elf", "debug", "vdso" or "kallsyms". NULL
 * without a build id or a home folder. */
const char *debug_search_in_perf_cache(struct bytes build_id, const char *part,
                                       struct arena *arena);
