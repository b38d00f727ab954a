#include "query/dataset/dataset.h"

#include "base/units.h"
#include "query/annotations/annotation_facts.h"
#include "query/dataset/row_index.h"
#include "query/trust.h"
#include "query/waits/wait_rows.h"

static const enum table annotation_tables[] = {
    TABLE_TASKS, TABLE_FRAMES, TABLE_MARKERS, TABLE_COUNTER_VALUES, TABLE_METADATA, TABLE_RELATIONS,
};

static struct error *start_filters(struct dataset *data)
{
    for (size_t i = 0; data->query->filters.count && i < COUNT_OF(annotation_tables); i++) {
        enum table table = annotation_tables[i];
        unsigned options = SCAN_LENIENTLY | (table == TABLE_RELATIONS ? SCAN_WITH_INDEX : 0);
        data->filters[table] = ARENA_ARRAY(&data->report->arena, struct annotation_scan, 1);
        TRY(annotation_scan_start(data->profile, data->query, table, options, data->report,
                                  data->filters[table]));
    }
    return NULL;
}

static void number_samples(struct dataset *data)
{
    size_t part_count = 0, block_count = profile_block_count(data->profile, TABLE_SAMPLES);
    const struct profile_part *parts = profile_parts(data->profile, &part_count);
    uint64_t *number = ARENA_ARRAY(&data->report->arena, uint64_t, block_count + 1);
    data->sample_numbers = number;
    *number = 1;
    for (size_t part = 0; part < part_count; part++) {
        const struct store_block *blocks =
            store_reader_blocks(parts[part].reader, TABLE_SAMPLES, &block_count);
        for (size_t i = 0; i < block_count; i++, number++)
            number[1] = number[0] + blocks[i].row_count;
    }
}

static void add_property(struct dataset *data, size_t part, const char *name, struct cell value)
{
    VEC_PUSH(&data->properties, (struct dataset_property){(uint32_t)part, name, value});
}

static void list_properties(struct dataset *data)
{
    size_t count = 0;
    const struct profile_part *parts = profile_parts(data->profile, &count);
    for (size_t i = 0; i < count; i++) {
        const struct store_reader *reader = parts[i].reader;
        add_property(data, i, "path", cell_text(parts[i].path));
        for (enum property at = 0; at < PROPERTY_COUNT; at++) {
            const char *text = store_reader_property(reader, at);
            if (*text)
                add_property(data, i, schema_property_names[at], cell_text(text));
        }
        for (enum statistic at = 0; at < STATISTIC_COUNT; at++)
            add_property(data, i, schema_statistic_names[at],
                         cell_integer((int64_t)store_reader_statistic(reader, at)));
    }
}

struct error *dataset_start(const struct profile *profile, const struct query *query,
                            enum tree_detail detail, struct report *report, struct dataset *out)
{
    *out = (struct dataset){profile, query, report, .cache_limit_bytes = 32 * MIB};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        out->scans[table] =
            (struct profile_scan){profile, table, query->from_ns, .to_ns = query_end_ns(query)};
    stack_tree_start(profile, !query->folds_inlines, detail, &out->stacks);
    task_types_start(profile, &report->arena, &out->types);
    time_classes_start(profile, &query->rules, &out->classes);
    number_samples(out);
    list_properties(out);
    TRY(sample_picker_start(profile, query, report, &out->samples));
    if (query->event)
        TRY(sample_picker_choose_event(&out->samples, query->event));
    return start_filters(out);
}

void dataset_release(struct dataset *data)
{
    stack_tree_release(&data->stacks);
    task_types_release(&data->types);
    sample_picker_release(&data->samples);
    time_classes_release(&data->classes);
    vec_release(&data->properties);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (data->filters[table])
            annotation_scan_release(data->filters[table]);
        profile_scan_release(&data->scans[table]);
    }
    id_map_release(&data->damaged_blocks);
    VEC_EACH(index, &data->indexes)
        row_index_destroy(*index);
    vec_release(&data->indexes);
    arena_release(&data->cell_texts);
}

/* A damaged block is tried once, so that its rows are counted once. */
const struct profile_scan *dataset_read_block(struct dataset *data, enum table table, size_t number)
{
    struct profile_scan *scan = &data->scans[table];
    uint64_t key = id_map_pair(table, (uint32_t)number), damaged_count = scan->damaged_row_count;
    if (!id_map_get(&data->damaged_blocks, key) && profile_scan_block(scan, number))
        return scan;
    if (scan->damaged_row_count > damaged_count)
        id_map_intern(&data->damaged_blocks, key);
    return NULL;
}

bool dataset_has_read(const struct dataset *data, enum table table)
{
    return data->scans[table].block != NULL;
}

bool dataset_keeps(struct dataset *data, enum table table, const struct profile_scan *scan,
                   const void *row, uint64_t time_ns)
{
    if (time_ns < scan->from_ns || time_ns >= scan->to_ns)
        return false;
    return !data->filters[table] || annotation_scan_offer(data->filters[table], scan, row);
}

uint64_t dataset_task_of(const struct dataset *data, uint32_t task_stack)
{
    if (!task_stack)
        return 0;
    const struct task_stack_row *rows = profile_rows(data->profile, TABLE_TASK_STACKS);
    return annotation_id(data->profile,
                         profile_part_of(data->profile, TABLE_TASK_STACKS, task_stack),
                         rows[task_stack].task);
}

void dataset_warn(const struct dataset *data)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        trust_warn_of_damage(&data->scans[table], data->report);
    for (size_t i = 0; i < COUNT_OF(annotation_tables); i++) {
        if (dataset_has_read(data, annotation_tables[i]))
            annotation_facts_warn_of_loss(data->profile, data->report);
    }
    if (dataset_has_read(data, TABLE_WAITS))
        wait_rows_warn(data->profile, data->report);
    trust_warn_if_incomplete(data->profile, data->report);
}
