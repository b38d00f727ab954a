#include "query/annotations/annotation_scan.h"

#include <inttypes.h>

#include "query/annotations/annotation_facts.h"
#include "query/grouping.h"
#include "query/trust.h"
#include "query/view.h"

struct annotation_source {
    const char *noun;
    unsigned facets;
    /* Fills scan->at from scan->row, with the time as stored. False to skip the row. */
    bool (*describe)(struct annotation_scan *scan);
};

static bool describe_task(struct annotation_scan *scan)
{
    const struct task_row *row = scan->row;
    const struct task_type_row *type = &scan->types.rows[row->type];
    task_types_meet_parent(&scan->types, scan->parents);
    scan->at = (struct annotation){
        .where = {.time_ns = row->start_ns, .thread = row->thread, .fiber = row->fiber},
        .id = annotation_scan_id(scan, row->id),
        .domain = type->domain,
        .group = row->group,
        .track = row->track,
        .lineage = task_types_extend(&scan->types, scan->parents, row->type),
    };
    return type->kind != TASK_KIND_GROUP;
}

static bool describe_frame(struct annotation_scan *scan)
{
    const struct frame_row *row = scan->row;
    scan->at = (struct annotation){
        .where = {.time_ns = row->start_ns, .thread = scan->threads_by_process[row->process]},
        .id = annotation_scan_id(scan, row->id),
        .domain = row->domain,
        .frame = row,
    };
    return true;
}

static bool describe_marker(struct annotation_scan *scan)
{
    const struct marker_row *row = scan->row;
    scan->at = (struct annotation){
        .where = {.time_ns = row->time_ns, .thread = row->thread},
        .id = annotation_scan_id(scan, row->id),
        .name = row->name,
        .domain = row->domain,
        .track = row->track,
        .lineage = annotation_scan_find(scan, row->task)->lineage,
    };
    return true;
}

static bool describe_counter_value(struct annotation_scan *scan)
{
    const struct counter_value_row *row = scan->row;
    const struct counter_row *counters = profile_rows(scan->blocks.profile, TABLE_COUNTERS);
    const struct counter_row *counter = &counters[row->counter];
    uint32_t thread = row->thread ? row->thread : scan->threads_by_process[counter->process];
    scan->at = (struct annotation){
        .where = {.time_ns = row->time_ns, .thread = thread},
        .name = counter->name,
        .domain = counter->domain,
    };
    return true;
}

static bool describe_metadata(struct annotation_scan *scan)
{
    const struct metadata_row *row = scan->row;
    uint64_t owner = row->scope == SCOPE_TASK ? row->owner : 0;
    scan->at = (struct annotation){
        .where = {.time_ns = row->time_ns, .thread = row->thread},
        .id = annotation_scan_id(scan, owner),
        .domain = row->domain,
        .lineage = annotation_scan_find(scan, owner)->lineage,
    };
    return true;
}

/* A relation has the thread, task and domain of its head. */
static bool describe_relation(struct annotation_scan *scan)
{
    if (scan->blocks.table == TABLE_TASKS) {
        if (!task_parent_relation(scan->row, &scan->parent_relation))
            return false;
        scan->parents = annotation_scan_find(scan, scan->parent_relation.tail)->lineage;
        describe_task(scan);
        scan->row = &scan->parent_relation;
        return true;
    }
    const struct relation_row *row = scan->row;
    const struct instance *head = annotation_scan_find(scan, row->head);
    scan->at = (struct annotation){
        .where = {.time_ns = row->time_ns, .thread = head->thread},
        .id = annotation_scan_id(scan, row->head),
        .domain = task_types_row(&scan->types, head->lineage)->domain,
        .lineage = head->lineage,
    };
    return true;
}

enum {
    ON_A_THREAD = FACET_PROCESS | FACET_THREAD | FACET_DOMAIN | FACET_FRAME | FACET_REGION,
    OF_A_TASK = ON_A_THREAD | FACET_TASK | FACET_METADATA,
};

