/* pdb_search.h: finds the PDB of a PE file, by its GUID and age.
 * Threads: no locking. */
#pragma once

#include "object/debug_search.h"
#include "object/msf.h"

/* `object` is the binary, or NULL if that is gone. The caller owns `*out`, which is NULL if nothing
 * was found. Fails only then, and only to say why a file that should have been the one was refused.
 */
struct error *pdb_search(const struct debug_search *search, const struct binary_identity *binary,
                         const struct object_file *object, struct msf **out);
