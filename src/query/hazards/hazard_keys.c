/* hazard_keys.c: see hazard_keys.h. */
#include "query/hazards/hazard_keys.h"

static const struct column group_columns[] = {
    {"self_s", "Self", STYLE_SHARE, COLUMN_BAR, "CPU time at the instructions with hazards"},
    {"hazards", "Hazards", STYLE_NUMBER, 0, "How many there are"},
    {0},
};

static struct cell show_kind(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return cell_text(finding_kind_name((enum hazard_kind)raw));
}

static struct error *add_group(const struct profile *profile, const char *name,
                               struct report *report, struct hazard_keys *out)
{
    struct key_use *group = VEC_PUSH(&out->groups, (struct key_use){0});
    TRY(key_use_start(profile, &out->query, name, report, group));
    if (group->key == &kind_key)
        group->key = &out->kind;
    else if (!group->key->of_frame)
        return error_new(
            ERROR_USAGE,
            "hazards can be grouped by kind, function, module, file, line and address; "
            "for one %s, use --filter %s=VALUE",
            name, name);
    return NULL;
}

struct error *hazard_keys_start(const struct profile *profile, const struct query *query,
                                struct report *report, struct hazard_keys *out)
{
    out->query = *query;
    out->query.filters = (__typeof__(out->query.filters)){0};
    out->query.group_by = NULL;
    out->kind =
        (struct key){.column = kind_key.column, .release = kind_key.release, .show = show_kind};
    VEC_EACH(typed, &query->filters) {
        if (filter_key_of(*typed) != &kind_key) {
            VEC_PUSH(&out->query.filters, *typed);
            continue;
        }
        struct filter *filter = VEC_PUSH(&out->kind_filters, (struct filter){0});
        TRY(filter_start(profile, query, *typed, report, filter));
        filter->use.key = &out->kind;
    }
    for (const char *at = query->group_by; at && *at;) {
        size_t length = strcspn(at, ",");
        TRY(add_group(profile, arena_copy(&report->arena, at, length), report, out));
        at += length + (at[length] == ',');
    }
    return NULL;
}

void hazard_keys_release(struct hazard_keys *use)
{
    VEC_EACH(filter, &use->kind_filters)
        filter_release(filter);
    VEC_EACH(group, &use->groups)
        key_use_release(group);
    vec_release(&use->kind_filters);
    vec_release(&use->groups);
    vec_release(&use->query.filters);
}

void hazard_keys_filter(struct hazard_keys *use, struct hazards *hazards, struct report *report)
{
    VEC_EACH(filter, &use->kind_filters) {
        size_t count = 0;
        VEC_EACH(hazard, hazards) {
            if (filter_keeps(filter, hazard->sum.kind))
                hazards->items[count++] = *hazard;
            else
                vec_release(&hazard->instructions);
        }
        hazards->count = count;
        filter_warn_if_unmatched(filter, "hazard", report);
    }
}

/* Adds it if it is new. */
static size_t row_of(struct hazard_keys *use, const struct frame *frame, enum hazard_kind kind,
                     struct interner *rows, struct report *report)
{
    CLEANUP(vec_release) VEC(uint32_t) values = {0};
    VEC_EACH(group, &use->groups)
        VEC_PUSH(
            &values,
            key_use_value(group, group->key->of_frame ? group->key->of_frame(group, frame) : kind));
    size_t position = interner_add(rows, values.items, values.count * sizeof *values.items) - 1;
    if (position == report->rows.count) {
        struct cell *cells = report_add_row(report)->cells;
        for (size_t i = 0; i < values.count; i++)
            cells[i] = key_use_cell(&use->groups.items[i], values.items[i]);
        cells[values.count] = cell_duration(0);
        cells[values.count + 1] = cell_integer(0);
    }
    return position;
}

void hazard_keys_tabulate(struct hazard_keys *use, const struct evidence *evidence,
                          const struct hazards *hazards, struct report *report)
{
    CLEANUP(interner_release) struct interner rows = {0};
    CLEANUP(id_map_release) struct id_map timed = {0};
    VEC_EACH(group, &use->groups)
        VEC_PUSH(&report->columns, group->key->column);
    report_add_columns(report, group_columns);
    VEC_EACH(hazard, hazards) {
        struct frame frame = evidence_frame(evidence, hazard->sum.instruction->address);
        size_t position = row_of(use, &frame, hazard->sum.kind, &rows, report);
        struct cell *sums = report->rows.items[position].cells + use->groups.count;
        sums[1].integer++;
        /* An instruction with two hazards has its time once. */
        VEC_EACH(instruction, &hazard->instructions) {
            size_t count = timed.count;
            if (id_map_intern(&timed, id_map_pair((uint32_t)position, (*instruction)->address)) >
                count)
                sums[0].integer += (int64_t)(*instruction)->self_ns;
        }
    }
    report_sort(report, (struct report_order){use->groups.count, true});
}