static const struct annotation_source sources[TABLE_COUNT] = {
    [TABLE_TASKS] = {"task", OF_A_TASK | FACET_INSTANCE | FACET_TRACK, describe_task},
    [TABLE_FRAMES] = {"frame",
                      FACET_PROCESS | FACET_DOMAIN | FACET_FRAME | FACET_REGION | FACET_METADATA,
                      describe_frame},
    [TABLE_MARKERS] = {"marker", OF_A_TASK | FACET_TRACK | FACET_MARKER, describe_marker},
    [TABLE_COUNTER_VALUES] = {"counter value", ON_A_THREAD | FACET_COUNTER, describe_counter_value},
    [TABLE_METADATA] = {"metadata value", OF_A_TASK, describe_metadata},
    [TABLE_RELATIONS] = {"relation", OF_A_TASK, describe_relation},
};

static struct error *check_key(const struct annotation_scan *scan, const struct key_use *use)
{
    if (use->key->facet & scan->source->facets)
        return NULL;
    CLEANUP(text_release) struct text usable = {0};
    for (const struct key *const *key = keys; *key; key++) {
        if ((*key)->facet & scan->source->facets)
            text_printf(&usable, "%s%s%s", usable.length ? ", " : "", (*key)->column.id,
                        (*key)->flags & KEY_PREFIX ? "NAME" : "");
    }
    return error_new(ERROR_USAGE, "a %s has no %s; the %s view takes the keys %s",
                     scan->source->noun, use->name, scan->query->view->name, text_string(&usable));
}

struct error *annotation_scan_start_grouping(const struct annotation_scan *scan,
                                             struct grouping *out)
{
    TRY(grouping_start(scan->blocks.profile, scan->query, NULL, scan->report, out));
    for (size_t i = 0; i < out->count; i++)
        TRY(check_key(scan, &out->uses[i]));
    return NULL;
}

static struct error *start_filters(struct annotation_scan *scan)
{
    const struct query *query = scan->query;
    bool is_lenient = scan->options & SCAN_LENIENTLY;
    if (!is_lenient && (query->under.count > 0 || query->function))
        return error_new(ERROR_USAGE,
                         "a %s has no stack, so --under and --function do not apply; try 'hotspur "
                         "report hotspots --group-by task --under FUNCTION'",
                         scan->source->noun);
    VEC_EACH(typed, &query->filters) {
        const struct key *key = filter_key_of(*typed);
        if (is_lenient && key && !(key->facet & scan->source->facets))
            continue;
        struct filter *filter = VEC_PUSH(&scan->filters, (struct filter){0});
        TRY(filter_start(scan->blocks.profile, query, *typed, scan->report, filter));
        TRY(check_key(scan, &filter->use));
        if (filter->use.key == &task_key)
            scan->options |= SCAN_WITH_INDEX;
    }
    return NULL;
}

static uint32_t *find_threads_by_process(const struct profile *profile, struct arena *arena)
{
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    uint32_t *found =
        ARENA_ARRAY(arena, uint32_t, (size_t)profile_count(profile, TABLE_PROCESSES) + 1);
    for (uint32_t id = profile_count(profile, TABLE_THREADS); id > 0; id--)
        found[threads[id].process] = id;
    return found;
}

static void start_blocks(struct annotation_scan *scan, const struct profile *profile,
                         enum table table)
{
    profile_scan_release(&scan->blocks);
    scan->blocks = (struct profile_scan){
        .profile = profile,
        .table = table,
        .from_ns = scan->query->from_ns,
        .to_ns = query_end_ns(scan->query),
    };
}

struct error *annotation_scan_start(const struct profile *profile, const struct query *query,
                                    enum table table, unsigned options, struct report *report,
                                    struct annotation_scan *out)
{
    *out = (struct annotation_scan){
        .source = &sources[table],
        .query = query,
        .report = report,
        .threads_by_process = find_threads_by_process(profile, &report->arena),
        .options = options,
    };
    start_blocks(out, profile, table);
    task_types_start(profile, &report->arena, &out->types);
    TRY(start_filters(out));
    if (out->options & SCAN_WITH_INDEX)
        instance_index_build(profile, query, table, &out->types, &out->index);
    return NULL;
}

