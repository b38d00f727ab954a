#include "record/resolve_file.h"

/* Files, functions and locations count only through the rows that refer to them. */
static bool adds_anything(const struct store_batch *batch)
{
    size_t count = 0;
    for (enum table table = 0; table < TABLE_COUNT && !count; table++) {
        if (table != TABLE_FILES && table != TABLE_FUNCTIONS && table != TABLE_LOCATIONS)
            store_batch_rows(batch, table, &count);
    }
    return count;
}

static struct error *replace(const char *path, const struct store_reader *result,
                             const struct store_batch *batch)
{
    CLEANUP(os_output_cleanup) struct os_output *draft = NULL;
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    TRY(os_output_create_draft(path, &draft));
    TRY(store_writer_extend(draft, result, &writer));
    TRY(store_writer_commit(writer, batch));
    TRY(store_writer_finish(writer));
    return os_output_publish(draft);
}

struct error *resolve_file(const char *path, const struct resolver_options *options,
                           bool wants_sources, bool *changed_out)
{
    if (os_output_is_open(path))
        return error_new(ERROR_FAILED, "%s is still being recorded; resolve it when that has ended",
                         path);
    CLEANUP(store_reader_cleanup) struct store_reader *result = NULL;
    TRY(store_reader_open(path, &result));
    struct resolver_options own = *options;
    own.is_later = true;
    own.no_sources |= !wants_sources && store_reader_statistic(result, STATISTIC_NO_SOURCES);

    CLEANUP(resolver_cleanup) struct resolver *resolver = resolver_create(&own);
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    TRY(resolver_complete(resolver, result, batch));
    *changed_out = adds_anything(batch);
    if (*changed_out)
        TRY_CONTEXT(replace(path, result, batch), "the result is unchanged");
    return NULL;
}

struct error *resolve_file_in_writing(const char *path, struct resolver *resolver,
                                      struct store_writer *writer)
{
    CLEANUP(store_reader_cleanup) struct store_reader *result = NULL;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    TRY(store_reader_open(path, &result));
    TRY(resolver_complete(resolver, result, batch));
    return store_writer_commit(writer, batch);
}
