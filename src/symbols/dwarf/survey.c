#include "symbols/dwarf/survey.h"

#include <dwarf.h>

#include "base/key_sort.h"
#include "symbols/dwarf/line_table.h"

enum {
    NEIGHBOUR_DISTANCE_LIMIT = 32, /* In rows. */
    NESTING_LIMIT = 4096,
};

struct line_pass {
    struct dwarf_survey *survey;
    VEC(struct dwarf_probe) neighbours;
};

struct entry_pass {
    struct dwarf_survey *survey;
    struct cursor in;
    struct dwarf_entry entry;
    struct dwarf_ranges ranges;
    bool has_damaged_ranges;
};

uint64_t dwarf_place_key(struct dwarf_place place)
{
    return place.unit ? (uintptr_t)place.unit->header->bytes.data + place.pos : 0;
}

static bool is_telling(struct dwarf_survey *survey, const struct dwarf_line_row *row)
{
    const struct debug_source *source =
        dwarf_line_table_source(survey->unit, row->file, &survey->describer->arena);
    return row->line && source && !source->holds_intrinsics;
}

static uint64_t add_neighbour(struct line_pass *pass, const struct dwarf_line_row *rows,
                              size_t count, size_t index, int step)
{
    for (int distance = 0; distance < NEIGHBOUR_DISTANCE_LIMIT; distance++) {
        index += (size_t)step; /* Wraps around below 0. */
        if (index >= count - 1)
            break;
        const struct dwarf_line_row *row = &rows[index];
        if (is_telling(pass->survey, row)) {
            VEC_PUSH(
                &pass->neighbours,
                (struct dwarf_probe){.vaddr = row->vaddr, .file = row->file, .line = row->line});
            return row->vaddr;
        }
    }
    return 0;
}

static void take_sequence(void *context, const struct dwarf_line_row *rows, size_t count)
{
    struct line_pass *pass = context;
    struct dwarf_survey *survey = pass->survey;
    size_t index = 0;
    for (size_t i = VEC_COUNT_BELOW(&survey->probes, rows[0].vaddr); i < survey->probes.count;
         i++) {
        struct dwarf_probe *probe = &survey->probes.items[i];
        if (probe->vaddr >= rows[count - 1].vaddr)
            break;
        if (probe->has_row) /* Folded code keeps the lines of every function. */
            continue;
        while (rows[index + 1].vaddr <= probe->vaddr)
            index++;
        probe->has_row = true;
        probe->file = rows[index].file;
        probe->line = rows[index].line;
        if (!is_telling(survey, &rows[index])) {
            probe->neighbour_vaddrs[0] = add_neighbour(pass, rows, count, index, -1);
            probe->neighbour_vaddrs[1] = add_neighbour(pass, rows, count, index, 1);
        }
    }
}

static struct error *survey_lines(struct dwarf_survey *survey)
{
    struct line_pass pass = {.survey = survey};
    bool is_sound = dwarf_line_table_run(survey->unit, take_sequence, &pass);
    VEC_EACH(neighbour, &pass.neighbours)
        VEC_PUSH(&survey->probes, *neighbour);
    vec_release(&pass.neighbours);
    VEC_SORT_BY_KEY(&survey->probes);
    return is_sound ? NULL : dwarf_file_damaged(survey->unit->skeleton->file, DWARF_LINE);
}

/* Gives the newest instance those probes in the entry's ranges that belong to `host`, which is 0
 * for those that belong to nothing yet. Whether there were any. */
static bool claim_probes(struct entry_pass *pass, uint32_t host)
{
    struct dwarf_survey *survey = pass->survey;
    bool has_claimed = false;
    VEC_EACH(range, &pass->ranges.list) {
        for (size_t i = VEC_COUNT_BELOW(&survey->probes, range->start_vaddr);
             i < survey->probes.count && survey->probes.items[i].vaddr < range->end_vaddr; i++) {
            struct dwarf_probe *probe = &survey->probes.items[i];
            if (survey->instances.items[probe->instance].host == host) {
                probe->instance = (uint32_t)survey->instances.count - 1;
                has_claimed = true;
            }
        }
    }
    return has_claimed;
}

