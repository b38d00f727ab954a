/* sources.c: chooses and embeds the source files that the samples' stacks pass through. */
#include <string.h>

#include "base/units.h"
#include "record/embedding/embedding_state.h"
#include "record/resolve/source_check.h"

static const uint64_t LEAST_BUDGET_BYTES = 1 * MIB, BUDGET_BYTES_PER_SAMPLE = 128;

struct candidate {
    uint32_t file, module;
    uint32_t last_address; /* An address counts once, however many of its frames are in the file. */
    uint64_t sample_count;
    bool is_asked_for;
};

struct candidates {
    VEC(struct candidate) by_file;
};

static void add_location(const struct embedding *embedding, uint32_t module,
                         const struct resolution_address *address, uint32_t id,
                         struct candidates *candidates)
{
    while (id) {
        const struct location_row *location = resolution_location_row(embedding->resolution, id);
        id = location->caller;
        VEC_EXTEND(&candidates->by_file, (size_t)location->file + 1);
        struct candidate *candidate = &candidates->by_file.items[location->file];
        if (!location->file || candidate->last_address == address->id)
            continue;
        candidate->file = location->file;
        candidate->module = candidate->module ? candidate->module : module;
        candidate->last_address = address->id;
        candidate->sample_count += address->total_count;
        candidate->is_asked_for |= embedding->is_asked_for[address->id];
    }
}

static void gather(struct embedding *embedding, struct candidates *candidates)
{
    struct resolution *resolution = embedding->resolution;
    const struct store_reader *result = resolution_result(resolution);
    const struct symbol_row *old = store_reader_rows(result, TABLE_SYMBOLS);
    for (uint32_t module = 1; module <= store_reader_count(result, TABLE_MODULES); module++) {
        size_t count = 0;
        const struct resolution_address *all = resolution_addresses(resolution, module, &count);
        bool has_debug_info = count && resolution_has_debug_info(resolution, module);
        for (size_t i = 0; i < count; i++) {
            /* The result may have lines without it: of JIT code, or from an earlier pass. */
            uint32_t location =
                has_debug_info
                    ? resolution_address_location(resolution, module, &all[i])
                    : old[all[i].id <= store_reader_count(result, TABLE_SYMBOLS) ? all[i].id : 0]
                          .location;
            add_location(embedding, module, &all[i], location, candidates);
        }
    }
    VEC_EACH(function, &embedding->functions) {
        VEC_EACH(move, &function->moves)
            add_location(embedding, function->module, move->address,
                         embedding_move_location(resolution, function->module, move), candidates);
    }
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->sample_count != b->sample_count ? COMPARE(b->sample_count, a->sample_count)
                                              : COMPARE(a->file, b->file);
}

static enum source_state read_source(struct resolution *resolution,
                                     const struct candidate *candidate, struct text *text)
{
    if (resolution_options(resolution)->no_sources)
        return SOURCE_WITHHELD;
    const char *path = resolution_find_source(resolution, candidate->module, candidate->file);
    const struct module_row *modules =
        store_reader_rows(resolution_result(resolution), TABLE_MODULES);
    return path ? source_check_read(path, resolution_file_checksum(resolution, candidate->file),
                                    modules[candidate->module].modified_ns, text)
                : SOURCE_NOT_FOUND;
}

/* Gives the size of the text that the result then holds. */
static size_t embed(struct resolution *resolution, const struct candidate *candidate)
{
    const struct store_reader *result = resolution_result(resolution);
    const struct source_row *rows = store_reader_rows(result, TABLE_SOURCES);
    const struct source_row *old =
        &rows[candidate->file <= store_reader_count(result, TABLE_SOURCES) ? candidate->file : 0];
    CLEANUP(text_release) struct text text = {0};
    struct source_row row = {.file = candidate->file};
    if (old->state < SOURCE_CURRENT)
        row.state = read_source(resolution, candidate, &text);
    if (row.state >= SOURCE_CHANGED)
        row.text = (struct bytes){(const uint8_t *)text.data, text.length};
    /* Without its checksum at hand, a text that is known to differ must not pass for a better one.
     */
    bool is_same_text = text.length > 0 && text.length == old->text.size_bytes &&
                        memcmp(text.data, old->text.data, text.length) == 0;
    if (row.state <= old->state || (old->state == SOURCE_CHANGED && is_same_text))
        return old->text.size_bytes;
    store_batch_add(resolution_batch(resolution), TABLE_SOURCES, &row);
    return row.text.size_bytes;
}

void embedding_write_sources(struct embedding *embedding)
{
    struct resolution *resolution = embedding->resolution;
    struct candidates candidates = {0};
    gather(embedding, &candidates);
    VEC_SORT(&candidates.by_file, compare_candidates);
    uint64_t used_bytes = 0;
    uint64_t budget_bytes =
        MAX(LEAST_BUDGET_BYTES, BUDGET_BYTES_PER_SAMPLE * resolution_sample_count(resolution));
    VEC_EACH(candidate, &candidates.by_file) {
        bool is_chosen = used_bytes < budget_bytes || candidate->is_asked_for ||
                         embedding_matters(embedding, candidate->sample_count) ||
                         resolution_options(resolution)->embeds_all;
        if (candidate->file && is_chosen)
            used_bytes += embed(resolution, candidate);
    }
    vec_release(&candidates.by_file);
}
