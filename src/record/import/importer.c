#include "record/import/importer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "record/committer.h"
#include "record/import/binaries.h"
#include "record/import/import_facts.h"
#include "record/import/kernel_list.h"
#include "record/import/origin.h"
#include "record/resolve/resolve_file.h"
#include "record/transcriber.h"

/* Commits start small, so that even for a short recording the committer works while we read. After
 * the first it has symbol tables to load. */
#define FIRST_COMMIT_BYTES (16 * KIB)
#define SECOND_COMMIT_BYTES (192 * KIB)
#define LARGEST_COMMIT_BYTES (2 * MIB)
/* No target runs meanwhile, so reading pages again costs only a little of our own time. */
#define PAGE_LIMIT_BYTES (32 * MIB)

struct importer {
    const struct import_options *options;
    struct perf_data *data;
    struct transcriber *transcriber;
    struct past_binaries binaries;
    struct store_writer *writer;
    struct resolver *resolver;
    struct committer *committer;
    VEC(struct object_file *)
    objects; /* Those that the resolver borrows, once the transcriber has gone. */
    struct kernel_list kernel_list; /* Filled before the commit that brings the kernel's module. */
    uint64_t commit_bytes;
    bool has_sought_kernel, has_judged_host;
};

void importer_destroy(struct importer *importer)
{
    if (!importer)
        return;
    if (importer->committer)
        error_destroy(committer_stop(importer->committer));
    store_writer_destroy(importer->writer);
    resolver_destroy(importer->resolver);
    transcriber_destroy(importer->transcriber);
    VEC_EACH(object, &importer->objects)
        object_file_close(*object);
    vec_release(&importer->objects);
    past_binaries_release(&importer->binaries);
    perf_data_close(importer->data);
    kernel_list_release(&importer->kernel_list);
    free(importer);
}

static void submit(struct importer *importer)
{
    struct transcriber *transcriber = importer->transcriber;
    const struct module *kernel = transcriber->modules.kernel;
    if (kernel && kernel->id && !importer->has_sought_kernel) {
        importer->has_sought_kernel = true;
        CLEANUP(error_cleanup)
        struct error *failure =
            kernel_list_find(perf_data_facts(importer->data), importer->options->kallsyms_path,
                             &importer->kernel_list);
        if (failure)
            modules_add_problem(&transcriber->modules, kernel, error_message(failure));
    }
    committer_submit(importer->committer, transcriber->batch, &transcriber->modules.new_objects,
                     &transcriber->jit.names);
}

static void receive(void *context, const struct capture_event *event)
{
    struct importer *importer = context;
    struct transcriber *transcriber = importer->transcriber;
    if (!importer->has_judged_host) { /* A pipe has named it by now. */
        importer->has_judged_host = true;
        transcriber->jit.reading.is_elsewhere =
            !origin_is_this_host(perf_data_facts(importer->data));
    }
    struct capture_sink sink = transcriber_sink(transcriber);
    capture_emit(&sink, event);
    if (event->kind == CAPTURE_SAMPLE &&
        store_batch_size_bytes(transcriber->batch) >= importer->commit_bytes) {
        importer->commit_bytes = MAX(importer->commit_bytes * 5 / 4, SECOND_COMMIT_BYTES);
        importer->commit_bytes = MIN(importer->commit_bytes, LARGEST_COMMIT_BYTES);
        transcriber_mark_progress(transcriber, transcriber->latest_ns);
        submit(importer);
    }
}

static struct error *start(struct importer *importer, struct os_output *output)
{
    const struct import_options *options = importer->options;
    TRY(perf_data_open(options->path, (struct capture_sink){receive, importer}, &importer->data));
    importer->transcriber = transcriber_create(0, true);
    struct modules *modules = &importer->transcriber->modules;
    importer->binaries = (struct past_binaries){.modules = modules,
                                                .facts = perf_data_facts(importer->data),
                                                .search = &options->resolver.search};
    modules->finder = past_binaries_finder(&importer->binaries);
    importer->transcriber->jit.reading.is_past = true;

    struct resolver_options resolving = options->resolver;
    resolving.kernel_table = &importer->kernel_list.table;
    resolving.page_limit_bytes = PAGE_LIMIT_BYTES;
    importer->resolver = resolver_create(&resolving);
    TRY(store_writer_create(output, &importer->writer));
    return committer_start(importer->writer, NULL, importer->resolver, &importer->committer);
}

static struct error *transcribe(struct importer *importer)
{
    for (bool has_more = true; has_more;) {
        TRY(perf_data_step(importer->data, &has_more));
        if (committer_has_failed(importer->committer))
            return committer_stop(TAKE(importer->committer));
    }
    struct transcriber *transcriber = importer->transcriber;
    TRY(import_facts_add(transcriber->batch, importer->data,
                         transcriber->walker.walk.frameless_count));
    /* That programs outlive perf is nothing to warn of. */
    processes_end_all(&transcriber->processes, transcriber->latest_ns);
    transcriber_finish(transcriber, transcriber->latest_ns, 0, 0);
    submit(importer);
    return committer_stop(TAKE(importer->committer));
}

/* The second pass needs neither the input, the transcriber's tables, nor most pages of the
 * binaries. */
static void shed_memory(struct importer *importer)
{
    VEC_EACH(module, &importer->transcriber->modules.all) {
        if (!(*module)->object)
            continue;
        const struct os_mapping *mapping = object_file_mapping((*module)->object);
        if (mapping)
            os_mapping_let_go(mapping, 0, os_mapping_bytes(mapping).size_bytes);
        VEC_PUSH(&importer->objects, TAKE((*module)->object));
    }
    transcriber_destroy(TAKE(importer->transcriber));
    perf_data_close(TAKE(importer->data));
}

struct error *importer_read(const struct import_options *options, struct os_output *output,
                            struct importer **out)
{
    CLEANUP(importer_cleanup) struct importer *importer = MEMORY_NEW(struct importer);
    importer->options = options;
    importer->commit_bytes = FIRST_COMMIT_BYTES;
    const char *name = strcmp(options->path, "-") == 0 ? "standard input" : options->path;
    TRY_CONTEXT(start(importer, output), "importing %s", name);
    TRY_CONTEXT(transcribe(importer), "importing %s", name);
    shed_memory(importer);
    *out = TAKE(importer);
    return NULL;
}

struct error *importer_finish(struct importer *importer, const char *path)
{
    TRY(resolve_file_in_writing(path, importer->resolver, 0, importer->writer));
    resolver_destroy(TAKE(importer->resolver));
    return resolve_file_finish(path, &importer->options->resolver, importer->writer);
}
