/* user_text.h: reads a text file the same however it was saved.
 * UTF-16 and UTF-32 are known by their byte order mark, or by a first character that is ASCII.
 * All else is UTF-8, in which a byte that does not fit is Windows-1252, and so also Latin-1.
 * A line ends with LF, CRLF or CR. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"

#define USER_TEXT_BLANKS " \t"

/* Appends the text as UTF-8 with LF line ends, and without byte order marks. False if it holds a
 * NUL, as no text does; U+FFFD takes its place. */
bool user_text_decode(struct bytes saved, struct text *out);
/* The same for a file. Fails if it is no text. */
struct error *user_text_read(const char *path, size_t limit_bytes, struct text *out);
/* For a file that is read in pieces: the size of a piece up to the end of its last whole line. */
size_t user_text_whole_lines_bytes(struct bytes saved);
/* Cuts the next line off a decoded text, in place. NULL at the end, and for an empty `*rest`. */
char *user_text_next_line(char **rest);
/* Cuts the blanks off both ends, in place. */
char *user_text_trim(char *line);
