#include "capture/perf_data/translator.h"

#include "base/hash.h"

enum {
    /* perf counts the samples that its own BPF filter dropped in the same kind of record. */
    MISC_WAS_FILTERED = 1 << 15
};

void perf_translator_release(struct perf_translator *translator)
{
    perf_decoder_release(&translator->decoder);
    late_ends_release(&translator->ends);
    id_map_release(&translator->counter_positions);
    vec_release(&translator->counters);
    vec_release(&translator->others);
}

static void emit(struct perf_translator *translator, const struct capture_event *event)
{
    late_ends_pass(&translator->ends, event, &translator->sink);
}

static uint32_t number_of(struct perf_translator *translator, struct perf_attribute *attribute)
{
    if (attribute->number)
        return attribute->number;
    capture_emit(&translator->sink,
                 &(struct capture_event){.kind = CAPTURE_DECLARATION,
                                         .declaration = {.name = attribute->name,
                                                         .period = attribute->period,
                                                         .counts_ns = attribute->counts_ns,
                                                         .is_precise = attribute->is_precise}});
    return attribute->number = ++translator->declared_count;
}

/* This waits for a sample, because in a pipe the names come after the events. */
static void declare_new_events(struct perf_translator *translator)
{
    while (translator->considered_count < translator->attributes->all.count) {
        struct perf_attribute *next =
            &translator->attributes->all.items[translator->considered_count++];
        if (!next->only_tracks)
            number_of(translator, next);
    }
}

static struct perf_counter *counter_of(struct perf_translator *translator, uint64_t id,
                                       uint32_t tid)
{
    uint32_t position = id_map_intern(&translator->counter_positions, hash_u64(id) + tid);
    if (position > translator->counters.count)
        VEC_EXTEND(&translator->counters, position);
    return &translator->counters.items[position - 1];
}

/* A sample that reads its group's counters stands for how far each has moved since the last. */
static void weigh_by_readings(struct perf_translator *translator,
                              const struct perf_attribute *sampled, uint32_t tid)
{
    struct capture_sample *sample = &translator->decoder.sample;
    translator->others.count = 0;
    VEC_EACH(reading, &translator->decoder.readings) {
        struct perf_attribute *attribute =
            perf_attributes_by_id(translator->attributes, reading->id);
        if (!attribute)
            continue;
        struct perf_counter *counter =
            counter_of(translator, reading->id, attribute->is_inherited ? tid : 0);
        /* Where it went back, it is that of a new thread with the same id. */
        uint64_t count = reading->value - (reading->value >= counter->value ? counter->value : 0);
        counter->value = reading->value;
        if (attribute == sampled)
            sample->period = count;
        else
            VEC_PUSH(&translator->others,
                     (struct capture_count){number_of(translator, attribute), count});
    }
    sample->others = translator->others.items;
    sample->other_count = translator->others.count;
}

static void judge_stack(struct perf_translator *translator, const struct perf_attribute *attribute)
{
    struct capture_sample *sample = &translator->decoder.sample;
    const struct perf_layout *layout = &attribute->layout;
    bool has_copies = layout->fields & PERF_FIELD_STACK;
    if (attribute->has_user_chains && !sample->stack.size_bytes)
        sample->has_registers = false;
    if (!attribute->has_user_chains && (!has_copies || layout->is_foreign))
        sample->chain_end = CAPTURE_CHAIN_ABSENT;
    else if (sample->user_frame_count + translator->decoder.kernel_frames.count >=
             attribute->chain_limit)
        sample->chain_end = CAPTURE_CHAIN_CUT;

    struct perf_tally *tally = translator->tally;
    tally->copy_count += sample->has_registers;
    tally->chain_count += attribute->has_user_chains && !sample->has_registers;
    tally->foreign_copy_count += has_copies && layout->is_foreign;
    tally->branch_stack_count += (layout->fields & PERF_FIELD_BRANCHES) != 0;
}

