#include "base/user_text.h"

#include <string.h>

#include "base/os_file.h"
#include "base/utf8.h"

enum {
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT = 0xfffd,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_BITS = 10,
    UTF8_LIMIT_BYTES = 4,
};

struct reader {
    struct bytes saved;
    size_t unit_bytes;
    bool is_big_endian;
    size_t position;
};

static uint32_t unit_at(const struct reader *reader, size_t position)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < reader->unit_bytes; i++) {
        size_t place = reader->is_big_endian ? reader->unit_bytes - 1 - i : i;
        unit |= (uint32_t)reader->saved.data[position + i] << 8 * place;
    }
    return unit;
}

static struct reader reader_for(struct bytes saved)
{
    const struct reader wide[] = {
        {saved, 4, false, 0}, {saved, 4, true, 0}, {saved, 2, false, 0}, {saved, 2, true, 0}};
    for (const struct reader *reader = wide; reader < wide + COUNT_OF(wide); reader++) {
        uint32_t first = saved.size_bytes >= reader->unit_bytes ? unit_at(reader, 0) : 0;
        if (first == BYTE_ORDER_MARK || (first > 0 && first < 0x80))
            return *reader;
    }
    return (struct reader){saved, .unit_bytes = 1};
}

static bool has_more(const struct reader *reader)
{
    return reader->saved.size_bytes - reader->position >= reader->unit_bytes;
}

static uint32_t from_windows_1252(uint32_t byte)
{
    static const uint16_t from_0x80[] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178,
    };
    return byte - 0x80 < COUNT_OF(from_0x80) ? from_0x80[byte - 0x80] : byte;
}

static uint32_t next_narrow(struct reader *reader)
{
    char bytes[UTF8_LIMIT_BYTES + 1] = {0};
    memcpy(bytes, reader->saved.data + reader->position,
           MIN(reader->saved.size_bytes - reader->position, (size_t)UTF8_LIMIT_BYTES));
    struct utf8_character character = utf8_first(bytes);
    reader->position += character.size_bytes;
    return character.is_valid ? character.code : from_windows_1252(character.code);
}

static bool is_among(uint32_t unit, uint32_t surrogates)
{
    return (unit - surrogates) >> SURROGATE_BITS == 0;
}

static uint32_t next_wide(struct reader *reader)
{
    uint32_t unit = unit_at(reader, reader->position);
    reader->position += reader->unit_bytes;
    uint32_t next = has_more(reader) ? unit_at(reader, reader->position) : 0;
    if (is_among(unit, HIGH_SURROGATES) && is_among(next, LOW_SURROGATES)) {
        reader->position += reader->unit_bytes;
        return 0x10000 + ((unit - HIGH_SURROGATES) << SURROGATE_BITS) + (next - LOW_SURROGATES);
    }
    bool is_lone = is_among(unit, HIGH_SURROGATES) || is_among(unit, LOW_SURROGATES);
    return is_lone || unit > 0x10ffff ? REPLACEMENT : unit;
}

static void append_utf8(struct text *out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more_count = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text_append_char(out, (char)(leads[more_count] | code >> 6 * more_count));
    while (more_count-- > 0)
        text_append_char(out, (char)(0x80 | (code >> 6 * more_count & 0x3f)));
}

/* Nearly all of a perf map or a list of kernel symbols is this, and they can be very large. */
static bool copy_ascii(struct reader *reader, struct text *out)
{
    const uint8_t *start = reader->saved.data + reader->position, *at = start;
    const uint8_t *end = reader->saved.data + reader->saved.size_bytes;
    while (at<end && * at> 0 && *at < 0x80 && *at != '\r')
        at++;
    text_append(out, start, (size_t)(at - start));
    reader->position += (size_t)(at - start);
    return at > start;
}

bool user_text_decode(struct bytes saved, struct text *out)
{
    bool is_text = true;
    for (struct reader reader = reader_for(saved); has_more(&reader);) {
        if (reader.unit_bytes == 1 && copy_ascii(&reader, out))
            continue;
        uint32_t code = reader.unit_bytes == 1 ? next_narrow(&reader) : next_wide(&reader);
        bool is_before_lf = has_more(&reader) && unit_at(&reader, reader.position) == '\n';
        is_text &= code != 0;
        /* Files that were joined have a mark at each seam. */
        if (code != BYTE_ORDER_MARK && !(code == '\r' && is_before_lf))
            append_utf8(out, code == '\r' ? '\n' : code ? code : REPLACEMENT);
    }
    return is_text;
}

struct error *user_text_read(const char *path, size_t limit_bytes, struct text *out)
{
    CLEANUP(text_release) struct text saved = {0};
    TRY(os_file_read(path, limit_bytes, &saved));
    if (user_text_decode((struct bytes){(const uint8_t *)saved.data, saved.length}, out))
        return NULL;
    return error_new(ERROR_USAGE, "%s is not a text file; save it as plain text", path);
}

size_t user_text_whole_lines_bytes(struct bytes saved)
{
    struct reader reader = reader_for(saved);
    size_t end = saved.size_bytes - saved.size_bytes % reader.unit_bytes;
    for (; end > 0; end -= reader.unit_bytes) {
        uint32_t unit = unit_at(&reader, end - reader.unit_bytes);
        if (unit == '\n' || unit == '\r')
            break;
    }
    return end;
}

char *user_text_next_line(char **rest)
{
    char *line = *rest;
    if (!line || !*line)
        return NULL;
    char *end = strchr(line, '\n');
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return line;
}

char *user_text_trim(char *line)
{
    line += strspn(line, USER_TEXT_BLANKS);
    size_t length = strlen(line);
    while (length > 0 && strchr(USER_TEXT_BLANKS, line[length - 1]))
        line[--length] = '\0';
    return line;
}
