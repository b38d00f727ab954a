/* display.h: makes users' text harmless to a terminal, measures it, and shortens it. */
#pragma once

#include "base/os_terminal.h"
#include "base/text.h"
#include "query/report.h"

/* Spells invalid bytes, and control characters that are not in `kept`, as \xNN or \uNNNN. */
void display_append_harmless(struct text *out, const char *text, const char *kept);
/* Also expands tabs, counting from the start of `text`. */
void display_append_code(struct text *out, const char *text);

/* The rest take harmless text. Widths are in terminal columns. */
size_t display_width(const char *text);
/* The length in bytes of the longest start of the text that fits. */
size_t display_fitting_bytes(const char *text, size_t width);
/* Appends at most `width` columns, leaving out what matters least in that style. */
void display_append_shortened(struct text *out, const char *text, enum column_style style,
                              size_t width, const struct os_terminal *terminal);

void display_append_blanks(struct text *out, size_t count);

/* Select Graphic Rendition codes. They keep to the colours that suit light and dark themes. */
#define INK_NONE ""
#define INK_STRONG "1"
#define INK_FAINT "2"
#define INK_HOT "31"
#define INK_WARM "33"
#define INK_COOL "32"
#define INK_HEADING "1;36"
#define INK_WARNING "1;33"

/* Plain, where the terminal has no colour. */
void display_append_inked(struct text *out, const char *text, const char *ink,
                          const struct os_terminal *terminal);
