/* text.h: a growing buffer of text or bytes, and small string helpers. A zeroed one is empty. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/cleanup.h"

struct text {
    char *data; /* NULL, or ends in a NUL that `length` does not count. */
    size_t length, capacity;
};

void text_append(struct text *text, const void *bytes, size_t size_bytes);
void text_append_string(struct text *text, const char *string);
void text_append_char(struct text *text, char character);
PRINTF_LIKE(2, 3) void text_printf(struct text *text, const char *format, ...);
void text_vprintf(struct text *text, const char *format, va_list arguments);

/* Makes room for that many more bytes, and returns their place. text_set_length() keeps them. */
char *text_reserve(struct text *text, size_t size_bytes);
/* Cuts the text, or extends it over reserved bytes. */
void text_set_length(struct text *text, size_t length);

/* Never NULL. Valid until the text changes. */
const char *text_string(const struct text *text);
void text_release(struct text *text);

bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);
bool text_equal_ignoring_case(const char *a, const char *b);
bool text_contains_ignoring_case(const char *text, const char *part);
/* What follows the last slash or backslash. */
const char *text_base_name(const char *path);
