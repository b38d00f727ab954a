#include "capture/perf_data/perf_data.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/long_work.h"
#include "base/memory.h"
#include "base/os_interrupt.h"
#include "capture/perf_data/header.h"
#include "capture/perf_data/queue.h"
#include "capture/perf_data/translator.h"

enum {
    PART_LIMIT = 1000,
    EVENT_UPDATE_NAME = 2
};

/* With --threads, perf writes a folder: "data" has the header, and each "data.N" has records. */
struct part {
    struct perf_records records;
    uint64_t latest_ns;
    bool has_ended;
};

struct perf_data {
    VEC(struct part) parts;
    enum perf_header_state header_state;
    struct perf_attributes attributes;
    struct perf_facts facts;
    struct perf_tally tally;
    struct perf_queue queue;
    struct perf_translator translator;
    struct text incomplete_reason;
};

static const char *main_file_of(const char *path, struct arena *arena)
{
    struct os_file_info info;
    return os_file_info(path, &info) && info.is_folder ? arena_printf(arena, "%s/data", path)
                                                       : path;
}

bool perf_data_recognise(const char *path)
{
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(perf_source_release) struct perf_source source = {0};
    struct os_file_info info;
    path = main_file_of(path, &arena);
    if (!os_file_info(path, &info) || !info.is_regular)
        return false;
    source.failure = perf_source_open(&source, path);
    return !source.failure && perf_header_has_magic(perf_source_peek(&source, PERF_MAGIC_BYTES));
}

static struct error *open_further_parts(struct perf_data *data, const char *folder)
{
    for (size_t number = 0; number <= PART_LIMIT; number++) {
        const char *path = arena_printf(&data->facts.arena, "%s/data.%zu", folder, number);
        struct os_file_info info;
        if (!os_file_info(path, &info) || !info.is_regular)
            return NULL;
        struct perf_records records = {.end_offset = UINT64_MAX,
                                       .is_big_endian = data->parts.items->records.is_big_endian};
        struct part *part = VEC_PUSH(&data->parts, (struct part){.records = records});
        TRY(perf_source_open(&part->records.source, path));
    }
    return error_new(ERROR_UNSUPPORTED,
                     "it has more than the limit of %d files; record with fewer --threads",
                     PART_LIMIT);
}

struct error *perf_data_open(const char *path, struct capture_sink sink, struct perf_data **out)
{
    CLEANUP(perf_data_cleanup) struct perf_data *data = MEMORY_NEW(struct perf_data);
    perf_facts_init(&data->facts);
    data->translator = (struct perf_translator){.attributes = &data->attributes,
                                                .facts = &data->facts,
                                                .tally = &data->tally,
                                                .sink = sink};
    struct perf_records *records = &VEC_PUSH(&data->parts, (struct part){0})->records;
    const char *main_file = main_file_of(path, &data->facts.arena);
    TRY(perf_source_open(&records->source, main_file));
    const struct os_file_info *info = &records->source.info;
    if (info->is_regular)
        data->facts.written_ns = info->modified_ns;
    else /* Ctrl-C reaches the whole pipeline, and what perf writes as it ends is still wanted. */
        os_interrupt_let_pass(true);
    TRY(perf_header_read(records, &data->attributes, &data->facts, &data->header_state));
    if (main_file != path)
        TRY(open_further_parts(data, path));
    *out = TAKE(data);
    return NULL;
}

void perf_data_close(struct perf_data *data)
{
    if (!data)
        return;
    VEC_EACH(part, &data->parts)
        perf_records_release(&part->records);
    vec_release(&data->parts);
    perf_attributes_release(&data->attributes);
    perf_facts_release(&data->facts);
    perf_queue_release(&data->queue);
    perf_translator_release(&data->translator);
    text_release(&data->incomplete_reason);
    free(data);
}

static void translate(void *context, const struct perf_queued *queued)
{
    struct perf_data *data = context;
    perf_translator_receive(&data->translator, &data->attributes.all.items[queued->attribute],
                            queued->record);
}

static void take_kernel_record(struct perf_data *data, struct part *part, struct bytes record)
{
    struct perf_attribute *attribute = perf_attributes_of_record(&data->attributes, record);
    if (!attribute) {
        data->tally.malformed_count++;
        return;
    }
    struct perf_record opened;
    perf_record_open(&attribute->layout, record, &opened);
    uint64_t time_ns = opened.time_ns;
    if (time_ns == 0 || time_ns == UINT64_MAX) {
        perf_translator_receive(&data->translator, attribute, record);
        return;
    }
    part->latest_ns = MAX(part->latest_ns, time_ns);
    struct perf_queued queued = {time_ns, record, part->records.lender,
                                 (size_t)(attribute - data->attributes.all.items)};
    perf_queue_add(&data->queue, queued, (struct perf_queue_outlet){translate, data});
}

