/* trace_profiles.c: samples as V8 writes them, which is how Perfetto and Chrome's DevTools read
 * them: for each thread a Profile event, and then chunks of new nodes and of samples. */
#include "base/units.h"
#include "export/thread_runs.h"
#include "export/trace.h"

enum {
    CHUNK_SAMPLE_COUNT = 4096,
    ROOT_ID = 1, /* Added to every node's id too. */
};

#define CATEGORY "disabled-by-default-v8.cpu_profiler"

struct writer {
    struct trace *trace;
    struct id_map written_nodes; /* By thread and node. */
    VEC(uint64_t) latest_us;     /* By thread. */
    VEC(const struct timed_sample *) chunk;
    VEC(uint32_t) path;
};

static void writer_release(struct writer *writer)
{
    id_map_release(&writer->written_nodes);
    vec_release(&writer->latest_us);
    vec_release(&writer->chunk);
    vec_release(&writer->path);
}

static void open_data(struct trace *trace, const char *name, const struct timed_sample *at)
{
    trace_open(trace, &(struct trace_event){"P", CATEGORY, name, trace_thread(trace, at->thread),
                                            at->time_ns});
    trace_id(trace, at->thread);
    json_open_object(&trace->json, "args");
    json_open_object(&trace->json, "data");
}

static void close_data(struct trace *trace)
{
    json_close_object(&trace->json);
    json_close_object(&trace->json);
    trace_close(trace);
}

static void write_node(struct trace *trace, uint32_t node)
{
    const struct stack_tree *tree = &trace->data.stacks;
    const struct tree_function *function = stack_tree_function_of(tree, node);
    struct json *json = &trace->json;
    json_open_object(json, NULL);
    json_count(json, "id", ROOT_ID + (uint64_t)node);
    if (node)
        json_count(json, "parent", ROOT_ID + (uint64_t)tree->nodes.items[node].parent);
    json_open_object(json, "callFrame");
    json_text(json, "functionName", node ? function->name : "(root)");
    json_text(json, "url", *function->file ? function->file : function->module);
    json_count(json, "scriptId", 0);
    json_cell(json, "lineNumber", cell_integer((int64_t)function->line - 1)); /* From 0. */
    json_cell(json, "columnNumber", cell_integer(-1));
    json_close_object(json);
    json_close_object(json);
    export_output_drain(trace->job->output, &json->text, false);
}

/* Callers first. Node 0 is its own parent, so the walk ends there. */
static void write_new_nodes(struct writer *writer, const struct timed_sample *sample)
{
    const struct tree_node *nodes = writer->trace->data.stacks.nodes.items;
    for (uint32_t node = sample->node;
         !id_map_get(&writer->written_nodes, id_map_pair(sample->thread, node));
         node = nodes[node].parent) {
        id_map_intern(&writer->written_nodes, id_map_pair(sample->thread, node));
        VEC_PUSH(&writer->path, node);
    }
    while (writer->path.count > 0)
        write_node(writer->trace, writer->path.items[--writer->path.count]);
}

static void write_chunk(struct writer *writer)
{
    struct trace *trace = writer->trace;
    struct json *json = &trace->json;
    const struct timed_sample *first = writer->chunk.items[0];
    uint64_t *latest_us = &writer->latest_us.items[first->thread];
    if (!id_map_get(&writer->written_nodes, id_map_pair(first->thread, 0))) {
        *latest_us = first->time_ns / NS_PER_US;
        open_data(trace, "Profile", first);
        json_count(json, "startTime", *latest_us);
        close_data(trace);
    }
    open_data(trace, "ProfileChunk", writer->chunk.items[writer->chunk.count - 1]);
    json_open_object(json, "cpuProfile");
    json_open_array(json, "nodes");
    VEC_EACH(sample, &writer->chunk)
        write_new_nodes(writer, *sample);
    json_close_array(json);
    json_open_array(json, "samples");
    VEC_EACH(sample, &writer->chunk)
        json_count(json, NULL, ROOT_ID + (uint64_t)(*sample)->node);
    json_close_array(json);
    json_close_object(json);
    json_open_array(json, "timeDeltas");
    VEC_EACH(sample, &writer->chunk) {
        uint64_t time_us = (*sample)->time_ns / NS_PER_US;
        json_cell(json, NULL, cell_integer((int64_t)(time_us - *latest_us)));
        *latest_us = time_us;
    }
    json_close_array(json);
    close_data(trace);
    writer->chunk.count = 0;
}

/* These samples have no weights, so they cannot stand for waits or [kernel] time. */
static void write_run(void *context, const struct thread_run *run)
{
    struct writer *writer = context;
    trace_thread(writer->trace, run->samples->thread);
    for (size_t i = 0; i < run->count; i++) {
        if (run->samples[i].was_taken)
            VEC_PUSH(&writer->chunk, &run->samples[i]);
        if (writer->chunk.count == CHUNK_SAMPLE_COUNT)
            write_chunk(writer);
    }
    if (writer->chunk.count > 0)
        write_chunk(writer);
}

struct error *trace_write_profiles(struct trace *trace)
{
    CLEANUP(writer_release) struct writer writer = {.trace = trace};
    VEC_EXTEND(&writer.latest_us, (size_t)profile_count(trace->job->profile, TABLE_THREADS) + 1);
    return thread_runs_visit(trace->job, &trace->data.stacks, write_run, &writer);
}
