/* symbol_store.h: the places where Microsoft's tools keep PDBs and binaries: the folders and symbol
 * stores in _NT_SYMBOL_PATH and _NT_ALT_SYMBOL_PATH. Servers in these are never asked. */
#pragma once

#include "base/path.h"

/* Adds the paths of the files with this name that they have, in any case. In a store, `key` is the
 * folder of the wanted build; NULL takes all. The paths are in `arena`. */
void symbol_store_find(const char *name, const char *key, struct arena *arena,
                       struct path_list *out);