static void complete_sample(struct perf_translator *translator, struct perf_attribute *attribute,
                            const struct perf_record *record)
{
    struct capture_sample *sample = &translator->decoder.sample;
    uint64_t fields = attribute->layout.fields;
    declare_new_events(translator);
    sample->event = number_of(translator, attribute);
    if (!(fields & PERF_FIELD_PERIOD))
        sample->period = attribute->period ? attribute->period : 1;
    if (!(fields & PERF_FIELD_CPU))
        sample->cpu = UINT32_MAX;
    weigh_by_readings(translator, attribute, record->tid);
    judge_stack(translator, attribute);
    struct perf_counter *counter = counter_of(translator, record->id, 0);
    counter->sampled_before_ns = counter->sampled_ns ? counter->sampled_ns : record->time_ns;
    counter->sampled_ns = record->time_ns;
    translator->tally->sample_count++;
}

/* False for a loss that is not to be passed on now. */
static bool complete_loss(struct perf_translator *translator, const struct perf_record *record,
                          struct capture_event *event)
{
    if (record->kind == PERF_KIND_LOST) {
        translator->ring_lost_count += event->lost.count;
    } else if (record->misc & MISC_WAS_FILTERED) {
        return false;
    } else if (!record->time_ns) { /* As it ends, perf sums up what the rings have told of. */
        translator->summed_lost_count += event->lost.count;
        return false;
    }
    /* A loss is told with the first sample after it, whose time was taken a moment sooner. */
    uint64_t sampled_ns = counter_of(translator, record->id, 0)->sampled_before_ns;
    event->lost.since_ns = sampled_ns ? sampled_ns : event->time_ns;
    return true;
}

/* False for an event that is not to be passed on. */
static bool complete(struct perf_translator *translator, struct perf_attribute *attribute,
                     const struct perf_record *record, struct capture_event *event)
{
    unsigned mode = record->misc & PERF_MISC_MODE_MASK;
    switch (event->kind) {
    case CAPTURE_SAMPLE:
        complete_sample(translator, attribute, record);
        return true;
    case CAPTURE_LOST_SAMPLES:
        return complete_loss(translator, record, event);
    case CAPTURE_MAP:
        if (mode == PERF_MISC_KERNEL)
            perf_facts_add_kernel_map(translator->facts, &event->map);
        return mode == PERF_MISC_USER || mode == 0;
    case CAPTURE_THREAD_START:
        /* perf makes these up for threads that were there before, and then names each. Such a
         * process is no copy of its parent. */
        return !(record->misc & PERF_MISC_IS_EXEC) &&
               (record->time_ns || !attribute->layout.has_identity ||
                !(attribute->layout.fields & PERF_FIELD_TIME));
    default:
        return true;
    }
}

void perf_translator_receive(struct perf_translator *translator, struct perf_attribute *attribute,
                             struct bytes bytes)
{
    struct perf_tally *tally = translator->tally;
    struct perf_record record;
    perf_record_open(&attribute->layout, bytes, &record);
    if (record.time_ns == UINT64_MAX) /* Says that it has none. */
        record.time_ns = 0;
    struct capture_event event;
    enum perf_outcome outcome =
        perf_decode(&translator->decoder, &attribute->layout, &record, &event);
    if (outcome == PERF_DECODED_MALFORMED)
        tally->malformed_count++;
    else if (outcome != PERF_DECODED_EVENT && outcome != PERF_DECODED_NOTHING)
        perf_tally_unsupported(tally, record.kind);
    if (outcome != PERF_DECODED_EVENT || !complete(translator, attribute, &record, &event))
        return;
    if (event.time_ns && (!tally->first_ns || event.time_ns < tally->first_ns))
        tally->first_ns = event.time_ns;
    tally->last_ns = MAX(tally->last_ns, event.time_ns);
    emit(translator, &event);
}

void perf_translator_finish(struct perf_translator *translator)
{
    const struct perf_tally *tally = translator->tally;
    if (translator->summed_lost_count > translator->ring_lost_count)
        emit(translator,
             &(struct capture_event){.kind = CAPTURE_LOST_SAMPLES,
                                     .time_ns = tally->last_ns,
                                     .lost = {tally->first_ns, translator->summed_lost_count -
                                                                   translator->ring_lost_count}});
    late_ends_advance(&translator->ends, UINT64_MAX, &translator->sink);
}
