/* svg.c: a flame graph that stands alone. Roots are at the bottom, and callees in order of name. */
#include <inttypes.h>

#include "base/hash.h"
#include "base/memory.h"
#include "export/flame_tree.h"
#include "export/svg_page.h"
#include "render/display.h"

enum {
    PAGE_WIDTH = 1200,
    MARGIN = 10,
    GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN,
    ROW_HEIGHT = 16,
    BASELINE = 12, /* From a row's top. */
    LABEL_INDENT = 3,
    LEAST_LETTER_COUNT = 3,
    SHORT_LETTER_COUNT = 16, /* In fewer, the start of a name says more than both ends. */
};

static const double letter_width = 7.25;
static const double default_min_percent = 0.01; /* A tenth of a pixel. */

struct box {
    uint32_t node, parent;
    const char *name;
    uint32_t depth;
    uint64_t start; /* The weight to its left. */
};

struct graph {
    struct export_job *job;
    struct flame_tree tree;
    VEC(struct box) boxes;
    uint64_t *total_counts; /* By node. */
    uint32_t depth_count;
    struct text out, scratch;
};

static void graph_release(struct graph *graph)
{
    flame_tree_release(&graph->tree);
    vec_release(&graph->boxes);
    memory_cleanup(&graph->total_counts);
    text_release(&graph->out);
    text_release(&graph->scratch);
}

static int compare_boxes(const void *one, const void *other)
{
    const struct box *a = one, *b = other;
    return a->parent != b->parent ? COMPARE(a->parent, b->parent) : strcmp(a->name, b->name);
}

/* Node 0 stands in for a root that has no name. */
static void choose_boxes(struct graph *graph)
{
    const struct query *query = graph->job->query;
    const struct flame_tree *tree = &graph->tree;
    const struct call_node *nodes = tree->calls.nodes.items;
    double min_percent = query->has_min_percent ? query->min_percent : default_min_percent;
    graph->total_counts = memory_alloc(tree->calls.nodes.count, sizeof *graph->total_counts);
    for (uint32_t id = (uint32_t)tree->calls.nodes.count - 1; id > 0; id--) {
        uint32_t parent = nodes[id].parent;
        graph->total_counts[id] += tree->self_counts[id];
        graph->total_counts[parent] += graph->total_counts[id];
        if (tree->names[id] &&
            report_percent(nodes[id].total_ns, graph->job->selection.time_ns) >= min_percent)
            VEC_PUSH(&graph->boxes,
                     (struct box){id, tree->names[parent] ? parent : 0, .name = tree->names[id]});
    }
    VEC_SORT(&graph->boxes, compare_boxes);
}

/* A parent's id is below its child's, so its box is placed before its children's. */
static void place_boxes(struct graph *graph)
{
    const struct call_node *nodes = graph->tree.calls.nodes.items;
    CLEANUP(memory_cleanup)
    struct {
        uint64_t start;
        uint32_t depth;
    } *next_child = memory_alloc(graph->tree.calls.nodes.count, sizeof *next_child);
    graph->depth_count = 1;
    VEC_EACH(box, &graph->boxes) {
        box->start = next_child[box->node].start = next_child[box->parent].start;
        box->depth = next_child[box->node].depth = next_child[box->parent].depth + 1;
        next_child[box->parent].start += nodes[box->node].total_ns;
        graph->depth_count = MAX(graph->depth_count, box->depth + 1);
    }
}

/* `text` is harmless, which leaves markup, and two characters that XML cannot hold. */
static void append_escaped(struct text *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>", *text)) {
            text_append_string(out, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;");
        } else if (text_starts_with(text, "\xef\xbf\xbe") ||
                   text_starts_with(text, "\xef\xbf\xbf")) {
            text += 2;
            text_append_string(out, *text == '\xbe' ? "\\ufffe" : "\\uffff");
        } else {
            text_append_char(out, *text);
        }
    }
}

/* Any text, in at most that many letters. */
static void append_fitted(struct graph *graph, const char *text, enum column_style style,
                          size_t letter_count)
{
    CLEANUP(text_release) struct text harmless = {0};
    display_append_harmless(&harmless, text, "");
    text_set_length(&graph->scratch, 0);
    display_append_shortened(&graph->scratch, text_string(&harmless), style, letter_count,
                             &(struct os_terminal){.has_unicode = true});
    append_escaped(&graph->out, text_string(&graph->scratch));
}

/* A name has one colour in every graph. What is no function, such as [kernel], is grey. */
static void append_colour(struct text *out, const struct box *box)
{
    uint64_t hash = hash_bytes(box->name, strlen(box->name));
    unsigned one = hash & 0xff, other = hash >> 8 & 0xff;
    if (*box->name == '[' || box->depth == 0)
        text_append_string(out, "#d0d3d8");
    else
        text_printf(out, "#%02x%02x%02x", 235 + other % 21, 130 + one * 90 / 255, 70 + other / 6);
}

