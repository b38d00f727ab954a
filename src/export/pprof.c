/* pprof.c: pprof's profile.proto, compressed with gzip. Its lists may interleave, so each string,
 * function and location is written when it is first needed. */
#include "export/export.h"
#include "export/gzip_stream.h"
#include "export/protobuf.h"
#include "query/trust.h"
#include "render/display.h"

/* The field numbers of each message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME_NANOS = 9,
    PROFILE_DURATION_NANOS = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,

    VALUE_TYPE_NAME = 1,
    VALUE_TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,

    LABEL_KEY = 1,
    LABEL_TEXT = 2,

    MAPPING_ID = 1,
    MAPPING_MEMORY_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10, /* Between these two are those for files and lines. */

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,

    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5,
};

struct writer {
    struct export_job *job;
    struct gzip_stream *stream;
    struct text out;
    struct interner strings, functions;
    struct id_map locations; /* By site. */
    struct arena arena;
};

static void writer_release(struct writer *writer)
{
    gzip_stream_destroy(writer->stream);
    text_release(&writer->out);
    interner_release(&writer->strings);
    interner_release(&writer->functions);
    id_map_release(&writer->locations);
    arena_release(&writer->arena);
}

static void write_field(struct writer *writer, unsigned field, struct text *value)
{
    protobuf_take(&writer->out, field, value);
    gzip_stream_drain(writer->stream, &writer->out, false);
}

/* Its place in the table, where "" is first. A protocol buffer's strings must be valid UTF-8. */
static uint32_t string_of(struct writer *writer, const char *text)
{
    uint32_t known_count = interner_count(&writer->strings);
    uint32_t id = interner_add_string(&writer->strings, text);
    if (id > known_count) {
        CLEANUP(text_release) struct text harmless = {0};
        display_append_harmless(&harmless, text, "");
        write_field(writer, PROFILE_STRING, &harmless);
    }
    return id - 1;
}

/* pprof takes a line's file from its function. It shortens a name that equals the system's, so
 * that is left empty unless it says more. */
static uint32_t function_of(struct writer *writer, const struct frame *frame)
{
    const struct profile *profile = writer->job->profile;
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    const struct function_row *row = &functions[frame->function];
    const char *name = frame_function_name(profile, frame, &writer->arena);
    const char *whole = arena_printf(&writer->arena, "%s%s", name, row->parameters);
    uint32_t file = frame->file ? frame->file : row->file;
    uint32_t key[4] = {string_of(writer, name)};
    key[1] = *row->parameters ? string_of(writer, whole) : 0;
    key[2] = string_of(writer, files[file].path);
    key[3] = file == row->file ? row->line : 0;
    arena_release(&writer->arena);

    uint32_t known_count = interner_count(&writer->functions);
    uint32_t id = interner_add(&writer->functions, key, sizeof key);
    if (id > known_count) {
        CLEANUP(text_release) struct text function = {0};
        protobuf_number(&function, FUNCTION_ID, id);
        protobuf_number(&function, FUNCTION_NAME, key[0]);
        protobuf_number(&function, FUNCTION_SYSTEM_NAME, key[1]);
        protobuf_number(&function, FUNCTION_FILE, key[2]);
        protobuf_number(&function, FUNCTION_START_LINE, key[3]);
        write_field(writer, PROFILE_FUNCTION, &function);
    }
    return id;
}

static uint32_t location_of(struct writer *writer, struct site site)
{
    size_t known_count = writer->locations.count;
    uint32_t id = id_map_intern(&writer->locations, id_map_pair(site.address, site.skid));
    if (id <= known_count)
        return id;
    const struct profile *profile = writer->job->profile;
    struct frame frame = frame_at(profile, site, !writer->job->query->folds_inlines);
    CLEANUP(text_release) struct text location = {0};
    CLEANUP(text_release) struct text line = {0};
    protobuf_number(&location, LOCATION_ID, id);
    protobuf_number(&location, LOCATION_MAPPING, frame.module);
    protobuf_number(&location, LOCATION_ADDRESS, frame.offset - (frame.kind == ADDRESS_RETURN));
    do {
        protobuf_number(&line, LINE_FUNCTION, function_of(writer, &frame));
        protobuf_number(&line, LINE_NUMBER, frame.line);
        protobuf_take(&location, LOCATION_LINE, &line);
    } while (frame_step_out(profile, &frame));
    write_field(writer, PROFILE_LOCATION, &location);
    return id;
}

static void append_labels(struct writer *writer, uint32_t context, struct text *out)
{
    const struct grouping *grouping = &writer->job->grouping;
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(grouping, context, 0, values);
    CLEANUP(text_release) struct text label = {0};
    for (size_t i = 0; i < grouping->count; i++) {
        const struct key_use *use = &grouping->uses[i];
        if (!use->key->of_sample)
            continue;
        const char *text = key_use_text(use, key_use_cell(use, values[i]));
        if (!*text)
            continue;
        protobuf_number(&label, LABEL_KEY, string_of(writer, use->name));
        protobuf_number(&label, LABEL_TEXT, string_of(writer, text));
        protobuf_take(out, SAMPLE_LABEL, &label);
    }
}

