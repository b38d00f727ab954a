/* split.h: finds the unit that -gsplit-dwarf moved out of the binary, in a .dwo file or in the
 * binary's .dwp package.
 * Threads: once prepared, any number may share the finder. */
#pragma once

#include "symbols/dwarf/unit.h"

struct dwarf_split_finder {
    const char *binary_path;
    struct file_index *files;
    struct object_file *package_object; /* NULL if there is no package. */
    struct dwarf_file package;
    struct bytes package_index;
    struct text package_index_storage;
};

/* A split unit, with the sections that it lies in. A zeroed one is empty. */
struct dwarf_split {
    struct object_file *object;
    struct dwarf_file file;
    struct dwarf_unit *unit;
};

/* `finder` must be zeroed. If this fails, the finder still finds .dwo files. */
struct error *dwarf_split_finder_prepare(struct dwarf_split_finder *finder, const char *binary_path,
                                         const char *debug_path, struct file_index *files);
void dwarf_split_finder_release(struct dwarf_split_finder *finder);

struct error *dwarf_split_open(const struct dwarf_split_finder *finder, struct dwarf_unit *skeleton,
                               struct dwarf_split *out);
void dwarf_split_release(struct dwarf_split *split);
