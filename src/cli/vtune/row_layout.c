#include "cli/vtune/row_layout.h"

#include <inttypes.h>
#include <string.h>

#include "cli/vtune/sheet.h"
#include "profile/frame.h"
#include "query/key.h"

static const char *const fact_titles[] = {"Function (Full)", "Source File", "Start Address"};

static bool has_title(const struct row_layout *layout, const char *title)
{
    VEC_EACH(key, &layout->keys) {
        if (strcmp(key->title, title) == 0)
            return true;
    }
    VEC_EACH(detail, &layout->details) {
        if (strcmp(detail->title, title) == 0)
            return true;
    }
    return false;
}

bool row_layout_has_key(const struct row_layout *layout, const char *key)
{
    VEC_EACH(grouping, &layout->keys) {
        if (strcmp(grouping->key, key) == 0)
            return true;
    }
    return false;
}

static struct error *add(struct row_layout *layout, const char *name, bool is_detail)
{
    struct vtune_grouping grouping;
    TRY(vtune_grouping_find(name, layout->arena, &grouping));
    if (grouping.before)
        TRY(add(layout, grouping.before, is_detail));
    if (has_title(layout, grouping.title))
        return NULL;
    if (is_detail)
        VEC_PUSH(&layout->details, grouping);
    else
        VEC_PUSH(&layout->keys, grouping);
    layout->group_by = layout->group_by
                           ? arena_printf(layout->arena, "%s,%s", layout->group_by, grouping.key)
                           : grouping.key;
    return NULL;
}

static void name_function(struct text *out, const char *function, const char *module)
{
    text_set_length(out, 0);
    text_printf(out, "%s\n%s", module, function);
}

/* Clones and inlined copies of a function have rows of their own, of which some know less. */
static void merge_facts(struct function_facts *known, struct function_facts more)
{
    if (known->parameters && !*known->parameters)
        known->parameters = more.parameters;
    else if (known->parameters && *more.parameters &&
             strcmp(known->parameters, more.parameters) != 0)
        known->parameters = NULL;
    known->file = *known->file ? known->file : more.file;
    known->start = known->start ? known->start : more.start;
}

static void gather_facts(struct row_layout *layout, const struct profile *profile)
{
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    CLEANUP(text_release) struct text name = {0};
    layout->profile = profile;
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_FUNCTIONS); id++) {
        const struct function_row *function = &functions[id];
        name_function(&name, function->name,
                      frame_module_name(profile, &(struct frame){.module = function->module}));
        uint32_t number = interner_add_string(&layout->function_names, name.data);
        struct function_facts facts = {function->parameters, files[function->file].path,
                                       function->start};
        if (number > layout->facts.count)
            VEC_PUSH(&layout->facts, facts);
        else
            merge_facts(&layout->facts.items[number - 1], facts);
    }
}

struct error *row_layout_make(const char *list, const struct profile *profile, struct arena *arena,
                              struct row_layout *out)
{
    CLEANUP(vtune_words_release) struct vtune_words names = {0};
    vtune_words_split(&names, list, arena);
    *out = (struct row_layout){.arena = arena};
    VEC_EACH(name, &names.list)
        TRY_CONTEXT(add(out, *name, false), "-group-by");
    if (out->keys.count == 0)
        return error_new(ERROR_USAGE, "-group-by needs a grouping; -group-by=? lists them");
    VEC_EACH(key, &out->keys) {
        if (key->detail)
            TRY(add(out, key->detail, true));
        if (profile && !out->profile && strcmp(key->name, "function") == 0)
            gather_facts(out, profile);
    }
    return NULL;
}

void row_layout_release(struct row_layout *layout)
{
    vec_release(&layout->keys);
    vec_release(&layout->details);
    vec_release(&layout->facts);
    interner_release(&layout->function_names);
}

void row_layout_add_keys(const struct row_layout *layout, struct report *sheet)
{
    VEC_EACH(key, &layout->keys)
        sheet_add_key(sheet, key->title);
}

void row_layout_add_details(const struct row_layout *layout, struct report *sheet)
{
    VEC_EACH(detail, &layout->details)
        sheet_add_text(sheet, detail->title);
    for (size_t i = 0; layout->profile && i < COUNT_OF(fact_titles); i++) {
        if (!has_title(layout, fact_titles[i]))
            sheet_add_text(sheet, fact_titles[i]);
    }
}

static struct cell cell_of(const struct report *from, const struct report_row *row, const char *key)
{
    size_t place = row ? report_find_column(from, key) : SIZE_MAX;
    return place == SIZE_MAX ? (struct cell){0} : row->cells[place];
}

/* Fills backwards from `end`, and gives the first cell that it filled. */
static struct cell *fill_facts(const struct row_layout *layout, const char *function,
                               const char *module, struct cell *end)
{
    CLEANUP(text_release) struct text name = {0};
    name_function(&name, function, module);
    uint32_t number = interner_find(&layout->function_names, name.data, name.length);
    struct function_facts facts =
        number ? layout->facts.items[number - 1] : (struct function_facts){"", "", 0};
    bool is_one = facts.parameters && facts.start;
    const char *texts[COUNT_OF(fact_titles)] = {
        arena_printf(layout->arena, "%s%s", function,
                     facts.parameters ? facts.parameters : "(...)"),
        *facts.file ? text_base_name(facts.file) : "[Unknown]",
        is_one ? arena_printf(layout->arena, "0x%" PRIx64, facts.start) : "0",
    };
    for (size_t i = COUNT_OF(fact_titles); i-- > 0;) {
        if (!has_title(layout, fact_titles[i]))
            *--end = cell_text(texts[i]);
    }
    return end;
}

void row_layout_fill(const struct row_layout *layout, const struct report *from,
                     const struct report_row *row, const struct report *sheet, struct cell *cells)
{
    struct cell *end = cells + sheet->columns.count;
    VEC_EACH(key, &layout->keys)
        *cells++ = vtune_grouping_show(key, cell_of(from, row, key->key), layout->arena);
    if (layout->profile)
        end = fill_facts(layout, row ? cell_of(from, row, "function").text : "[Unknown]",
                         key_spell_cell(cell_of(from, row, "module"), layout->arena), end);
    cells = end - layout->details.count;
    VEC_EACH(detail, &layout->details)
        *cells++ = vtune_grouping_show(detail, cell_of(from, row, detail->key), layout->arena);
}

void row_layout_identify(const struct row_layout *layout, const struct report *from,
                         const struct report_row *row, struct text *out)
{
    VEC_EACH(key, &layout->keys)
        text_printf(out, "%s\n", key_spell_cell(cell_of(from, row, key->key), layout->arena));
    VEC_EACH(detail, &layout->details)
        text_printf(out, "%s\n", key_spell_cell(cell_of(from, row, detail->key), layout->arena));
}
