/* evidence.c: see evidence.h. */
#include "query/hazards/evidence.h"

#include <inttypes.h>

#include "base/hash.h"
#include "isa/emulation/operation.h"

enum {
    FEW_BURST_COUNT = 20,
    POOR_PERCENT = 50
};

struct gathering {
    struct evidence *evidence;
    struct report *report;
    bool keeps_all;
    struct id_map kept_samples;
};

/* One build has one key in all parts of a result. JIT code reuses its offsets. */
struct instruction_key {
    uint32_t build, jit_function;
    uint64_t offset;
};

static struct instruction_key key_of(const struct evidence *evidence, uint32_t module,
                                     uint32_t function, uint64_t offset)
{
    const struct module_row *modules = profile_rows(evidence->profile, TABLE_MODULES);
    return (struct instruction_key){evidence->listings.builds[module],
                                    modules[module].kind == MODULE_ANONYMOUS ? function : 0,
                                    offset};
}

static uint32_t instruction_at(struct evidence *evidence, struct site site)
{
    struct frame frame = frame_at(evidence->profile, site, false);
    struct instruction_key key = key_of(evidence, frame.module, frame.function, frame.offset);
    uint32_t position = interner_add(&evidence->instruction_keys, &key, sizeof key);
    VEC_EXTEND(&evidence->instructions, position + 1ULL);
    return position;
}

static uint32_t instruction_of(struct evidence *evidence, uint32_t address)
{
    uint32_t position = id_map_get(&evidence->instructions_by_address, address);
    if (position || !address)
        return position;
    position = instruction_at(evidence, (struct site){.address = address});
    id_map_put(&evidence->instructions_by_address, address, position);
    evidence->instructions.items[position].address = address;
    return position;
}

static uint64_t sample_key(uint32_t thread, uint64_t time_ns)
{
    return time_ns + hash_u64(thread);
}

static void keep_sample(void *context, const struct sample_row *sample, uint64_t cpu_ns,
                        enum time_class time_class)
{
    (void)cpu_ns, (void)time_class;
    struct gathering *gathering = context;
    id_map_intern(&gathering->kept_samples, sample_key(sample->thread, sample->time_ns));
}

static struct error *choose_samples(struct gathering *gathering)
{
    struct evidence *evidence = gathering->evidence;
    const struct query *query = &evidence->subject->query;
    struct query of_samples = *query;
    CLEANUP(vec_release) __typeof__(of_samples.filters) filters = {0};
    VEC_EACH(typed, &query->filters) {
        const struct key *key = filter_key_of(*typed);
        if (key && key->of_frame)
            TRY(filter_start(evidence->profile, query, *typed, gathering->report,
                             VEC_PUSH(&evidence->frame_filters, (struct filter){0})));
        else
            VEC_PUSH(&filters, *typed);
    }
    of_samples.filters = filters;
    gathering->keeps_all =
        !filters.count && !query->under.count && !query->from_ns && !query->has_to;
    const struct sample_observer observer = {keep_sample, gathering, COLUMN_OF(sample, thread)};
    return gathering->keeps_all
               ? NULL
               : selection_observe(evidence->profile, &of_samples, &observer, gathering->report);
}

static void add_burst(struct evidence *evidence, const void *any_row)
{
    const struct burst_row *row = any_row;
    struct burst_totals *totals = &evidence->totals;
    totals->count++;
    totals->cut_count += !!(row->flags & BURST_STATE_CUT);
    totals->guessed_count += !!(row->flags & BURST_STATE_GUESSED);
    totals->stale_count += !!(row->flags & BURST_STATE_STALE);
    totals->step_count += row->step_count;
    totals->access_count += row->access_count;
    totals->known_count += MIN(row->known_count, row->access_count);
}

/* A stride that has no place takes that of the rarest. */
static void add_stride(struct met_instruction *instruction, struct stride_votes votes)
{
    struct stride_votes *rarest = instruction->strides;
    for (size_t i = 0; i < EVIDENCE_STRIDE_LIMIT; i++) {
        if (instruction->strides[i].stride_bytes == votes.stride_bytes) {
            instruction->strides[i].count += votes.count;
            return;
        }
        if (instruction->strides[i].count < rarest->count)
            rarest = &instruction->strides[i];
    }
    if (votes.count >= rarest->count)
        *rarest = votes;
}

