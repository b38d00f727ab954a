/* embedded_symbols_windows.c: only Linux's programs carry .gnu_debugdata, so the Windows build does
 * without the library that unpacks it. */
#include "object/debug_search.h"

struct error *debug_search_embedded_symbols(const struct object_file *object,
                                            struct object_file **out)
{
    *out = NULL;
    if (!object_file_section(object, ".gnu_debugdata"))
        return NULL;
    return error_new(ERROR_UNSUPPORTED,
                     "only hotspur on Linux reads the symbols in the .gnu_debugdata of %s; run "
                     "'hotspur resolve' there",
                     object_file_name(object));
}
