#include "record/import/import_facts.h"

#include <inttypes.h>

#include "record/import/origin.h"
#include "record/notes.h"

static struct error *explain_emptiness(const struct perf_data *data)
{
    const struct perf_tally *tally = perf_data_tally(data);
    if (*perf_data_incomplete_reason(data))
        return error_new(ERROR_CORRUPT, "it gives no samples: %s",
                         perf_data_incomplete_reason(data));
    if (tally->malformed_count)
        return error_new(ERROR_CORRUPT,
                         "it gives no samples, and %" PRIu64 " of its records are damaged; copy it "
                         "again, or record again",
                         tally->malformed_count);
    CLEANUP(text_release) struct text others = {0};
    if (tally->unsupported_count)
        text_append_string(&others, ", but records that are not supported: ");
    perf_tally_name_unsupported(tally, &others);
    return error_new(ERROR_UNSUPPORTED,
                     "it holds no samples%s; sample a longer run with 'perf record'",
                     text_string(&others));
}

static void add_machine(struct store_batch *batch, const struct perf_facts *facts)
{
    CLEANUP(arena_release) struct arena arena = {0};
    store_batch_set_property(batch, PROPERTY_VERSION, HOTSPUR_VERSION);
    store_batch_set_property(batch, PROPERTY_COLLECTOR, "import");
    store_batch_set_property(batch, PROPERTY_COMMAND, facts->command);
    store_batch_set_property(batch, PROPERTY_HOST, facts->host);
    store_batch_set_property(batch, PROPERTY_SYSTEM, origin_system(facts, &arena));
    store_batch_set_property(batch, PROPERTY_CPU_MODEL,
                             *facts->cpu_model ? facts->cpu_model : facts->architecture);
    store_batch_set_statistic(batch, STATISTIC_CPU_COUNT, facts->cpu_count);
}

static void add_sampling(struct store_batch *batch, const struct perf_attributes *attributes,
                         const struct perf_tally *tally)
{
    uint64_t frequency_hz = 0;
    bool samples_kernel = false;
    VEC_EACH(attribute, &attributes->all) {
        if (attribute->number && !frequency_hz)
            frequency_hz = attribute->frequency_hz;
        samples_kernel |= attribute->number && attribute->samples_kernel;
    }
    store_batch_set_statistic(batch, STATISTIC_FREQUENCY_HZ, frequency_hz);
    store_batch_set_statistic(batch, STATISTIC_KERNEL_SAMPLED, samples_kernel);
    store_batch_set_statistic(batch, STATISTIC_START_NS, tally->first_ns);
    store_batch_set_statistic(batch, STATISTIC_STACK_SOURCE,
                              tally->copy_count > tally->chain_count ? STACK_SOURCE_PERF_COPIES
                              : tally->chain_count                   ? STACK_SOURCE_PERF_CHAINS
                                                                     : STACK_SOURCE_NONE);
    if (!samples_kernel)
        notes_add(batch, "perf sampled user code only, so time in the kernel is left out of every "
                         "total; 'hotspur record' accounts for it");
}

static void add_omissions(struct store_batch *batch, const struct perf_data *data)
{
    const struct perf_tally *tally = perf_data_tally(data);
    store_batch_set_statistic(batch, STATISTIC_UNSUPPORTED_RECORDS,
                              tally->unsupported_count + tally->malformed_count);
    CLEANUP(text_release) struct text kinds = {0};
    perf_tally_name_unsupported(tally, &kinds);
    if (tally->unsupported_count)
        notes_add(batch, "%" PRIu64 " unsupported record%s of the perf.data %s skipped: %s",
                  tally->unsupported_count, tally->unsupported_count == 1 ? "" : "s",
                  tally->unsupported_count == 1 ? "was" : "were", text_string(&kinds));
    if (tally->malformed_count)
        notes_add(batch,
                  "%" PRIu64 " of the perf.data's records were skipped, as they are damaged or of "
                  "no known event, so samples may be missing; copy it again, or record again",
                  tally->malformed_count);
    if (tally->branch_stack_count)
        notes_add(batch, "The branch stacks of %" PRIu64 " samples are not used",
                  tally->branch_stack_count);
    if (tally->foreign_copy_count)
        notes_add(batch,
                  "The stack copies of %" PRIu64 " samples are of %s code, which hotspur cannot "
                  "unwind; record with 'perf record --call-graph fp' to see callers",
                  tally->foreign_copy_count, perf_data_facts(data)->architecture);
    if (*perf_data_incomplete_reason(data))
        store_batch_set_property(batch, PROPERTY_INCOMPLETE, perf_data_incomplete_reason(data));
}

struct error *import_facts_add(struct store_batch *batch, const struct perf_data *data,
                               uint64_t frameless_count)
{
    const struct perf_tally *tally = perf_data_tally(data);
    if (!tally->sample_count)
        return explain_emptiness(data);
    add_machine(batch, perf_data_facts(data));
    add_omissions(batch, data);
    add_sampling(batch, perf_data_attributes(data), tally);
    if (frameless_count * 100 > tally->sample_count)
        notes_add(batch,
                  "In %" PRIu64 " call chains the innermost function had made no frame, so frame "
                  "pointers skip its caller or go astray; 'perf record --call-graph dwarf' and "
                  "'hotspur record' need none",
                  frameless_count);
    return NULL;
}