static void add_access(struct evidence *evidence, const void *any_row)
{
    const struct burst_access_row *row = any_row;
    uint32_t position = instruction_of(evidence, row->address);
    if (!position)
        return;
    struct met_instruction *instruction = &evidence->instructions.items[position];
    instruction->size_bytes = row->size_bytes;
    instruction->flags = row->flags;
    instruction->has_run |= !(row->flags & ACCESS_GUESSED);
    instruction->count += row->count;
    instruction->known_count += row->known_count;
    instruction->move_count += row->move_count;
    instruction->burst_count++;
    instruction->known_burst_count += row->known_count > 0;
    add_stride(instruction, (struct stride_votes){(int64_t)row->stride_bytes,
                                                  MIN(row->stride_count, row->move_count)});
}

static bool is_same_data(const struct evidence *evidence, uint32_t a, uint32_t b)
{
    const struct data_place_row *places = profile_rows(evidence->profile, TABLE_DATA_PLACES);
    return places[a].region == places[b].region;
}

/* By Boyer and Moore's vote, so that a few bursts in other data do not name it. */
static void choose_example(const struct evidence *evidence, struct met_pattern *pattern,
                           const struct burst_hit_row *row)
{
    if (!row->data && pattern->burst_count)
        return;
    pattern->moves_in_data |=
        pattern->example.data &&
        (row->data != pattern->example.data || row->other_data != pattern->example.other_data);
    if (!pattern->example.data)
        pattern->example_lead = 0;
    if (pattern->example_lead == 0)
        pattern->example = *row;
    pattern->example_lead += is_same_data(evidence, row->data, pattern->example.data) ? 1 : -1;
}

static struct bytes keep_code(struct evidence *evidence, struct bytes code)
{
    size_t size_bytes = MIN(code.size_bytes, OPERATION_LIMIT_BYTES);
    return (struct bytes){size_bytes ? arena_copy(&evidence->listings.arena, code.data, size_bytes)
                                     : NULL,
                          size_bytes};
}

static void add_hit(struct evidence *evidence, const void *any_row)
{
    const struct burst_hit_row *row = any_row;
    const uint32_t key[] = {row->kind, instruction_of(evidence, row->address),
                            instruction_of(evidence, row->other)};
    if (row->kind >= HAZARD_KIND_COUNT || !row->address)
        return;
    size_t position = interner_add(&evidence->pattern_keys, key, sizeof key) - 1;
    if (position == evidence->patterns.count)
        VEC_PUSH(&evidence->patterns,
                 (struct met_pattern){.kind = row->kind,
                                      .instruction = key[1],
                                      .other = key[2],
                                      .code = keep_code(evidence, row->code),
                                      .other_code = keep_code(evidence, row->other_code)});
    struct met_pattern *pattern = &evidence->patterns.items[position];
    uint32_t flags = row->flags | row->other_flags;
    choose_example(evidence, pattern, row);
    pattern->count += row->count;
    pattern->page_count += MIN(row->page_count, row->count);
    pattern->burst_count++;
    pattern->late_burst_count += !!(flags & ACCESS_LATE);
    pattern->unplaced_burst_count += !!(flags & ACCESS_UNPLACED);
    pattern->guessed_burst_count += !!(flags & ACCESS_GUESSED);
    pattern->same_cpu_burst_count += !!(flags & ACCESS_SAME_CPU);
    if (!(flags & ACCESS_UNPLACED)) {
        pattern->address_bits |= row->vaddr;
        pattern->other_address_bits |= row->other_vaddr;
    }
}

/* Each of the tables starts with a time and a thread. */
static void scan_table(struct gathering *gathering, enum table table,
                       void (*add)(struct evidence *evidence, const void *row))
{
    const struct query *query = &gathering->evidence->subject->query;
    const struct schema_table *schema = &schema_tables[table];
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {.profile = gathering->evidence->profile,
                                .table = table,
                                .from_ns = query->from_ns,
                                .to_ns = query_end_ns(query)};
    while (profile_scan_next(&scan)) {
        for (size_t i = 0; i < scan.row_count; i++) {
            const void *row = (const char *)scan.rows + i * schema->row_bytes;
            uint64_t time_ns =
                profile_part_time(scan.part, schema_get_number(schema->columns, row));
            uint32_t thread = (uint32_t)schema_get_number(schema->columns + 1, row);
            if (gathering->keeps_all ||
                id_map_get(&gathering->kept_samples, sample_key(thread, time_ns)))
                add(gathering->evidence, row);
        }
    }
    if (scan.first_damage)
        report_warn(gathering->report,
                    "Some bursts could not be read, so hazards may be missing: %s.",
                    error_message(scan.first_damage));
}