static struct error *take_attribute(struct perf_data *data, struct perf_cursor in)
{
    struct perf_cursor ahead = in;
    perf_u32(&ahead);
    struct perf_cursor stored = perf_items(&in, perf_u32(&ahead), 1);
    return perf_attributes_add(&data->attributes, stored, in);
}

static void take_event_update(struct perf_data *data, struct perf_cursor in)
{
    uint64_t what = perf_u64(&in), id = perf_u64(&in);
    if (what == EVENT_UPDATE_NAME)
        perf_attributes_rename(&data->attributes, perf_attributes_by_id(&data->attributes, id),
                               cursor_string(&in.bytes));
}

static struct error *take_record(struct perf_data *data, struct part *part, struct bytes record)
{
    struct perf_cursor whole = perf_cursor_over(record, part->records.is_big_endian), in = whole;
    uint32_t kind = perf_u32(&in);
    perf_u32(&in);
    switch (kind) {
    case PERF_KIND_HEADER_ATTR:
        return take_attribute(data, in);
    case PERF_KIND_HEADER_FEATURE: {
        uint64_t feature = perf_u64(&in);
        perf_facts_read_feature(&data->facts, &data->attributes, feature, in);
        break;
    }
    case PERF_KIND_HEADER_BUILD_ID:
        perf_facts_read_builds(&data->facts, whole);
        break;
    case PERF_KIND_EVENT_UPDATE:
        take_event_update(data, in);
        break;
    case PERF_KIND_FINISHED_ROUND:
        if (data->parts.count == 1)
            perf_queue_end_round(&data->queue, (struct perf_queue_outlet){translate, data});
        break;
    case PERF_KIND_HEADER_EVENT_TYPE: /* These describe the recording, and nothing that ran. */
    case PERF_KIND_ID_INDEX:
    case PERF_KIND_THREAD_MAP:
    case PERF_KIND_CPU_MAP:
    case PERF_KIND_TIME_CONV:
    case PERF_KIND_FINISHED_INIT:
        break;
    default:
        if (kind && kind <= PERF_KIND_LAST_KERNEL)
            take_kernel_record(data, part, record);
        else
            perf_tally_unsupported(&data->tally, kind);
    }
    return NULL;
}

static void explain_end(struct perf_data *data)
{
    struct text *reason = &data->incomplete_reason;
    VEC_EACH(part, &data->parts) {
        if (part->records.end == PERF_RECORDS_WHOLE || data->header_state == PERF_HEADER_UNFINISHED)
            continue;
        text_printf(reason,
                    "the perf.data is %s at byte %" PRIu64 ", and only the samples before that are "
                    "read; copy it again, or record again",
                    part->records.end == PERF_RECORDS_CUT ? "cut short" : "damaged",
                    part->records.end_at_offset);
        return;
    }
    if (data->header_state == PERF_HEADER_UNFINISHED)
        text_append_string(reason, "perf was killed or is still writing, so the perf.data is cut "
                                   "short and has no build ids; let 'perf record' end by itself or "
                                   "by Ctrl-C");
    else if (data->header_state == PERF_HEADER_LACKS_FEATURES)
        text_append_string(reason,
                           "the perf.data has all samples, but is cut short in the sections "
                           "that describe its machine and binaries; copy it again");
}

/* The one that is furthest behind, or NULL when all have ended. */
static struct part *next_part(const struct perf_data *data)
{
    struct part *next = NULL;
    VEC_EACH(part, &data->parts) {
        if (!part->has_ended && (!next || part->latest_ns < next->latest_ns))
            next = part;
    }
    return next;
}

struct error *perf_data_step(struct perf_data *data, bool *has_more_out)
{
    struct part *part = next_part(data);
    *has_more_out = part != NULL;
    if (!part) {
        os_interrupt_let_pass(false);
        perf_queue_drain(&data->queue, UINT64_MAX, (struct perf_queue_outlet){translate, data});
        perf_translator_finish(&data->translator);
        explain_end(data);
        return NULL;
    }
    const struct perf_source *source = &part->records.source;
    long_work_tell("importing", "records", source->offset, source->info.size_bytes);
    struct bytes record = perf_records_next(&part->records);
    part->has_ended = record.size_bytes == 0;
    return part->has_ended ? TAKE(part->records.source.failure) : take_record(data, part, record);
}

const struct perf_facts *perf_data_facts(const struct perf_data *data)
{
    return &data->facts;
}

const struct perf_attributes *perf_data_attributes(const struct perf_data *data)
{
    return &data->attributes;
}

const struct perf_tally *perf_data_tally(const struct perf_data *data)
{
    return &data->tally;
}

const char *perf_data_incomplete_reason(const struct perf_data *data)
{
    return text_string(&data->incomplete_reason);
}
