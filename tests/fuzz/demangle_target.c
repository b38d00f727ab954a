/* demangle_target.c: a linker's symbol of any language, and what reports make of its name. Our own
 * code reads those of Microsoft's compiler, and guards libiberty from the others. */
#include <stdlib.h>

#include "base/memory.h"
#include "fuzz.h"
#include "query/signature.h"
#include "symbols/demangle.h"

static void run(struct bytes input)
{
    CLEANUP(memory_cleanup) char *symbol = fuzz_string(input);
    CLEANUP(arena_release) struct arena arena = {0};
    struct function_name function = demangle(symbol, &arena);
    fuzz_read_string(function.parameters);
    fuzz_read_string(function.aliases);
    signature_is_same(function.name, symbol);
    if (strlen(function.name) > 2 * DEMANGLE_NAME_LIMIT_BYTES ||
        demangle_stem_length(symbol) > strlen(symbol) ||
        demangle_hot_length(symbol) > strlen(symbol))
        abort();
}

const struct fuzz_target demangle_target = {"demangle", run, NULL};