static void add_times(struct evidence *evidence)
{
    VEC_EACH(bundle, &evidence->subject->selection.bundles) {
        struct site site = bundle_site(evidence->profile, bundle);
        uint32_t moved = instruction_at(evidence, site);
        uint32_t raw = instruction_at(evidence, (struct site){.address = site.address});
        evidence->instructions.items[moved].self_ns += bundle->time_ns;
        evidence->instructions.items[raw].has_run = true;
    }
}

static void gathering_release(struct gathering *gathering)
{
    id_map_release(&gathering->kept_samples);
}

struct error *evidence_gather(const struct subject *subject, struct report *report,
                              struct evidence *out)
{
    out->subject = subject;
    out->profile = subject->selection.profile;
    if (!evidence_was_recorded(out->profile))
        return NULL;
    listings_open(out->profile, &out->listings);
    VEC_EXTEND(&out->instructions, 1);
    CLEANUP(gathering_release) struct gathering gathering = {.evidence = out, .report = report};
    TRY(choose_samples(&gathering));
    scan_table(&gathering, TABLE_BURSTS, add_burst);
    scan_table(&gathering, TABLE_BURST_ACCESSES, add_access);
    scan_table(&gathering, TABLE_BURST_HITS, add_hit);
    add_times(out);
    return NULL;
}

void evidence_release(struct evidence *evidence)
{
    VEC_EACH(filter, &evidence->frame_filters)
        filter_release(filter);
    vec_release(&evidence->frame_filters);
    listings_release(&evidence->listings);
    vec_release(&evidence->instructions);
    vec_release(&evidence->patterns);
    interner_release(&evidence->instruction_keys);
    interner_release(&evidence->pattern_keys);
    id_map_release(&evidence->instructions_by_address);
}

const struct met_instruction *evidence_in_listing(const struct evidence *evidence,
                                                  const struct listing *listing, uint32_t index)
{
    if (evidence->instructions.count == 0)
        return NULL;
    const struct location_row *locations = profile_rows(evidence->profile, TABLE_LOCATIONS);
    uint32_t location = frame_outermost_location(evidence->profile, listing->locations[index]);
    struct instruction_key key = key_of(evidence, listing->module, locations[location].function,
                                        listing->graph.instructions.items[index].vaddr);
    uint32_t position = interner_find(&evidence->instruction_keys, &key, sizeof key);
    return position ? &evidence->instructions.items[position] : NULL;
}

/* std::atomic and std::vector make the access, but the line that calls them decides it. */
static bool is_library_header(const char *path)
{
    static const char *const marks[] = {"/usr/include/", "/include/c++/", "/lib/gcc/",
                                        "/lib/clang/",   "/rustc/",       "/rustlib/",
                                        "/usr/src/rustc"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (strstr(path, marks[i]))
            return true;
    }
    return false;
}

struct frame evidence_frame(const struct evidence *evidence, uint32_t address)
{
    const struct file_row *files = profile_rows(evidence->profile, TABLE_FILES);
    struct frame frame = frame_at(evidence->profile, (struct site){.address = address},
                                  !evidence->subject->query.folds_inlines);
    while (frame.host && (frame.line == 0 || is_library_header(files[frame.file].path)))
        frame_step_out(evidence->profile, &frame);
    return frame;
}

bool evidence_shows(struct evidence *evidence, uint32_t address)
{
    struct frame shown = evidence_frame(evidence, address);
    VEC_EACH(filter, &evidence->frame_filters) {
        if (!filter_keeps(filter, filter->use.key->of_frame(&filter->use, &shown)))
            return false;
    }
    struct frame innermost = frame_at(evidence->profile, (struct site){.address = address}, true);
    return !evidence->subject->set.name || subject_has_frame(evidence->subject, &innermost);
}

void evidence_warn(const struct evidence *evidence, struct report *report)
{
    const struct burst_totals *totals = &evidence->totals;
    if (!evidence_was_recorded(evidence->profile)) {
        report_warn(report,
                    "This result holds no addresses; record with '--analysis memory-access'.");
        return;
    }
    if (totals->count < FEW_BURST_COUNT)
        report_warn(report,
                    "Only %" PRIu64 " bursts were followed, which is too few to rule a hazard out. "
                    "They start at samples in 64-bit user code; record a longer run.",
                    totals->count);
    if (report_percent(totals->stale_count, totals->count) > POOR_PERCENT)
        report_warn(report, "The recorder fell behind, so most bursts could read no memory but the "
                            "stack and hazards may be missing; record on a less busy machine.");
    else if (report_percent(totals->access_count - totals->known_count, totals->access_count) >
             POOR_PERCENT)
        report_warn(report,
                    "The address of most accesses was not known, as they are masked, thread-local, "
                    "or computed from vectors or unreadable memory. Hazards there may be missing.");
}