static void append_title(struct graph *graph, const struct box *box, uint64_t weight)
{
    struct report *report = graph->job->report;
    uint64_t count = graph->total_counts[box->node];
    text_append_string(&graph->out, "<title>");
    append_escaped(&graph->out, box->name);
    text_append_string(&graph->out, " (");
    if (graph->job->query->time == QUERY_TIME_CPU)
        text_printf(&graph->out, "%" PRIu64 " sample%s, ", count, count == 1 ? "" : "s");
    append_fitted(graph, report_amount(report, weight), STYLE_TEXT, SIZE_MAX);
    text_printf(&graph->out, ", %.2f%%)</title>", report_percent(weight, report->whole_ns));
}

static void append_box(struct graph *graph, const struct box *box)
{
    uint64_t whole = graph->job->selection.time_ns;
    uint64_t weight = box->node ? graph->tree.calls.nodes.items[box->node].total_ns : whole;
    double start = report_percent(box->start, whole) / 100;
    double share = box->node ? report_percent(weight, whole) / 100 : 1;
    double x = MARGIN + start * GRAPH_WIDTH, width = share * GRAPH_WIDTH;
    uint32_t y = MARGIN + (graph->depth_count - 1 - box->depth) * ROW_HEIGHT;
    struct text *out = &graph->out;
    text_printf(out, "<g data-box=\"%" PRIu32 " %.10f %.10f\">", box->depth, start, share);
    append_title(graph, box, weight);
    text_printf(out, "<rect x=\"%.2f\" y=\"%" PRIu32 "\" width=\"%.2f\" height=\"%d\" fill=\"", x,
                y, width, ROW_HEIGHT - 1);
    append_colour(out, box);
    text_printf(out, "\"/><text x=\"%.2f\" y=\"%" PRIu32 "\">", x + LABEL_INDENT, y + BASELINE);
    double letter_count = (width - 2 * LABEL_INDENT) / letter_width;
    if (letter_count >= LEAST_LETTER_COUNT)
        append_fitted(graph, box->name,
                      letter_count < SHORT_LETTER_COUNT ? STYLE_TEXT : STYLE_FUNCTION,
                      (size_t)letter_count);
    text_append_string(out, "</text></g>\n");
    export_output_drain(graph->job->output, out, false);
}

/* The words lie below the graph, near its roots, where a reader starts: the title, a line for
 * details, and one for each warning. */
static void append_head(struct graph *graph)
{
    const struct report *report = graph->job->report;
    const size_t line_letters = (size_t)(GRAPH_WIDTH / letter_width), search_letters = 18;
    size_t title_y = MARGIN + ((size_t)graph->depth_count + 1) * ROW_HEIGHT;
    size_t y = title_y + ROW_HEIGHT;
    size_t height = y + report->warnings.count * ROW_HEIGHT + MARGIN;
    struct text *out = &graph->out;
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
                "viewBox=\"0 0 %d %zu\" data-letter=\"%g\">\n<style>\n%s</style>\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                "<text id=\"heading\" x=\"%d\" y=\"%zu\">",
                PAGE_WIDTH, height, PAGE_WIDTH, height, letter_width, svg_page_style, MARGIN,
                title_y);
    append_fitted(graph, report->title, STYLE_PATH, line_letters - search_letters);
    text_printf(out,
                "</text>\n<text id=\"search\" x=\"%d\" y=\"%zu\">Search</text>\n"
                "<text id=\"details\" x=\"%d\" y=\"%zu\">Click a frame to zoom, and the lowest to "
                "see all again.</text>\n",
                PAGE_WIDTH - MARGIN, title_y, MARGIN, y);
    VEC_EACH(warning, &report->warnings) {
        text_printf(out, "<text x=\"%d\" y=\"%zu\">warning: ", MARGIN, y += ROW_HEIGHT);
        append_fitted(graph, *warning, STYLE_TEXT, line_letters - strlen("warning: "));
        text_append_string(out, "</text>\n");
    }
}

static struct error *write_svg(struct export_job *job)
{
    CLEANUP(graph_release) struct graph graph = {.job = job};
    flame_tree_build(job, &graph.tree);
    choose_boxes(&graph);
    place_boxes(&graph);
    append_head(&graph);
    append_box(&graph, &(struct box){.name = "all"});
    VEC_EACH(box, &graph.boxes)
        append_box(&graph, box);
    text_printf(&graph.out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", svg_page_script);
    export_output_drain(job->output, &graph.out, true);
    return NULL;
}

const struct export_format svg_format = {
    .name = "svg",
    .summary = "A flame graph, with zoom and search in a browser",
    .default_keys = "",
    .frame_keys = "function",
    .write = write_svg,
};
