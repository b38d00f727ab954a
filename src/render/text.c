/* text.c: a report as a page: its title, table, notes, sections and warnings. */
#include <string.h>

#include "render/display.h"
#include "render/paragraph.h"
#include "render/render.h"
#include "render/text_table.h"

enum {
    SECTION_INDENT = 2
};

struct page {
    const struct report *report;
    const struct os_terminal *terminal;
    FILE *out;
    bool has_content, has_warned;
};

/* Blocks are set apart by one blank line. */
static void start_block(struct page *page)
{
    if (page->has_content)
        fputc('\n', page->out);
    page->has_content = true;
}

static void write_line(const struct page *page, const char *text, const char *ink)
{
    paragraph_write(&(struct paragraph){.text = text, .ink = ink}, page->terminal, page->out);
}

static void write_warnings(struct page *page, size_t indent)
{
    VEC_EACH(warning, &page->report->warnings) {
        struct paragraph paragraph = {
            .indent = indent,
            .label = "warning:",
            .label_ink = INK_WARNING,
            .label_width = strlen("warning: "),
            .text = *warning,
        };
        paragraph_write(&paragraph, page->terminal, page->out);
    }
    page->has_warned = true;
}

static void write_section(struct page *page, const struct report_section *section)
{
    bool warns = section->holds_warnings && page->report->warnings.count > 0;
    if (!section->table && section->facts.count == 0 && !warns)
        return;
    start_block(page);
    size_t indent = section->title ? SECTION_INDENT : 0, label_width = 0;
    if (section->title)
        write_line(page, section->title, INK_HEADING);
    VEC_EACH(fact, &section->facts)
        label_width = MAX(label_width, fact->label ? display_width(fact->label) + 2 : 0);
    VEC_EACH(fact, &section->facts) {
        struct paragraph paragraph = {
            .indent = indent,
            .label = fact->label,
            .label_ink = INK_STRONG,
            .label_width = fact->label ? label_width : 0,
            .text = fact->text,
            .is_command = fact->is_command,
        };
        paragraph_write(&paragraph, page->terminal, page->out);
    }
    if (section->table)
        text_table_write(section->table, page->terminal, indent, page->out);
    if (warns)
        write_warnings(page, indent);
}

void render_text(const struct report *report, const struct os_terminal *terminal, FILE *out)
{
    struct page page = {.report = report, .terminal = terminal, .out = out};
    if (report->title) {
        start_block(&page);
        write_line(&page, report->title, INK_STRONG);
    }
    if (!report->is_told_in_sections) {
        start_block(&page);
        text_table_write(report, terminal, 0, out);
        VEC_EACH(note, &report->notes)
            write_line(&page, *note, INK_FAINT);
    }
    VEC_EACH(section, &report->sections)
        write_section(&page, section);
    if (!page.has_warned)
        write_section(&page, &(struct report_section){.holds_warnings = true});
}

void render_warnings(const struct report *report, const struct os_terminal *terminal, FILE *out)
{
    write_warnings(&(struct page){.report = report, .terminal = terminal, .out = out}, 0);
}
