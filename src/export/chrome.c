/* chrome.c: the trace event format, as one JSON object with an event on each line. */
#include "export/thread_runs.h"
#include "export/trace.h"

static void write_samples(void *context, const struct thread_run *run)
{
    struct trace *trace = context;
    const struct export_job *job = trace->job;
    struct json *json = &trace->json;
    for (const struct timed_sample *at = run->samples; at < run->samples + run->count; at++) {
        json_start_line(json);
        json_open_object(json, NULL);
        json_text(json, "name", export_measure_name(job));
        json_count(json, "pid", trace->places[at->thread].pid);
        json_count(json, "tid", trace->places[at->thread].tid);
        if (at->cpu != SAMPLE_CPU_UNKNOWN)
            json_count(json, "cpu", at->cpu);
        trace_time(trace, "ts", at->time_ns);
        json_count(json, "sf", at->node);
        json_count(json, "weight", job->is_weighted ? export_amount(job, at->weight) : 1);
        trace_close(trace);
    }
}

static void write_stack_frames(struct trace *trace)
{
    const struct stack_tree *tree = &trace->data.stacks;
    struct json *json = &trace->json;
    CLEANUP(text_release) struct text id = {0};
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        text_set_length(&id, 0);
        text_printf(&id, "%u", (unsigned)node);
        json_start_line(json);
        json_open_object(json, id.data);
        json_text(json, "name", stack_tree_function_of(tree, node)->name);
        json_text(json, "category", stack_tree_function_of(tree, node)->module);
        text_set_length(&id, 0);
        text_printf(&id, "%u", (unsigned)tree->nodes.items[node].parent);
        if (tree->nodes.items[node].parent)
            json_text(json, "parent", id.data);
        trace_close(trace);
    }
}

static void write_facts(struct trace *trace)
{
    const struct report *report = trace->job->report;
    struct json *json = &trace->json;
    json_text(json, "exporter", "hotspur " HOTSPUR_VERSION);
    json_text(json, "title", report->title);
    json_open_array(json, "warnings");
    VEC_EACH(warning, &report->warnings)
        json_text(json, NULL, *warning);
    json_close_array(json);
}

/* Samples come twice. Today's viewers read the events, and `samples` is the format's own list, with
 * each one's CPU, weight and exact time. */
static struct error *write_chrome(struct export_job *job)
{
    CLEANUP(trace_release) struct trace trace = {0};
    TRY(trace_start(job, &trace));
    struct json *json = &trace.json;
    json_open_object(json, NULL);
    json_open_array(json, "traceEvents");
    TRY(trace_write_annotations(&trace));
    TRY(trace_write_states(&trace));
    TRY(trace_write_profiles(&trace));
    trace_write_names(&trace);
    json_close_array(json);
    json_open_array(json, "samples");
    TRY(thread_runs_visit(job, &trace.data.stacks, write_samples, &trace));
    json_close_array(json);
    json_open_object(json, "stackFrames");
    write_stack_frames(&trace);
    json_close_object(json);
    dataset_warn(&trace.data);
    json_open_object(json, "otherData");
    write_facts(&trace);
    json_close_object(json);
    json_close_object(json);
    text_append_char(&json->text, '\n');
    export_output_drain(job->output, &json->text, true);
    return NULL;
}

const struct export_format chrome_format = {
    .name = "chrome",
    .summary = "A timeline of samples, annotations and thread states, for Perfetto",
    .holds_only_samples = true,
    .write = write_chrome,
};
