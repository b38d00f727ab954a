#include "capture/perf/perf_decoder.h"

#include "capture/map_name.h"
#include "capture/perf/perf_sample.h"

enum {
    IDENTITY_FIELDS = PERF_FIELD_TID | PERF_FIELD_TIME | PERF_FIELD_ID | PERF_FIELD_STREAM_ID |
                      PERF_FIELD_CPU | PERF_FIELD_IDENTIFIER,
    /* A mapping's file is named either by device and inode, or by its build id. */
    FILE_IDENTITY_BYTES = 24,
};

void perf_decoder_release(struct perf_decoder *decoder)
{
    vec_release(&decoder->readings);
    vec_release(&decoder->kernel_frames);
    vec_release(&decoder->user_frames);
    text_release(&decoder->name);
}

/* These start a sample, and end every other record, in the same order. */
static void read_identity(uint64_t fields, struct perf_cursor *in, struct perf_record *out)
{
    if (fields & PERF_FIELD_IP)
        out->pc_vaddr = perf_u64(in);
    if (fields & PERF_FIELD_TID) {
        out->pid = perf_u32(in);
        out->tid = perf_u32(in);
    }
    if (fields & PERF_FIELD_TIME)
        out->time_ns = perf_u64(in);
    if (fields & PERF_FIELD_ADDRESS)
        out->data_vaddr = perf_u64(in);
    if (fields & PERF_FIELD_ID)
        out->id = perf_u64(in);
    if (fields & PERF_FIELD_STREAM_ID)
        perf_u64(in);
    if (fields & PERF_FIELD_CPU) {
        out->cpu = perf_u32(in);
        perf_u32(in);
    }
}

/* It writes in place, since a copy of fields that were just stored one by one stalls the CPU. */
void perf_record_open(const struct perf_layout *layout, struct bytes bytes, struct perf_record *out)
{
    struct perf_cursor in = perf_cursor_over(bytes, layout->is_big_endian);
    *out = (struct perf_record){.kind = perf_u32(&in)};
    out->misc = perf_u16(&in);
    perf_u16(&in);
    bool is_sample = out->kind == PERF_KIND_SAMPLE;
    uint64_t fields = layout->fields;
    struct bytes body = {0};
    if (is_sample) {
        out->id = fields & PERF_FIELD_IDENTIFIER ? perf_u64(&in) : 0;
    } else {
        fields &= layout->has_identity ? IDENTITY_FIELDS : 0;
        size_t identity_bytes = (size_t)__builtin_popcountll(fields) * PERF_WORD_BYTES;
        body = cursor_bytes(&in.bytes, cursor_left(&in.bytes) - identity_bytes);
    }
    read_identity(fields, &in, out);
    if (is_sample)
        body = cursor_bytes(&in.bytes, cursor_left(&in.bytes));
    else if (fields & PERF_FIELD_IDENTIFIER)
        out->id = perf_u64(&in);
    out->body.bytes.data = body.data;
    out->body.bytes.size_bytes = body.size_bytes;
    out->body.bytes.failed = in.bytes.failed;
    out->body.is_big_endian = in.is_big_endian;
}

static char *read_name(struct perf_decoder *decoder, struct perf_cursor *in)
{
    text_set_length(&decoder->name, 0);
    text_printf(&decoder->name, "%s", cursor_string(&in->bytes));
    return decoder->name.data;
}

static void read_file_identity(uint16_t misc, struct perf_cursor in, struct capture_map *map)
{
    if (misc & PERF_MISC_HAS_BUILD_ID) {
        uint8_t size_bytes = cursor_u8(&in.bytes);
        cursor_bytes(&in.bytes, 3);
        map->build_id = cursor_bytes(&in.bytes, size_bytes);
        return;
    }
    uint32_t major = perf_u32(&in);
    map->device = map_name_device(major, perf_u32(&in));
    map->inode = perf_u64(&in);
}

static void read_map(struct perf_decoder *decoder, struct perf_record *record,
                     struct capture_event *out)
{
    struct perf_cursor *in = &record->body;
    struct capture_map *map = &out->map;
    out->pid = perf_u32(in);
    out->tid = perf_u32(in);
    *map = (struct capture_map){.start_vaddr = perf_u64(in)};
    map->size_bytes = perf_u64(in);
    map->file_offset = perf_u64(in);
    if (record->kind == PERF_KIND_MMAP2) {
        read_file_identity(record->misc, perf_items(in, FILE_IDENTITY_BYTES, 1), map);
        perf_u64(in); /* The protection and the flags. */
    }
    map_name_classify(read_name(decoder, in), map);
}

enum perf_outcome perf_decode(struct perf_decoder *decoder, const struct perf_layout *layout,
                              const struct perf_record *opened, struct capture_event *out)
{
    *out =
        (struct capture_event){.pid = opened->pid, .tid = opened->tid, .time_ns = opened->time_ns};
    if (opened->kind == PERF_KIND_SWITCH || opened->kind == PERF_KIND_SWITCH_CPU_WIDE)
        return opened->misc & PERF_MISC_SWITCHES_OUT ? PERF_DECODED_SWITCH_OUT
                                                     : PERF_DECODED_SWITCH_IN;
    struct perf_record record = *opened;
    struct perf_cursor *in = &record.body;
    switch (record.kind) {
    case PERF_KIND_SAMPLE:
        out->kind = CAPTURE_SAMPLE;
        out->sample = &decoder->sample;
        perf_sample_read(decoder, layout, &record);
        break;
    case PERF_KIND_MMAP:
    case PERF_KIND_MMAP2:
        if (record.misc & PERF_MISC_MAPS_DATA)
            return PERF_DECODED_NOTHING;
        out->kind = CAPTURE_MAP;
        read_map(decoder, &record, out);
        break;
    case PERF_KIND_COMM: /* One thread may rename another. */
        out->kind = record.misc & PERF_MISC_IS_EXEC ? CAPTURE_EXEC : CAPTURE_RENAME;
        out->pid = perf_u32(in);
        out->tid = perf_u32(in);
        out->name = read_name(decoder, in);
        break;
    case PERF_KIND_FORK:
    case PERF_KIND_EXIT:
        out->kind = record.kind == PERF_KIND_FORK ? CAPTURE_THREAD_START : CAPTURE_THREAD_END;
        out->pid = perf_u32(in);
        out->parent.pid = perf_u32(in);
        out->tid = perf_u32(in);
        out->parent.tid = perf_u32(in);
        break;
    case PERF_KIND_LOST:
    case PERF_KIND_LOST_SAMPLES:
        out->kind = CAPTURE_LOST_SAMPLES;
        if (record.kind == PERF_KIND_LOST)
            perf_u64(in); /* The event's id. */
        out->lost.count = perf_u64(in);
        break;
    case PERF_KIND_THROTTLE:
        out->kind = CAPTURE_THROTTLE;
        break;
    case PERF_KIND_UNTHROTTLE:
        return PERF_DECODED_NOTHING;
    default:
        return PERF_DECODED_UNKNOWN;
    }
    return in->bytes.failed ? PERF_DECODED_MALFORMED : PERF_DECODED_EVENT;
}
