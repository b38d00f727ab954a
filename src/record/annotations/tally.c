/* tally.c: adds up what was lost, irregular or not served, with the counts that agents keep. */
#include "record/annotations/state.h"
#include "record/notes.h"

/* Among the unserved names, or 0. */
static uint32_t unserved_id(struct annotations *annotations, struct annotation_source *source,
                            size_t index)
{
    uint32_t *id = &source->unserved_ids[index];
    uint32_t wire_name = source->memory.wire.header->unserved_names[index];
    struct bytes name;
    if (!*id && wire_name && interner_count(&annotations->unserved_names) < UNSERVED_NAME_LIMIT &&
        annotation_source_name(source, wire_name, &name)) {
        text_set_length(&annotations->text, 0);
        text_append(&annotations->text, name.data, name.size_bytes);
        *id = interner_add_string(&annotations->unserved_names, text_string(&annotations->text));
    }
    return *id;
}

static void add_source(struct annotations *annotations, struct annotation_source *source,
                       struct annotation_counts *counts)
{
    const struct wire_header *header = source->memory.wire.header;
    counts->lost += annotation_source_lost_count(source);
    counts->cut_texts += header->cut_text_count;
    for (size_t i = 0; i < WIRE_UNSERVED_LIMIT; i++) {
        uint32_t id = unserved_id(annotations, source, i);
        for (size_t row = 0; id && row < WIRE_UNSERVED_ROW_COUNT; row++)
            counts->unserved[id - 1] += header->unserved_counts[row][i];
    }
    if (header->distrusts_tsc && !annotations->has_noted_clock) {
        annotations->has_noted_clock = true;
        notes_add(annotations->batch,
                  "the CPU's time-stamp counter disagreed with the system's clock, so annotations "
                  "went on with that clock, which costs the program more; tasks in the millisecond "
                  "before may be off");
    }
}

void tally_retire(struct annotations *annotations, struct annotation_source *source)
{
    add_source(annotations, source, &annotations->counts);
}

void annotations_mark_progress(struct annotations *annotations)
{
    annotations->committed_stack_count = annotations->task_stack_count;
    struct annotation_counts counts = annotations->counts;
    VEC_EACH(source, &annotations->stream.sources)
        add_source(annotations, *source, &counts);

    const struct {
        enum statistic statistic;
        uint64_t value;
    } statistics[] = {
        {STATISTIC_LOST_ANNOTATIONS, counts.lost}, {STATISTIC_STRAY_ENDS, counts.stray_ends},
        {STATISTIC_UNENDED_TASKS, counts.unended}, {STATISTIC_NULL_HANDLES, counts.null_handles},
        {STATISTIC_CUT_TEXTS, counts.cut_texts},
    };
    for (size_t i = 0; i < COUNT_OF(statistics); i++) {
        if (statistics[i].value)
            store_batch_set_statistic(annotations->batch, statistics[i].statistic,
                                      statistics[i].value);
    }
    for (uint32_t id = 1; id <= interner_count(&annotations->unserved_names); id++)
        store_batch_add(annotations->batch, TABLE_UNSERVED_CALLS,
                        &(struct unserved_call_row){id,
                                                    interner_key(&annotations->unserved_names, id),
                                                    counts.unserved[id - 1]});
}
