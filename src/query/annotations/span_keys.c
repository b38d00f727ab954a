/* span_keys.c: the keys for what covers a whole process for a time: frames and regions. */
#include "query/annotations/annotation_scan.h"
#include "query/annotations/frame_set.h"
#include "query/view.h"

static struct error *prepare_frames(struct key_use *use)
{
    use->state = ARENA_ARRAY(use->arena, struct frame_set, 1);
    if (use->query->view == &frames_view)
        return NULL;
    return frame_set_load(use->profile, use->query, use->report, use->state);
}

static void release_frames(struct key_use *use)
{
    frame_set_release(use->state);
}

static const struct span *frame_around(const struct key_use *use, const struct sample_row *sample)
{
    return spans_at(&((const struct frame_set *)use->state)->spans, use->profile, sample);
}

static uint64_t number_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct span *frame = frame_around(use, sample);
    return frame ? frame->label : 0;
}

static uint64_t number_of_annotation(const struct key_use *use, const struct annotation *at)
{
    return at->frame ? at->frame->number : number_of_sample(use, &at->where);
}

static struct cell show_number(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return annotation_id_cell(raw);
}

const struct key frame_key = {
    .column = {"frame", "Frame", STYLE_NUMBER, COLUMN_RISING | COLUMN_TELLS_NONE,
               "The number of the frame, from 1. Where several domains have frames, filter by "
               "domain too"},
    .facet = FACET_FRAME,
    .prepare = prepare_frames,
    .release = release_frames,
    .of_sample = number_of_sample,
    .sample_columns = SPANS_SAMPLE_COLUMNS,
    .of_annotation = number_of_annotation,
    .show = show_number,
};

/* One more than the duration, so that 0 can mean no frame. */
static uint64_t duration_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct span *frame = frame_around(use, sample);
    return frame ? frame->duration_ns + 1 : 0;
}

static uint64_t duration_of_annotation(const struct key_use *use, const struct annotation *at)
{
    return at->frame ? at->frame->duration_ns + 1 : duration_of_sample(use, &at->where);
}

static struct cell show_duration(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return raw ? cell_duration(raw - 1) : (struct cell){0};
}

const struct key frame_s_key = {
    .column = {"frame_s", "Frame time", STYLE_NUMBER, COLUMN_TELLS_NONE,
               "The duration of the frame, as in 'frame_s>0.0167'"},
    .facet = FACET_FRAME,
    .prepare = prepare_frames,
    .release = release_frames,
    .of_sample = duration_of_sample,
    .sample_columns = SPANS_SAMPLE_COLUMNS,
    .of_annotation = duration_of_annotation,
    .show = show_duration,
};

static struct error *prepare_hitches(struct key_use *use)
{
    use->state = ARENA_ARRAY(use->arena, struct frame_set, 1);
    TRY(frame_set_load(use->profile, use->query, use->report, use->state));
    return frame_set_rank(use->profile, use->query, use->report, use->state);
}

static uint64_t pace_of(const struct key_use *use, uint64_t frame_id)
{
    return dense_map_get(&((struct frame_set *)use->state)->paces, frame_id);
}

static uint64_t pace_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct span *frame = frame_around(use, sample);
    return frame ? pace_of(use, frame->id) : PACE_UNRANKED;
}

static uint64_t pace_of_annotation(const struct key_use *use, const struct annotation *at)
{
    return at->frame ? pace_of(use, at->id) : pace_of_sample(use, &at->where);
}

static struct cell show_pace(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return raw == PACE_UNRANKED ? (struct cell){0} : cell_text(raw == PACE_SLOW ? "yes" : "no");
}

const struct key hitch_key = {
    .column = {"hitch", "Hitch", STYLE_TEXT, COLUMN_TELLS_NONE,
               "yes in the slowest 1% of the frames, and no in the others"},
    .facet = FACET_FRAME,
    .prepare = prepare_hitches,
    .release = release_frames,
    .of_sample = pace_of_sample,
    .of_annotation = pace_of_annotation,
    .show = show_pace,
};

/* A raw value is a lineage of regions alone. Samples carry theirs, so the spans are read only once
 * an annotation needs them. */
struct regions {
    struct task_types types;
    const struct task_paths *paths;
    uint32_t *by_path;
    struct spans spans; /* Each is labelled with its lineage. */
    bool has_spans, has_any;
};

static struct error *prepare_regions(struct key_use *use)
{
    struct regions *regions = use->state = ARENA_ARRAY(use->arena, struct regions, 1);
    task_types_start(use->profile, use->arena, &regions->types);
    regions->paths = task_paths_for(use->profile, use->query, use->report);
    regions->by_path = task_types_trace_paths(&regions->types, regions->paths, true, use->arena);
    for (uint32_t type = profile_count(use->profile, TABLE_TASK_TYPES); type > 0; type--)
        regions->has_any |= regions->types.rows[type].kind == TASK_KIND_REGION;
    return NULL;
}

static void release_regions(struct key_use *use)
{
    struct regions *regions = use->state;
    task_types_release(&regions->types);
    spans_release(&regions->spans);
}

static void load_regions(const struct key_use *use, struct regions *regions)
{
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {use->profile, TABLE_TASKS, use->query->from_ns,
                                .to_ns = query_end_ns(use->query)};
    const struct thread_row *threads = profile_rows(use->profile, TABLE_THREADS);
    while (regions->has_any && profile_scan_next(&scan)) {
        const struct task_row *rows = scan.rows;
        for (const struct task_row *row = rows; row < rows + scan.row_count; row++) {
            if (regions->types.rows[row->type].kind == TASK_KIND_REGION)
                VEC_PUSH(&regions->spans.list,
                         (struct span){.start_ns = profile_part_time(scan.part, row->start_ns),
                                       .duration_ns = row->duration_ns,
                                       .id = row->id,
                                       .label = row->type,
                                       .process = threads[row->thread].process});
        }
    }
    spans_order(&regions->spans, use->profile);
    VEC_EACH(span, &regions->spans.list) {
        const struct span *outer = spans_outer(&regions->spans, span);
        while (outer && outer->start_ns + outer->duration_ns < span->start_ns + span->duration_ns)
            outer = spans_outer(&regions->spans, outer);
        span->label = task_types_extend(&regions->types, outer ? outer->label : 0, span->label);
    }
    regions->has_spans = true;
}

static uint64_t region_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct regions *regions = use->state;
    return regions->by_path[task_paths_of(regions->paths, sample)];
}

static uint64_t region_of_annotation(const struct key_use *use, const struct annotation *at)
{
    struct regions *regions = use->state;
    if (!regions->has_spans)
        load_regions(use, regions);
    const struct span *span = spans_at(&regions->spans, use->profile, &at->where);
    return span ? span->label : 0;
}

static struct cell show_region(const struct key_use *use, uint64_t raw)
{
    const struct regions *regions = use->state;
    return raw ? cell_text(task_types_name(&regions->types, raw)) : (struct cell){0};
}

static void spell_region(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    const struct task_types *types = &((const struct regions *)use->state)->types;
    while ((raw = types->lineages.items[raw].parent))
        VEC_PUSH(&out->texts, task_types_name(types, raw));
}

const struct key region_key = {
    .column = {"region", "Region", STYLE_TEXT, COLUMN_TELLS_NONE,
               "The innermost region. A filter includes the regions nested in it"},
    .facet = FACET_REGION,
    .prepare = prepare_regions,
    .release = release_regions,
    .of_sample = region_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = region_of_annotation,
    .show = show_region,
    .spell = spell_region,
};
