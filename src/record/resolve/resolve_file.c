#include "record/resolve/resolve_file.h"

#include "record/size_limit.h"
#include "store/merger.h"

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
                             const struct resolver_options *options,
                             const struct store_batch *batch)
{
    CLEANUP(os_output_cleanup) struct os_output *draft = NULL;
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    TRY(os_output_create_draft(path, &draft));
    TRY(store_writer_extend(draft, result, &writer));
    TRY(store_writer_commit(writer, batch));
    TRY(resolve_file_finish(os_output_path(draft), options, writer));
    return os_output_publish(draft);
}

static struct error *find_more(const struct store_reader *result,
                               const struct resolver_options *options, bool wants_sources,
                               struct store_batch *batch)
{
    struct resolver_options own = *options;
    own.is_later = true;
    own.no_sources |= !wants_sources && store_reader_statistic(result, STATISTIC_NO_SOURCES);

    CLEANUP(resolver_cleanup) struct resolver *resolver = resolver_create(&own);
    return resolver_complete(resolver, result, batch);
}

static struct error *resolve_parts(const char *path, const struct members *members,
                                   const struct resolver_options *options, bool wants_sources,
                                   bool *changed_out)
{
    CLEANUP(os_output_cleanup) struct os_output *draft = NULL;
    CLEANUP(merger_cleanup) struct merger *merger = NULL;
    if (members->problems.count)
        return error_new(ERROR_CORRUPT, "%s", members->problems.items[0]);
    TRY(os_output_create_draft(path, &draft));
    TRY(merger_create(draft, &merger));
    VEC_EACH(member, &members->list) {
        CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
        TRY(find_more(member->reader, options, wants_sources, batch));
        *changed_out |= adds_anything(batch);
        TRY(merger_add(merger, member, adds_anything(batch) ? batch : NULL));
    }
    TRY(merger_finish(merger));
    return *changed_out ? os_output_publish(draft) : NULL;
}

struct error *resolve_file(const char *path, const struct resolver_options *options,
                           bool wants_sources, bool *changed_out)
{
    if (os_output_is_open(path))
        return error_new(ERROR_FAILED, "%s is still being recorded; resolve it when that has ended",
                         path);
    CLEANUP(members_release) struct members members = {0};
    TRY(members_add(&members, path));
    *changed_out = false;
    if (members.merged_files.count) {
        TRY_CONTEXT(resolve_parts(path, &members, options, wants_sources, changed_out),
                    "the result is unchanged");
        return NULL;
    }
    const struct store_reader *result = members.list.items->reader;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    TRY(find_more(result, options, wants_sources, batch));
    *changed_out = adds_anything(batch);
    if (*changed_out)
        TRY_CONTEXT(replace(path, result, options, batch), "the result is unchanged");
    return NULL;
}

struct error *resolve_file_in_writing(const char *path, struct resolver *resolver,
                                      uint64_t limit_bytes, struct store_writer *writer)
{
    CLEANUP(store_reader_cleanup) struct store_reader *result = NULL;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    TRY(store_reader_open(path, &result));
    TRY(resolver_complete(resolver, result, batch));
    return size_limit_commit_resolved(limit_bytes, batch, writer);
}

struct error *resolve_file_finish(const char *path, const struct resolver_options *options,
                                  struct store_writer *writer)
{
    if (options->add_sums)
        TRY(options->add_sums(path, writer));
    return store_writer_finish(writer);
}
