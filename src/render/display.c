#include "render/display.h"

#include <inttypes.h>
#include <string.h>

#include "base/template_name.h"
#include "base/utf8.h"
#include "query/script_name.h"
#include "render/signature_parts.h"

enum {
    TAB_WIDTH = 4,
    KEPT_TEMPLATE_DEPTH_LIMIT = 4
};

void display_append_harmless(struct text *out, const char *text, const char *kept)
{
    while (*text) {
        const char *plain = text;
        while ((*text >= ' ' && *text <= '~') || (*text && strchr(kept, *text)))
            text++;
        text_append(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        struct utf8_character character = utf8_first(text);
        if (character.is_valid && !utf8_is_control(character.code))
            text_append(out, text, character.size_bytes);
        else if (character.size_bytes == 1)
            text_printf(out, "\\x%02" PRIx32, character.code);
        else
            text_printf(out, "\\u%04" PRIx32, character.code);
        text += character.size_bytes;
    }
}

void display_append_code(struct text *out, const char *text)
{
    CLEANUP(text_release) struct text harmless = {0};
    display_append_harmless(&harmless, text, "\t");
    size_t width = 0;
    for (const char *at = text_string(&harmless); *at;) {
        struct utf8_character character = utf8_first(at);
        size_t step = *at == '\t' ? TAB_WIDTH - width % TAB_WIDTH : utf8_width(character.code);
        if (*at == '\t')
            display_append_blanks(out, step);
        else
            text_append(out, at, character.size_bytes);
        width += step;
        at += character.size_bytes;
    }
}

struct extent {
    size_t size_bytes, width;
};

static struct extent fitting_start(const char *text, size_t width_limit)
{
    struct extent start = {0};
    while (text[start.size_bytes]) {
        struct utf8_character character = utf8_first(text + start.size_bytes);
        size_t step = character.size_bytes == 1 ? 1 : utf8_width(character.code);
        if (step > width_limit - start.width)
            break;
        start.width += step;
        start.size_bytes += character.size_bytes;
    }
    return start;
}

size_t display_width(const char *text)
{
    return fitting_start(text, SIZE_MAX).width;
}

size_t display_fitting_bytes(const char *text, size_t width)
{
    return fitting_start(text, width).size_bytes;
}

static const char *fitting_end(const char *text, size_t width)
{
    size_t whole_width = display_width(text);
    size_t excess = whole_width - MIN(whole_width, width);
    struct extent dropped = fitting_start(text, excess);
    if (dropped.width < excess) /* The cut fell inside a wide character. */
        dropped = fitting_start(text, excess + 1);
    return text + dropped.size_bytes;
}

static void append_cut(struct text *out, const char *text, size_t width, size_t start_width,
                       const char *gap)
{
    size_t gap_width = display_width(gap);
    if (display_width(text) <= width || width <= gap_width) {
        text_append(out, text, display_fitting_bytes(text, width));
        return;
    }
    start_width = MIN(start_width, width - gap_width);
    text_append(out, text, display_fitting_bytes(text, start_width));
    text_append_string(out, gap);
    text_append_string(out, fitting_end(text, width - gap_width - start_width));
}

/* Rust's closures all have one name, and the function around them tells them apart. */
static void shorten_closures(struct text *name, const char *gap)
{
    static const char closure[] = "{{closure}}";
    CLEANUP(text_release) struct text whole = *name;
    *name = (struct text){0};
    const char *rest = text_string(&whole);
    for (const char *at = NULL; (at = strstr(rest, closure)); rest = at + strlen(closure))
        text_printf(name, "%.*s{%s}", (int)(at - rest), rest, gap);
    text_append_string(name, rest);
}

/* The function's own name and its class tell most, so templates go first and outer scopes next. */
static void append_function(struct text *out, const char *name, size_t width, const char *gap)
{
    CLEANUP(text_release) struct text plainer = {0};
    /* A name that starts with a bracket, as Rust's <T as Trait>::f does, needs that much. */
    for (size_t depth = KEPT_TEMPLATE_DEPTH_LIMIT + 1; depth-- > (*name == '<');) {
        text_set_length(&plainer, 0);
        template_name_append(&plainer, name, depth, gap);
        if (display_width(text_string(&plainer)) <= width)
            break;
    }
    if (display_width(text_string(&plainer)) > width)
        shorten_closures(&plainer, gap);
    name = text_string(&plainer);
    size_t gap_width = display_width(gap);
    if (display_width(name) > width && width > gap_width) {
        const char *scope = strstr(fitting_end(name, width - gap_width), "::");
        if (scope && 3 * display_width(scope) >= 2 * width) {
            text_printf(out, "%s%s", gap, scope);
            return;
        }
    }
    append_cut(out, name, width, strstr(name, "::") ? 0 : width / 2, gap);
}

/* A task may be named by a whole signature. Its parameters go first, and its return type next. */
static void append_signature(struct text *out, const char *text, size_t width, const char *gap)
{
    struct signature_parts parts;
    CLEANUP(text_release) struct text brief = {0};
    if (signature_parts_find(text, &parts)) {
        text_append(&brief, text, parts.parameters_offset);
        text_printf(&brief, "(%s)", gap);
        text = brief.data + (display_width(brief.data) > width ? parts.name_offset : 0);
    }
    if (display_width(text) <= width)
        text_append_string(out, text);
    else
        append_function(out, text, width, gap);
}

/* Whole folders go first. A base name that is still too long keeps its start. */
static void append_path(struct text *out, const char *path, size_t width, const char *gap)
{
    const char *folder = strpbrk(fitting_end(path, width - MIN(width, display_width(gap))), "/\\");
    if (folder)
        text_printf(out, "%s%s", gap, folder);
    else
        append_cut(out, text_base_name(path), width, width, gap);
}

/* The function's name tells more than the folders of its file. */
static void append_script(struct text *out, const char *text, const struct script_name *script,
                          size_t width, const char *gap)
{
    const char *place = script->identity + script->name_length + 1;
    const char *file = text_base_name(place);
    CLEANUP(text_release) struct text brief = {0};
    text_printf(&brief, "%.*s%s%s", (int)(place - text), text, file > place ? gap : "",
                file > place ? file - 1 : file);
    append_cut(out, text_string(&brief), width, width, gap);
}

void display_append_shortened(struct text *out, const char *text, enum column_style style,
                              size_t width, const struct os_terminal *terminal)
{
    const char *gap = terminal->has_unicode ? "…" : "..";
    struct script_name script;
    if (display_width(text) <= width)
        text_append_string(out, text);
    else if (style == STYLE_FUNCTION && script_name_parse(text, &script))
        append_script(out, text, &script, width, gap);
    else if (style == STYLE_FUNCTION)
        append_signature(out, text, width, gap);
    else if (style == STYLE_PATH)
        append_path(out, text, width, gap);
    else
        append_cut(out, text, width, width, gap);
}

void display_append_blanks(struct text *out, size_t count)
{
    memset(text_reserve(out, count), ' ', count);
    text_set_length(out, out->length + count);
}

void display_append_inked(struct text *out, const char *text, const char *ink,
                          const struct os_terminal *terminal)
{
    if (terminal->has_colour && *ink && *text)
        text_printf(out, "\033[%sm%s\033[0m", ink, text);
    else
        text_append_string(out, text);
}