static bool next_block(struct annotation_scan *scan)
{
    scan->next_row = 0;
    if (profile_scan_next(&scan->blocks))
        return true;
    trust_warn_of_damage(&scan->blocks, scan->report);
    if (scan->blocks.table != TABLE_RELATIONS)
        return false;
    start_blocks(scan, scan->blocks.profile, TABLE_TASKS);
    return next_block(scan);
}

static bool describe(struct annotation_scan *scan, const void *row)
{
    scan->row = row;
    if (!scan->source->describe(scan))
        return false;
    scan->at.types = &scan->types;
    scan->at.where.time_ns = profile_part_time(scan->blocks.part, scan->at.where.time_ns);
    return true;
}

bool annotation_scan_passes_filters(struct annotation_scan *scan)
{
    VEC_EACH(filter, &scan->filters) {
        if (!filter_keeps(filter, key_use_annotation(&filter->use, &scan->at)))
            return false;
    }
    return true;
}

bool annotation_scan_move_to_task(struct annotation_scan *scan, const struct profile_part *part,
                                  const struct task_row *task, uint32_t parents)
{
    scan->blocks.part = part;
    scan->parents = parents;
    return describe(scan, task);
}

static void find_parents(struct annotation_scan *scan, const struct profile_scan *block,
                         const void *row)
{
    if (scan->source != &sources[TABLE_TASKS] || !(scan->options & SCAN_WITH_INDEX))
        return;
    if (scan->traced_block != block->block) {
        scan->traced_block = block->block;
        block_lineages_start(&scan->lineages, block);
        block_lineages_trace(&scan->lineages, &scan->index, &scan->types);
    }
    const struct task_row *task = row, *tasks = block->rows;
    scan->parents = scan->lineages.of_parents.items[task - tasks];
}

bool annotation_scan_offer(struct annotation_scan *scan, const struct profile_scan *block,
                           const void *row)
{
    scan->blocks.part = block->part;
    scan->blocks.table = block->table; /* A relation may be a row of tasks. */
    find_parents(scan, block, row);
    return describe(scan, row) && annotation_scan_passes_filters(scan);
}

void annotation_scan_finish(const struct annotation_scan *scan)
{
    if (scan->options & SCAN_QUIETLY)
        return;
    const struct query *query = scan->query;
    VEC_EACH(filter, &scan->filters)
        filter_warn_if_unmatched(filter, scan->source->noun, scan->report);
    annotation_facts_warn_of_loss(scan->blocks.profile, scan->report);
    if (scan->kept_count == 0 && scan->filters.count == 0 && !query->from_ns && !query->has_to)
        annotation_facts_warn_of_absence(scan->blocks.profile, scan->source->noun, scan->report);
}

bool annotation_scan_next(struct annotation_scan *scan)
{
    while (scan->next_row < scan->blocks.row_count || next_block(scan)) {
        if (scan->blocks.row_count == 0)
            continue;
        size_t row_bytes = schema_tables[scan->blocks.table].row_bytes;
        const void *row = (const char *)scan->blocks.rows + scan->next_row++ * row_bytes;
        find_parents(scan, &scan->blocks, row);
        if (describe(scan, row) && annotation_scan_is_in_range(scan, scan->at.where.time_ns) &&
            annotation_scan_passes_filters(scan)) {
            scan->kept_count++;
            return true;
        }
    }
    annotation_scan_finish(scan);
    return false;
}

void annotation_scan_release(struct annotation_scan *scan)
{
    VEC_EACH(filter, &scan->filters)
        filter_release(filter);
    vec_release(&scan->filters);
    instance_index_release(&scan->index);
    block_lineages_release(&scan->lineages);
    task_types_release(&scan->types);
    profile_scan_release(&scan->blocks);
}

void annotation_scan_set_title(const struct annotation_scan *scan)
{
    CLEANUP(text_release) struct text title = {0};
    text_printf(&title, "%s: %" PRIu64 " %s%s", profile_name(scan->blocks.profile),
                scan->kept_count, scan->source->noun, scan->kept_count == 1 ? "" : "s");
    query_describe(scan->query, &title);
    scan->report->title = arena_copy_string(&scan->report->arena, text_string(&title));
}
