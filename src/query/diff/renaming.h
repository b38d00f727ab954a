/* renaming.h: calls what one run shows by the names that it has in another. A rebuild moves lines
 * and may rename files and modules, and a rerun gives threads other ids. */
#pragma once

#include "base/interner.h"
#include "query/query.h"

/* Set the two profiles, and zero the rest. */
struct renaming {
    const struct profile *from, *to;
    bool has_places;
    struct interner files, modules; /* Of `from`, by path and by name. */
    VEC(struct renamed_file) renamed_files;
    VEC(const char *) renamed_modules;
    bool lacks_sources; /* Some lines were matched by their numbers alone. */
    struct arena arena;
};

/* Replaces the key cells of a row. Their texts live as long as the renaming and both profiles. A
 * line that was removed becomes its old number, negated. */
void renaming_apply(struct renaming *renaming, const struct column *columns, struct cell *cells,
                    size_t count);
void renaming_release(struct renaming *renaming);
