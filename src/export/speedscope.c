/* speedscope.c: speedscope's own format, with one sampled profile for each thread. */
#include "base/units.h"
#include "export/thread_runs.h"
#include "render/json_writer.h"

struct writer {
    struct export_job *job;
    struct stack_tree tree;
    struct json json;
    VEC(uint32_t) path;
    uint64_t profile_count, busiest, busiest_weight;
};

static void writer_release(struct writer *writer)
{
    stack_tree_release(&writer->tree);
    json_release(&writer->json);
    vec_release(&writer->path);
}

static void drain(struct writer *writer)
{
    export_output_drain(writer->job->output, &writer->json.text, false);
}

/* Root first, by places in `shared.frames`, which are the functions. */
static void write_stack(struct writer *writer, uint32_t node)
{
    const struct tree_node *nodes = writer->tree.nodes.items;
    for (; node; node = nodes[node].parent)
        VEC_PUSH(&writer->path, nodes[node].function - 1);
    json_open_array(&writer->json, NULL);
    while (writer->path.count > 0)
        json_count(&writer->json, NULL, writer->path.items[--writer->path.count]);
    json_close_array(&writer->json);
    drain(writer);
}

static const char *name_of(const struct export_job *job, const struct thread_run *run)
{
    const char *name = export_thread_name(job, run->samples->thread);
    return run->is_one_of_several ? arena_printf(&job->report->arena, "%s, from %.3f s", name,
                                                 units_seconds(run->samples->time_ns))
                                  : name;
}

static void write_profile(void *context, const struct thread_run *run)
{
    struct writer *writer = context;
    struct json *json = &writer->json;
    json_open_object(json, NULL);
    json_text(json, "type", "sampled");
    json_text(json, "name", name_of(writer->job, run));
    json_text(json, "unit", writer->job->selection.unit ? "none" : "nanoseconds");
    json_open_array(json, "samples");
    for (size_t i = 0; i < run->count; i++)
        write_stack(writer, run->samples[i].node);
    json_close_array(json);
    uint64_t total = 0;
    json_open_array(json, "weights");
    for (size_t i = 0; i < run->count; i++) {
        json_count(json, NULL, run->samples[i].weight);
        total += run->samples[i].weight;
        drain(writer);
    }
    json_close_array(json);
    json_count(json, "startValue", 0);
    json_count(json, "endValue", total);
    json_close_object(json);
    writer->busiest = total > writer->busiest_weight ? writer->profile_count : writer->busiest;
    writer->busiest_weight = MAX(writer->busiest_weight, total);
    writer->profile_count++;
}

static void write_frames(struct writer *writer)
{
    struct json *json = &writer->json;
    json_open_object(json, "shared");
    json_open_array(json, "frames");
    for (size_t id = 1; id < writer->tree.functions.count; id++) {
        const struct tree_function *function = &writer->tree.functions.items[id];
        json_open_object(json, NULL);
        json_text(json, "name", function->name);
        json_text(json, "file", *function->file ? function->file : function->module);
        if (function->line)
            json_count(json, "line", function->line);
        json_close_object(json);
        drain(writer);
    }
    json_close_array(json);
    json_close_object(json);
}

static struct error *write_speedscope(struct export_job *job)
{
    CLEANUP(writer_release) struct writer writer = {.job = job};
    stack_tree_start(job->profile, !job->query->folds_inlines, TREE_BY_FUNCTION, &writer.tree);
    struct json *json = &writer.json;
    json_open_object(json, NULL);
    json_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_text(json, "exporter", "hotspur@" HOTSPUR_VERSION);
    json_text(json, "name", job->report->title);
    json_open_array(json, "profiles");
    TRY(thread_runs_visit(job, &writer.tree, write_profile, &writer));
    json_close_array(json);
    json_count(json, "activeProfileIndex", writer.busiest);
    write_frames(&writer);
    json_close_object(json);
    text_append_char(&json->text, '\n');
    export_output_drain(job->output, &json->text, true);
    return NULL;
}

const struct export_format speedscope_format = {
    .name = "speedscope",
    .summary = "Each thread's samples in order of time, for speedscope",
    .holds_only_samples = true,
    .write = write_speedscope,
};
