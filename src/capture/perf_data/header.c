#include "capture/perf_data/header.h"

enum {
    PIPE_HEADER_BYTES = 16,
    HEADER_BYTES = 104,
    OLDEST_HEADER_BYTES = 72, /* It has no features. */
    SECTION_BYTES = 16,
    FEATURE_WORD_COUNT = 4,
    HOST_FEATURE_BIT = 1 << 3,
};
#define FEATURE_LIMIT_BYTES (64 * MIB)

struct section {
    uint64_t offset, size_bytes;
};

struct header {
    uint64_t attribute_bytes;
    struct section attributes, data;
    uint64_t features[FEATURE_WORD_COUNT];
};

bool perf_header_has_magic(struct bytes start)
{
    static const char *const magics[] = {"PERFILE2", "2ELIFREP", "PERFFILE"};
    for (size_t i = 0; i < COUNT_OF(magics) && start.size_bytes >= PERF_MAGIC_BYTES; i++) {
        if (memcmp(start.data, magics[i], PERF_MAGIC_BYTES) == 0)
            return true;
    }
    return false;
}

static struct error *cut_short(void)
{
    return error_new(ERROR_CORRUPT, "it is cut short or damaged in its header, before any sample; "
                                    "copy it again, or record again");
}

static struct section read_section(struct perf_cursor *in)
{
    struct section section = {.offset = perf_u64(in)};
    section.size_bytes = perf_u64(in);
    return section;
}

/* Empty and failed if the section is out of bounds. */
static struct perf_cursor load(const struct perf_records *records, struct section section)
{
    struct cursor file = cursor_over(records->source.window);
    cursor_seek(&file, section.offset);
    struct perf_cursor in =
        perf_cursor_over(cursor_bytes(&file, section.size_bytes), records->is_big_endian);
    in.bytes.failed = file.failed;
    return in;
}

static struct header read_fixed_part(struct perf_cursor *in)
{
    struct header header = {.attribute_bytes = perf_u64(in)};
    header.attributes = read_section(in);
    header.data = read_section(in);
    read_section(in); /* Names of events, which a feature has replaced. */
    for (size_t i = 0; i < FEATURE_WORD_COUNT; i++)
        header.features[i] = perf_u64(in);
    /* The bits are in words of the machine's own size. Every file names its host. */
    if (in->is_big_endian && !(header.features[0] & HOST_FEATURE_BIT)) {
        for (size_t i = 0; i < FEATURE_WORD_COUNT; i++)
            header.features[i] = header.features[i] << 32 | header.features[i] >> 32;
    }
    return header;
}

static struct error *read_attributes(struct perf_records *records, const struct header *header,
                                     struct perf_attributes *attributes)
{
    struct perf_cursor in = load(records, header->attributes);
    uint64_t room_bytes = records->source.window.size_bytes; /* No two share their ids. */
    do {
        struct perf_cursor stored = perf_items(&in, header->attribute_bytes - SECTION_BYTES, 1);
        struct section ids = read_section(&in);
        if (in.bytes.failed || ids.size_bytes > room_bytes)
            return cut_short();
        room_bytes -= ids.size_bytes;
        TRY(perf_attributes_add(attributes, stored, load(records, ids)));
    } while (cursor_left(&in.bytes));
    return NULL;
}

/* A table of their sections follows the data. False if any is missing. */
static bool read_features(struct perf_records *records, const struct header *header,
                          struct perf_attributes *attributes, struct perf_facts *facts)
{
    struct section table = {.offset = records->end_offset};
    for (size_t i = 0; i < FEATURE_WORD_COUNT; i++)
        table.size_bytes += SECTION_BYTES * (uint64_t)__builtin_popcountll(header->features[i]);
    struct perf_cursor in = load(records, table);
    bool has_all = true;
    for (unsigned feature = 0; feature < FEATURE_WORD_COUNT * 64; feature++) {
        if (!(header->features[feature / 64] >> feature % 64 & 1))
            continue;
        struct perf_cursor contents = load(records, read_section(&in));
        has_all &= !contents.bytes.failed;
        if (cursor_left(&contents.bytes) <= FEATURE_LIMIT_BYTES)
            perf_facts_read_feature(facts, attributes, feature, contents);
    }
    return has_all && !in.bytes.failed;
}

static struct error *read_file_header(struct perf_records *records, uint64_t header_bytes,
                                      struct perf_attributes *attributes, struct perf_facts *facts,
                                      enum perf_header_state *state_out)
{
    TRY(perf_source_map(&records->source));
    struct perf_cursor in =
        load(records, (struct section){PIPE_HEADER_BYTES, header_bytes - PIPE_HEADER_BYTES});
    struct header header = read_fixed_part(&in);
    TRY(read_attributes(records, &header, attributes));
    if (header.data.size_bytes == 0) {
        *state_out = PERF_HEADER_UNFINISHED;
    } else {
        records->end_offset =
            header.data.offset + MIN(header.data.size_bytes, UINT64_MAX - header.data.offset);
        if (!read_features(records, &header, attributes, facts))
            *state_out = PERF_HEADER_LACKS_FEATURES;
    }
    perf_source_skip(&records->source, header.data.offset);
    return NULL;
}

struct error *perf_header_read(struct perf_records *records, struct perf_attributes *attributes,
                               struct perf_facts *facts, enum perf_header_state *state_out)
{
    struct bytes start = perf_source_peek(&records->source, PIPE_HEADER_BYTES);
    TRY(TAKE(records->source.failure));
    if (!perf_header_has_magic(start))
        return error_new(ERROR_CORRUPT, "it is %s; give a file that 'perf record' wrote",
                         start.size_bytes ? "not a perf.data file" : "empty");
    if (start.size_bytes < PIPE_HEADER_BYTES)
        return cut_short();
    /* The header's size is small, so it shows the byte order, as the oldest magic does not. */
    records->is_big_endian = start.data[PERF_MAGIC_BYTES] == 0;
    records->end_offset = UINT64_MAX;
    struct perf_cursor in = perf_cursor_over(start, records->is_big_endian);
    perf_u64(&in);
    uint64_t header_bytes = perf_u64(&in);
    *state_out = PERF_HEADER_WHOLE;
    if (header_bytes == PIPE_HEADER_BYTES) {
        perf_source_skip(&records->source, PIPE_HEADER_BYTES);
        return NULL;
    }
    if (header_bytes < OLDEST_HEADER_BYTES)
        return cut_short();
    return read_file_header(records, MIN(header_bytes, (uint64_t)HEADER_BYTES), attributes, facts,
                            state_out);
}
