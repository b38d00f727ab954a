/* abbrev.h: a unit's abbreviations, which lay out its entries, and the reading of entries by them.
 */
#pragma once

#include "symbols/dwarf/form.h"

/* The attributes that are read. All others are skipped. */
enum dwarf_field {
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_RANGES,
    AT_ORIGIN, /* An abstract origin or a specification. */
    AT_DECL_FILE,
    AT_DECL_LINE,
    AT_CALL_FILE,
    AT_CALL_LINE,
    AT_ARTIFICIAL,
    AT_PRODUCER,
    AT_LANGUAGE,
    AT_COMP_DIR,
    AT_STMT_LIST,
    AT_STR_OFFSETS_BASE,
    AT_ADDR_BASE,
    AT_RNGLISTS_BASE,
    AT_RANGES_BASE,
    AT_DWO_NAME,
    AT_DWO_ID,
    AT_COUNT,
};

struct dwarf_attribute {
    int64_t implicit_value; /* Where it takes no bytes. */
    uint16_t form;
    uint8_t size_bytes; /* Or DWARF_VARIABLE_BYTES. */
    uint8_t field;      /* Or AT_COUNT. */
};

struct dwarf_abbrev {
    uint64_t code;
    uint32_t first_attribute, attribute_count;
    uint32_t fields;     /* A bit for each that it has. */
    uint32_t size_bytes; /* Of all attributes, if it `has_fixed_size`. */
    uint16_t tag;
    bool has_children, has_fixed_size;
};

/* A zeroed table is empty. */
struct dwarf_abbrevs {
    struct dwarf_format format;
    VEC(struct dwarf_abbrev) abbrevs;
    VEC(struct dwarf_attribute) attributes;
    /* What the layouts alone tell about the build. */
    bool has_frame_bases, has_placed_parameters, has_optimiser_marks;
};

struct dwarf_entry {
    const struct dwarf_abbrev *abbrev;
    struct dwarf_value values[AT_COUNT]; /* Only those that the abbreviation has are set. */
};

/* Fills an empty table: with the abbreviation `only_code`, or with all if that is 0. */
bool dwarf_abbrevs_read(struct dwarf_abbrevs *table, struct cursor *in, struct dwarf_format format,
                        uint64_t only_code);
void dwarf_abbrevs_release(struct dwarf_abbrevs *table);

/* Reads the code that starts an entry. NULL ends a list of children; so does an unknown code, which
 * also fails the cursor. One of the next two must follow any other. */
const struct dwarf_abbrev *dwarf_abbrevs_next(const struct dwarf_abbrevs *table, struct cursor *in);
void dwarf_abbrevs_skip_values(const struct dwarf_abbrevs *table, const struct dwarf_abbrev *abbrev,
                               struct cursor *in);
void dwarf_abbrevs_read_values(const struct dwarf_abbrevs *table, const struct dwarf_abbrev *abbrev,
                               struct cursor *in, struct dwarf_entry *out);

static inline bool dwarf_abbrev_has(const struct dwarf_abbrev *abbrev, enum dwarf_field field)
{
    return abbrev->fields >> field & 1;
}

/* Form 0 and number 0 where the entry lacks the field. */
static inline struct dwarf_value dwarf_entry_get(const struct dwarf_entry *entry,
                                                 enum dwarf_field field)
{
    return dwarf_abbrev_has(entry->abbrev, field) ? entry->values[field] : (struct dwarf_value){0};
}
