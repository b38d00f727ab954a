/* perf_data_target.c: a perf.data, taken as far as the rows of a result. It is the work of
 * record/import/importer.c without the second thread, which would make runs differ. */
#include "mutation.h"
#include "record/import/binaries.h"
#include "record/import/import_facts.h"
#include "rows.h"

static void transcribe(struct perf_data *data, struct transcriber *transcriber)
{
    for (bool has_more = true; has_more;) {
        if (!fuzz_accepts(perf_data_step(data, &has_more)))
            return;
    }
    if (fuzz_accepts(import_facts_add(transcriber->batch, data, 0)))
        rows_finish_and_verify(transcriber);
}

static void run(struct bytes input)
{
    struct transcriber *transcriber = transcriber_create(0, true);
    transcriber->jit.reading.is_past = transcriber->jit.reading.is_elsewhere = true;
    const struct debug_search search = {0};
    CLEANUP(past_binaries_release)
    struct past_binaries binaries = {.modules = &transcriber->modules, .search = &search};
    transcriber->modules.finder = past_binaries_finder(&binaries);
    CLEANUP(perf_data_cleanup) struct perf_data *data = NULL;
    if (fuzz_accepts(perf_data_open(fuzz_file(input), transcriber_sink(transcriber), &data))) {
        binaries.facts = perf_data_facts(data);
        transcribe(data, transcriber);
    }
    transcriber_destroy(transcriber);
}

/* Half of the changes go to the header and the attributes, which say how all else is read. */
static bool mutate(struct mutation *mutation)
{
    size_t reach_bytes = random_below(&mutation->random, 2) ? 512 : SIZE_MAX;
    return mutation_overwrite(mutation, 0, MIN(mutation->size_bytes, reach_bytes));
}

const struct fuzz_target perf_data_target = {"perf_data", run, mutate};