static struct dwarf_instance *add_instance(struct entry_pass *pass,
                                           const struct dwarf_abbrev *abbrev, size_t pos)
{
    struct dwarf_survey *survey = pass->survey;
    dwarf_abbrevs_read_values(&survey->unit->abbrevs, abbrev, &pass->in, &pass->entry);
    pass->has_damaged_ranges |= !dwarf_unit_ranges(survey->unit, &pass->entry, &pass->ranges);
    struct dwarf_instance instance = {.origin = {survey->unit, pos}};
    /* A definition that refers to its declaration states its own line, and so is its own origin. */
    if (dwarf_abbrev_has(abbrev, AT_ORIGIN) && !dwarf_abbrev_has(abbrev, AT_DECL_LINE))
        instance.origin =
            dwarf_describer_follow(survey->describer, survey->unit, pass->entry.values[AT_ORIGIN]);
    return VEC_PUSH(&survey->instances, instance);
}

/* The instance that the entry's children belong to, or 0 if none of them matters. */
static uint32_t enter_function(struct entry_pass *pass, const struct dwarf_abbrev *abbrev,
                               size_t pos)
{
    struct dwarf_survey *survey = pass->survey;
    uint32_t id = (uint32_t)survey->instances.count;
    struct dwarf_instance *instance = add_instance(pass, abbrev, pos);
    instance->host = id;
    if (!pass->ranges.list.count)
        return 0;
    instance->start_vaddr = pass->ranges.list.items[0].start_vaddr;
    id_map_put(&survey->hosts_by_origin, dwarf_place_key(instance->origin), id);
    return claim_probes(pass, 0) ? id : 0;
}

static uint32_t enter_inlined(struct entry_pass *pass, const struct dwarf_abbrev *abbrev,
                              size_t pos, uint32_t parent)
{
    struct dwarf_survey *survey = pass->survey;
    struct dwarf_instance *instance = add_instance(pass, abbrev, pos);
    struct dwarf_value file = dwarf_entry_get(&pass->entry, AT_CALL_FILE);
    instance->parent = parent;
    instance->host = survey->instances.items[parent].host;
    instance->call_file = file.form ? file.number : UINT64_MAX;
    instance->call_line = (uint32_t)dwarf_entry_get(&pass->entry, AT_CALL_LINE).number;
    claim_probes(pass, instance->host);
    return (uint32_t)survey->instances.count - 1;
}

static uint32_t enter(struct entry_pass *pass, const struct dwarf_abbrev *abbrev, size_t pos,
                      uint32_t current)
{
    bool is_function = abbrev->tag == DW_TAG_subprogram;
    if (is_function && (dwarf_abbrev_has(abbrev, AT_LOW_PC) || dwarf_abbrev_has(abbrev, AT_RANGES)))
        return enter_function(pass, abbrev, pos);
    if (abbrev->tag == DW_TAG_inlined_subroutine && current)
        return enter_inlined(pass, abbrev, pos, current);
    dwarf_abbrevs_skip_values(&pass->survey->unit->abbrevs, abbrev, &pass->in);
    return is_function ? 0 : current;
}

static struct error *survey_entries(struct dwarf_survey *survey)
{
    const struct dwarf_unit *unit = survey->unit;
    struct entry_pass pass = {.survey = survey,
                              .in = dwarf_unit_cursor(unit, unit->header->root_pos)};
    uint32_t open[NESTING_LIMIT];
    size_t depth = 0;
    open[0] = 0;
    VEC_PUSH(&survey->instances, (struct dwarf_instance){0});
    while (cursor_left(&pass.in)) {
        size_t pos = pass.in.pos_bytes;
        const struct dwarf_abbrev *abbrev = dwarf_abbrevs_next(&unit->abbrevs, &pass.in);
        if (!abbrev) {
            depth -= depth > 0;
            continue;
        }
        uint32_t instance = enter(&pass, abbrev, pos, open[depth]);
        if (abbrev->has_children && depth + 1 == NESTING_LIMIT)
            cursor_fail(&pass.in);
        else if (abbrev->has_children)
            open[++depth] = instance;
    }
    vec_release(&pass.ranges.list);
    return pass.in.failed || pass.has_damaged_ranges ? dwarf_file_damaged(unit->file, DWARF_INFO)
                                                     : NULL;
}

struct error *dwarf_survey_run(struct dwarf_survey *survey)
{
    struct error *error = survey_lines(survey);
    error_keep_first(&error, survey_entries(survey));
    return error;
}

void dwarf_survey_release(struct dwarf_survey *survey)
{
    vec_release(&survey->probes);
    vec_release(&survey->instances);
    id_map_release(&survey->hosts_by_origin);
}
