/* source_text.c: see source_text.h. */
#include "query/code/source_text.h"

#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "base/vec.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* Gives the line's end. */
static const char *append_line(const char *at, struct text *out)
{
    while (*at && *at != '\n' && *at != '\r') {
        struct utf8_character character = utf8_first(at);
        if (character.is_valid)
            text_append(out, at, character.size_bytes);
        else
            text_printf(out, "%c%c", 0xc0 | character.code >> 6, 0x80 | (character.code & 0x3f));
        at += character.size_bytes;
    }
    return at;
}

struct source_text source_text_split(struct bytes file, struct arena *arena)
{
    CLEANUP(text_release) struct text whole = {0};
    CLEANUP(text_release) struct text line = {0};
    CLEANUP(vec_release) VEC(const char *) lines = {0};
    if (file.size_bytes > 0)
        text_append(&whole, file.data, file.size_bytes);
    const char *at = text_string(&whole);
    at += text_starts_with(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    VEC_PUSH(&lines, "");
    while (*at) {
        text_set_length(&line, 0);
        at = append_line(at, &line);
        VEC_PUSH(&lines, arena_copy_string(arena, text_string(&line)));
        at += text_starts_with(at, "\r\n") ? 2 : *at != '\0';
    }
    return (struct source_text){arena_copy(arena, lines.items, lines.count * sizeof *lines.items),
                                lines.count - 1};
}
