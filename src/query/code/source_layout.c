/* source_layout.c: see source_layout.h. */
#include "query/code/source_layout.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

enum {
    CONTEXT_LINE_COUNT = 2
};

struct planner {
    const struct profile *profile;
    const struct line_times *lines;
    struct source_layout *layout;
    struct arena *arena;
};

static struct source_page *page_of(const struct planner *planner, uint32_t file, bool is_own)
{
    struct source_layout *layout = planner->layout;
    uint32_t id = id_map_intern(&layout->page_ids, id_map_pair(file, is_own));
    if (id > layout->pages.count) {
        const struct source_row *sources = profile_rows(planner->profile, TABLE_SOURCES);
        struct source_text text = source_text_split(sources[file].text, planner->arena);
        VEC_PUSH(&layout->pages,
                 (struct source_page){.file = file, .text = text, .is_own = is_own});
    }
    return &layout->pages.items[id - 1];
}

static void add_text_range(struct source_page *page, uint64_t first, uint64_t last)
{
    first = MAX(first, 1);
    last = MIN(last, page->text.line_count);
    if (first <= last)
        VEC_PUSH(&page->ranges, (struct line_range){first, last});
}

static void add_timed_line(const struct planner *planner, const struct line_time *line)
{
    struct source_page *page = page_of(planner, line->file, line->is_own);
    page->heat_ns += line->heat_ns;
    VEC_PUSH(&page->ranges, (struct line_range){line->line, line->line});
    const struct function_row *functions = profile_rows(planner->profile, TABLE_FUNCTIONS);
    const struct function_row *function = &functions[line->function];
    bool is_in_body = line->is_own && function->line && function->line <= line->line &&
                      planner->lines->files[function->file] == line->file;
    if (line->line && !is_in_body)
        add_text_range(page, line->line - MIN(line->line, CONTEXT_LINE_COUNT),
                       (uint64_t)line->line + CONTEXT_LINE_COUNT);
}

static void note_line(const struct planner *planner, uint32_t function, uint32_t file,
                      uint32_t line, uint32_t *last_lines)
{
    const struct function_row *functions = profile_rows(planner->profile, TABLE_FUNCTIONS);
    const uint32_t *files = planner->lines->files;
    if (planner->lines->subject->set.functions[function] && file &&
        files[file] == files[functions[function].file])
        last_lines[function] = MAX(last_lines[function], line);
}

static void note_listing(const struct planner *planner, const struct listing *listing,
                         uint32_t *last_lines)
{
    const struct location_row *locations = profile_rows(planner->profile, TABLE_LOCATIONS);
    for (size_t i = 0; i < listing->graph.instructions.count; i++)
        for (uint32_t id = listing->locations[i]; id; id = locations[id].caller)
            note_line(planner, locations[id].function, locations[id].file, locations[id].line,
                      last_lines);
}

static size_t indent_of(const char *line)
{
    return strspn(line, " \t");
}

/* Debug info does not say where a function ends. Its last lines are those that are indented further
 * than its first, and the one that closes them. */
static size_t find_end(const struct source_text *text, size_t first, size_t last_with_code)
{
    if (last_with_code >= text->line_count)
        return last_with_code;
    size_t indent = indent_of(text->lines[first]), end = last_with_code;
    while (end < text->line_count && (indent_of(text->lines[end]) > indent || !*text->lines[end]))
        end++;
    const char *word = text->lines[end] + indent_of(text->lines[end]);
    bool closes = *word == '}' || strncasecmp(word, "end", strlen("end")) == 0;
    return closes || end == last_with_code ? end : end - 1;
}

static void add_bodies(const struct planner *planner, const struct code_times *code)
{
    const struct function_row *functions = profile_rows(planner->profile, TABLE_FUNCTIONS);
    size_t count = profile_count(planner->profile, TABLE_FUNCTIONS);
    CLEANUP(memory_cleanup) uint32_t *last_lines = memory_alloc(count + 1, sizeof *last_lines);
    VEC_EACH(line, &planner->lines->lines)
        note_line(planner, line->function, line->file, line->line, last_lines);
    VEC_EACH(listing, &code->listings.all)
        if (listing->is_sampled)
            note_listing(planner, listing, last_lines);
    for (size_t id = 1; id <= count; id++) {
        uint32_t first = functions[id].line;
        if (!first || last_lines[id] < first)
            continue;
        struct source_page *page =
            page_of(planner, planner->lines->files[functions[id].file], true);
        add_text_range(page, first, find_end(&page->text, first, last_lines[id]));
    }
}

static int compare_ranges(const void *left, const void *right)
{
    const struct line_range *a = left, *b = right;
    return COMPARE(a->first, b->first);
}

static void join_ranges(struct source_page *page)
{
    VEC_SORT(&page->ranges, compare_ranges);
    size_t count = 0;
    VEC_EACH(range, &page->ranges) {
        struct line_range *previous = count ? &page->ranges.items[count - 1] : NULL;
        if (previous && range->first <= (uint64_t)previous->last + 1)
            previous->last = MAX(previous->last, range->last);
        else
            page->ranges.items[count++] = *range;
    }
    page->ranges.count = count;
}

static int compare_pages(const void *left, const void *right)
{
    const struct source_page *a = left, *b = right;
    if (a->is_own != b->is_own)
        return COMPARE(b->is_own, a->is_own);
    return a->heat_ns != b->heat_ns ? COMPARE(b->heat_ns, a->heat_ns) : COMPARE(a->file, b->file);
}

void source_layout_make(const struct line_times *lines, const struct code_times *code,
                        uint64_t least_ns, struct arena *arena, struct source_layout *out)
{
    const struct planner planner = {lines->subject->selection.profile, lines, out, arena};
    VEC_EACH(line, &lines->lines)
        if (line->is_own || line->total_ns >= least_ns)
            add_timed_line(&planner, line);
    add_bodies(&planner, code);
    VEC_EACH(page, &out->pages)
        join_ranges(page);
    VEC_SORT(&out->pages, compare_pages);
}

void source_layout_release(struct source_layout *layout)
{
    VEC_EACH(page, &layout->pages)
        vec_release(&page->ranges);
    vec_release(&layout->pages);
    id_map_release(&layout->page_ids);
}
