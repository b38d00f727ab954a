/* sites.h: the calls that were inlined into one procedure, and the code and lines of each. */
#pragma once

#include "symbols/pdb/lines.h"

struct pdb_site {
    uint32_t parent; /* The index of an earlier site. Site 0 is the procedure itself. */
    uint32_t inlinee;
    size_t first_line, line_count; /* In `lines`, sorted. */
};

/* The line of a row is 0 where only its code is known. */
struct pdb_sites {
    VEC(struct pdb_site) list;
    struct pdb_line_list lines;
};

/* Replaces the contents of `sites`. */
void pdb_sites_read(struct pdb_sites *sites, const struct pdb_lines *lines,
                    const struct pdb_procedure *procedure);
void pdb_sites_release(struct pdb_sites *sites);
/* The site's last line that starts up to `vaddr`, or else its first. NULL if it has none. */
const struct pdb_line *pdb_sites_line(const struct pdb_sites *sites, uint32_t site, uint64_t vaddr);
