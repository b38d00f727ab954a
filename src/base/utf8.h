/* utf8.h: reads UTF-8 that may be invalid. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct utf8_character {
    uint32_t code; /* If not valid, the byte itself. */
    size_t size_bytes;
    bool is_valid;
};

/* The first character of a text that ends in a NUL. A byte that starts none stands alone. */
struct utf8_character utf8_first(const char *text);
/* Whether a terminal would act on it: control characters, and those that reorder or break lines. */
bool utf8_is_control(uint32_t code);
/* Whether `shown` is the text, in which any character may be spelt as reports spell those that
 * they cannot show: \xNN for one byte, and \uNNNN for more. */
bool utf8_is_shown_as(const char *text, const char *shown);
/* The columns that it takes in a terminal: 0, 1 or 2. */
unsigned utf8_width(uint32_t code);