static void write_samples(struct writer *writer)
{
    const struct profile *profile = writer->job->profile;
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    CLEANUP(text_release) struct text sample = {0};
    CLEANUP(text_release) struct text list = {0};
    CLEANUP(text_release) struct text labels = {0};
    uint32_t context = 0;
    VEC_EACH(bundle, &writer->job->selection.bundles) {
        if (!bundle->sample_count && !bundle->time_ns)
            continue;
        protobuf_varint(&list, location_of(writer, bundle_site(profile, bundle)));
        for (uint32_t at = stacks[bundle->stack].parent; at; at = stacks[at].parent)
            protobuf_varint(&list,
                            location_of(writer, (struct site){.address = stacks[at].address}));
        protobuf_take(&sample, SAMPLE_LOCATIONS, &list);
        protobuf_varint(&list, bundle->sample_count);
        protobuf_varint(&list, bundle->time_ns);
        protobuf_take(&sample, SAMPLE_VALUES, &list);
        if (bundle->context != context) {
            context = bundle->context;
            text_set_length(&labels, 0);
            append_labels(writer, context, &labels);
        }
        text_append(&sample, text_string(&labels), labels.length);
        write_field(writer, PROFILE_SAMPLE, &sample);
    }
}

/* An address is as the module's file states it, so each mapping starts at 0 and has no end. The
 * flags keep pprof from looking for the file. */
static void write_mapping(struct writer *writer, uint32_t id)
{
    const struct module_row *modules = profile_rows(writer->job->profile, TABLE_MODULES);
    const char *build_id = arena_hexadecimal(&writer->arena, modules[id].build_id);
    CLEANUP(text_release) struct text mapping = {0};
    protobuf_number(&mapping, MAPPING_ID, id);
    protobuf_number(&mapping, MAPPING_MEMORY_LIMIT, UINT64_MAX);
    protobuf_number(&mapping, MAPPING_FILE, string_of(writer, modules[id].path));
    protobuf_number(&mapping, MAPPING_BUILD_ID, string_of(writer, build_id));
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
        protobuf_number(&mapping, flag, true);
    write_field(writer, PROFILE_MAPPING, &mapping);
}

static bool is_program(const struct module_row *module)
{
    const char *name = text_base_name(module->path);
    return module->kind == MODULE_FILE && !strstr(name, ".so") &&
           !text_contains_ignoring_case(name, ".dll");
}

/* pprof takes the first for the program. */
static void write_mappings(struct writer *writer)
{
    const struct module_row *modules = profile_rows(writer->job->profile, TABLE_MODULES);
    for (int wants_program = 1; wants_program >= 0; wants_program--) {
        for (uint32_t id = 1; id <= profile_count(writer->job->profile, TABLE_MODULES); id++) {
            if (is_program(&modules[id]) == wants_program)
                write_mapping(writer, id);
        }
    }
}

static void write_value_type(struct writer *writer, unsigned field, const char *name,
                             const char *unit)
{
    CLEANUP(text_release) struct text type = {0};
    protobuf_number(&type, VALUE_TYPE_NAME, string_of(writer, name));
    protobuf_number(&type, VALUE_TYPE_UNIT, string_of(writer, unit));
    write_field(writer, field, &type);
}

static uint64_t start_wall_ns(const struct profile *profile)
{
    const struct anchor_row *anchor = profile_rows(profile, TABLE_ANCHORS);
    if (profile_count(profile, TABLE_ANCHORS) == 0 || anchor[1].wall_ns == 0)
        return 0;
    return anchor[1].wall_ns - anchor[1].time_ns +
           profile_part_of(profile, TABLE_ANCHORS, 1)->start_ns;
}

/* The mean weight of the rows that are samples. */
static uint64_t period_of(const struct selection *selection)
{
    uint64_t weight = 0;
    VEC_EACH(bundle, &selection->bundles)
        weight += bundle->sample_count ? bundle->time_ns : 0;
    return weight / MAX(selection->sample_count, 1);
}

static void write_facts(struct writer *writer)
{
    const struct export_job *job = writer->job;
    const char *unit = job->selection.unit ? "count" : "nanoseconds";
    string_of(writer, "");
    write_value_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    write_value_type(writer, PROFILE_SAMPLE_TYPE, export_measure_name(job), unit);
    write_value_type(writer, PROFILE_PERIOD_TYPE, export_measure_name(job), unit);
    protobuf_number(&writer->out, PROFILE_PERIOD, period_of(&job->selection));
    protobuf_number(&writer->out, PROFILE_TIME_NANOS, start_wall_ns(job->profile));
    protobuf_number(&writer->out, PROFILE_DURATION_NANOS, trust_elapsed_ns(&job->selection));
    VEC_EACH(warning, &job->report->warnings)
        protobuf_number(&writer->out, PROFILE_COMMENT, string_of(writer, *warning));
}

static struct error *write_pprof(struct export_job *job)
{
    CLEANUP(writer_release) struct writer writer = {.job = job};
    TRY(gzip_stream_create(job->output, &writer.stream));
    write_facts(&writer);
    write_mappings(&writer);
    write_samples(&writer);
    gzip_stream_drain(writer.stream, &writer.out, true);
    return NULL;
}

const struct export_format pprof_format = {
    .name = "pprof",
    .summary = "Stacks with lines, inlines and labels, for pprof",
    .file_name = "profile.pb.gz",
    .default_keys = "thread,task",
    .write = write_pprof,
};
