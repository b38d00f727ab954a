#include "base/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/cleanup.h"

struct range {
    uint32_t first, last;
};

static bool is_in(const struct range *ranges, size_t count, uint32_t code)
{
    for (size_t i = 0; i < count && ranges[i].first <= code; i++) {
        if (code <= ranges[i].last)
            return true;
    }
    return false;
}

struct utf8_character utf8_first(const char *text)
{
    static const uint32_t least_by_size[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    struct utf8_character lone = {bytes[0], 1, bytes[0] < 0x80};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return lone;
    size_t size_bytes = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> size_bytes);
    for (size_t i = 1; i < size_bytes; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return lone;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_by_size[size_bytes] || code > 0x10ffff || is_surrogate)
        return lone;
    return (struct utf8_character){code, size_bytes, true};
}

bool utf8_is_control(uint32_t code)
{
    static const struct range controls[] = {
        {0, 0x1f}, {0x7f, 0x9f}, {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069},
    };
    return is_in(controls, COUNT_OF(controls), code);
}

/* wcwidth() needs a locale that may not be installed. These are the main blocks. */
unsigned utf8_width(uint32_t code)
{
    static const struct range combining[] = {
        {0x300, 0x36f},
        {0x200b, 0x200d},
        {0x20d0, 0x20ff},
        {0xfe00, 0xfe0f},
    };
    static const struct range wide[] = {
        {0x1100, 0x115f}, {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},   {0xf900, 0xfaff},
        {0xfe30, 0xfe6f}, {0xff00, 0xff60}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd},
    };
    if (is_in(combining, COUNT_OF(combining), code))
        return 0;
    return is_in(wide, COUNT_OF(wide), code) ? 2 : 1;
}

bool utf8_is_shown_as(const char *text, const char *shown)
{
    if (!strchr(shown, '\\'))
        return strcmp(text, shown) == 0;
    while (*text) {
        struct utf8_character character = utf8_first(text);
        char escape[sizeof "\\uffffffff"];
        snprintf(escape, sizeof escape,
                 character.size_bytes == 1 ? "\\x%02" PRIx32 : "\\u%04" PRIx32, character.code);
        if (strncmp(shown, text, character.size_bytes) == 0)
            shown += character.size_bytes;
        else if (strncmp(shown, escape, strlen(escape)) == 0)
            shown += strlen(escape);
        else
            return false;
        text += character.size_bytes;
    }
    return !*shown;
}
