/* grouping.h: a list of keys. The values of those that describe a sample make its context, and the
 * values of those that describe a frame make its label. A row is a context and a label. */
#pragma once

#include "query/key.h"
#include "query/query.h"

enum {
    GROUPING_KEY_LIMIT = 16
};

/* Numbers lists of values, each as a shorter list and one more value. The empty list is 0. */
struct value_lists {
    struct id_map ids;
    VEC(uint64_t) pairs;
};

struct grouping {
    struct key_use uses[GROUPING_KEY_LIMIT];
    size_t count;
    size_t asked_count; /* The keys after these are only needed by them. */
    struct value_lists contexts, labels;

    /* Where grouping_add_columns() put things. */
    size_t columns[GROUPING_KEY_LIMIT], inlined_column;
};

/* Groups by --group-by, or else by the view's default keys. If none of those describes a frame,
 * `frame_keys` are added, unless NULL. Release `out` also after a failure. */
struct error *grouping_start(const struct profile *profile, const struct query *query,
                             const char *frame_keys, struct report *report, struct grouping *out);
/* Adds KEY[,KEY] that a view needs, to a grouping that has a key. */
struct error *grouping_add_needed(struct grouping *grouping, const char *list);
void grouping_release(struct grouping *grouping);
bool grouping_has_frame_key(const struct grouping *grouping);

/* 0 if the grouping has no key of that kind. */
uint32_t grouping_context(struct grouping *grouping, const struct sample_row *sample);
uint32_t grouping_annotation_context(struct grouping *grouping,
                                     const struct annotation *annotation);
uint32_t grouping_label(struct grouping *grouping, const struct frame *frame);
/* The label of `callee`, but with the KEY_POSITION values of `call`. */
uint32_t grouping_label_call(struct grouping *grouping, const struct frame *callee,
                             const struct frame *call);
/* Gives one value for each key, for key_use_cell(). */
void grouping_values(const struct grouping *grouping, uint32_t context, uint32_t label,
                     uint32_t values_out[GROUPING_KEY_LIMIT]);

/* How the frames behind a row were reached. A row may have both. */
enum frame_form {
    FRAME_CALLED = 1 << 0,
    FRAME_INLINED = 1 << 1,
    FRAME_JOINED = 1 << 2,          /* It shares its caller's node. */
    FRAME_OF_OTHER_EVENTS = 1 << 3, /* Samples fell in it that weigh nothing in this tree. */
};

static inline const char *frame_forms_inlined(unsigned forms)
{
    return !(forms & FRAME_INLINED) ? "no" : forms & FRAME_CALLED ? "partly" : "yes";
}

/* Adds a view's columns, with the keys in place of COLUMN_GROUP_KEYS. After them come the keys that
 * were only needed, and `inlined` if functions are shown. */
void grouping_add_columns(struct grouping *grouping, const struct column *columns,
                          struct report *report);
/* Adds a row, and fills those cells. `forms` is a set of enum frame_form. */
struct report_row *grouping_add_row(const struct grouping *grouping,
                                    const uint32_t values[GROUPING_KEY_LIMIT], unsigned forms,
                                    struct report *report);
/* The same for cells that are not yet a row. The second gives the row's flags. */
void grouping_fill(const struct grouping *grouping, uint32_t context, uint32_t label,
                   struct cell *cells);
unsigned grouping_fill_forms(const struct grouping *grouping, unsigned forms, struct cell *cells);
